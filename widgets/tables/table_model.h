#pragma once

#include "core/base/job.h"
#include "core/report/column_format.h"

#include <QAbstractTableModel>
#include <QColor>
#include <memory>

namespace stallview {

/// How one cell differs from the usual. What is left empty stays as it is.
struct CellStyle {
    QString text;
    QColor colour;
};
using CellStyler = std::function<CellStyle(std::size_t row, std::size_t column)>;

/// Indices into Table::rows.
using RowOrder = std::vector<std::uint32_t>;

/// Numbers by value, then text in natural order, and NULL last in either direction. Stable.
[[nodiscard]] RowOrder sortedRows(const Table& table, std::size_t column, Qt::SortOrder direction,
                                  const Job& job = {});

/// Shows a Table in some order, formatting only the cells that are asked for.
class TableModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTable(std::shared_ptr<const Table> table, Nanos origin, CellStyler styler);
    [[nodiscard]] const std::shared_ptr<const Table>& table() const noexcept { return m_table; }

    /// Empty: the table's own order. Indices keep their places and so show other rows.
    void setOrder(RowOrder order);
    [[nodiscard]] std::size_t tableRow(int shownRow) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;

private:
    std::shared_ptr<const Table> m_table = std::make_shared<Table>();
    Nanos m_origin = 0;
    std::vector<ColumnFormat> m_formats;
    CellStyler m_styler;
    RowOrder m_order;
};

} // namespace stallview
