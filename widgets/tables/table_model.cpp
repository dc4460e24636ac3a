#include "widgets/tables/table_model.h"

#include "core/base/text.h"
#include "core/write/table_writer.h"
#include "widgets/common/background_task.h"
#include "widgets/common/qt_text.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace stallview {
namespace {

constexpr std::size_t kLongestCell = 400;
constexpr std::size_t kLongestToolTip = 2000;

/// Appends the rows of `keyed` to `order`, sorted by their keys.
template <class Key, class Less>
void appendSorted(RowOrder& order, std::vector<std::pair<Key, std::uint32_t>>& keyed,
                  bool ascending, const Job& job, Less less) {
    std::uint32_t comparisons = 0;
    std::stable_sort(keyed.begin(), keyed.end(), [&](const auto& a, const auto& b) {
        if (++comparisons % 65536 == 0)
            job.checkpoint();
        return ascending ? less(a.first, b.first) : less(b.first, a.first);
    });
    for (const auto& entry : keyed)
        order.push_back(entry.second);
}

QVariant alignmentOf(bool isText) {
    return static_cast<int>(Qt::AlignVCenter | (isText ? Qt::AlignLeft : Qt::AlignRight));
}

} // namespace

RowOrder sortedRows(const Table& table, std::size_t column, Qt::SortOrder direction,
                    const Job& job) {
    // A double alone cannot tell epoch nanoseconds apart, so the integer breaks its ties.
    using Number = std::pair<double, std::int64_t>;
    std::vector<std::pair<Number, std::uint32_t>> numbers;
    std::vector<std::pair<std::string_view, std::uint32_t>> texts;
    RowOrder absent;
    for (std::uint32_t row = 0; row < table.rows.size(); ++row) {
        const Value* cell = column < table.rows[row].size() ? &table.rows[row][column] : nullptr;
        if (const auto* integer = std::get_if<std::int64_t>(cell))
            numbers.emplace_back(Number(static_cast<double>(*integer), *integer), row);
        else if (const auto* real = std::get_if<double>(cell); real && !std::isnan(*real))
            numbers.emplace_back(Number(*real, 0), row);
        else if (const auto* text = std::get_if<std::string>(cell))
            texts.emplace_back(*text, row);
        else
            absent.push_back(row);
    }
    RowOrder order;
    order.reserve(table.rows.size());
    const bool ascending = direction == Qt::AscendingOrder;
    appendSorted(order, numbers, ascending, job, std::less<>());
    appendSorted(order, texts, ascending, job, naturalLess);
    order.insert(order.end(), absent.begin(), absent.end());
    return order;
}

void TableModel::setTable(std::shared_ptr<const Table> table, Nanos origin, CellStyler styler) {
    beginResetModel();
    std::shared_ptr<const Table> old =
        std::exchange(m_table, table ? std::move(table) : std::make_shared<Table>());
    m_origin = origin;
    m_formats = columnFormats(*m_table, origin);
    m_styler = std::move(styler);
    m_order.clear();
    endResetModel();
    if (old->rows.size() > 10'000)
        BackgroundTask::discard(std::move(old));
}

void TableModel::setOrder(RowOrder order) {
    m_order = std::move(order);
    if (rowCount() > 0 && columnCount() > 0)
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

std::size_t TableModel::tableRow(int shownRow) const {
    const auto row = static_cast<std::size_t>(shownRow);
    return m_order.empty() ? row : m_order[row];
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_table->rows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_table->columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const std::size_t row = tableRow(index.row());
    const auto column = static_cast<std::size_t>(index.column());
    if (column >= m_table->rows[row].size())
        return {};
    const Value& value = m_table->rows[row][column];
    const ColumnKind kind = m_table->columns[column].kind;
    const auto style = [&] { return m_styler ? m_styler(row, column) : CellStyle{}; };

    switch (role) {
    case Qt::DisplayRole:
        if (const QString text = style().text; !text.isEmpty())
            return text;
        return displayName(elided(validUtf8(m_formats[column].text(value)), kLongestCell));
    case Qt::ToolTipRole:
        if (const auto* text = std::get_if<std::string>(&value); text && text->size() > 16)
            return plainToolTip(toQt(elided(validUtf8(*text), kLongestToolTip)));
        // A rounded number's tooltip has the digits that its column leaves out.
        if (kind == ColumnKind::Time || kind == ColumnKind::Real || kind == ColumnKind::Duration ||
            kind == ColumnKind::Bytes)
            return plainToolTip(toQt(validUtf8(displayText(value, kind, m_origin))));
        return {};
    case Qt::TextAlignmentRole:
        return alignmentOf(kind == ColumnKind::Text);
    case Qt::ForegroundRole:
        if (const QColor colour = style().colour; colour.isValid())
            return colour;
        return {};
    default:
        return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Column& column = m_table->columns[static_cast<std::size_t>(section)];
    if (role == Qt::DisplayRole)
        return displayName(column.title.empty() ? column.key : column.title);
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(column.kind == ColumnKind::Text);
    return {};
}

} // namespace stallview
