#pragma once

#include "widgets/common/background_task.h"
#include "widgets/common/row_export.h"
#include "widgets/tables/table_model.h"

#include <QTableView>

namespace stallview {

/// Shows a Table of any size. Sorting, copying and saving of a large one run on workers.
///
/// A click or Enter follows a row's link. One that opens another panel takes a double click, so
/// that its row can be selected.
class TableView : public QTableView {
    Q_OBJECT
public:
    explicit TableView(QWidget* parent = nullptr);

    /// Times count from `origin`. Null clears the view. A table with the columns of the last one
    /// keeps its sort order and scroll position.
    void setTable(std::shared_ptr<const Table> table, Nanos origin, CellStyler styler = {});
    [[nodiscard]] const std::shared_ptr<const Table>& table() const { return m_model->table(); }
    /// Shown in place of rows when there are none.
    void setEmptyText(QString text);

    /// Indices into Table::rows, in the order shown.
    [[nodiscard]] RowOrder selectedTableRows() const;
    /// The size that shows every column and row.
    [[nodiscard]] QSize contentSize() const;
    /// How much narrower it can be by shortening only long text.
    [[nodiscard]] int slack() const;

    /// The selected rows, or all if there are none, under a header: bare values, tab-separated.
    void copyRows();
    /// Every row, in the order shown.
    void saveCsv(const QString& path);

signals:
    void linkActivated(const stallview::Link& link);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void chooseSort(int column);
    void sortRows();
    void applyOrder(RowOrder order);
    void measureColumns();
    void fitColumns();
    [[nodiscard]] RowOrder allTableRows() const;
    [[nodiscard]] std::optional<Link> linkAt(const QModelIndex& index) const;

    TableModel* m_model;
    BackgroundTask m_sorting;
    RowCopier m_copier;
    QString m_emptyText;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortDirection = Qt::AscendingOrder;
    std::vector<int> m_naturalWidths;
    bool m_fitting = false;
    bool m_userSetWidths = false;
};

} // namespace stallview
