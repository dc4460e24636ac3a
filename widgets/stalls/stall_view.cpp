#include "widgets/stalls/stall_view.h"

#include "core/analysis/stall_tables.h"
#include "core/model/source_paths.h"
#include "widgets/common/file_dialogs.h"
#include "widgets/paint/chevron.h"
#include "widgets/paint/slice_colours.h"
#include "widgets/tables/flat_items.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QStyledItemDelegate>

namespace stallview {
namespace {

constexpr int kArrowWidth = 22;

class StallDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const Theme& theme = CurrentTheme::get();
        const QVariant open = index.data(StallModel::OpenRole);
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        const QColor ink = selected         ? option.palette.highlightedText().color()
                           : open.isValid() ? theme.text
                                            : theme.mutedText;
        if (selected)
            painter->fillRect(option.rect, option.palette.highlight());
        QRect text = option.rect.adjusted(4, 0, -8, 0);
        if (index.column() == StallListing::Name) {
            text.setLeft(option.rect.left() + kArrowWidth + (open.isValid() ? 0 : 14));
            if (open.isValid())
                paintChevron(
                    *painter,
                    QPointF(option.rect.left() + kArrowWidth / 2.0, QRectF(text).center().y()),
                    open.toBool(), ink);
        } else if (index.column() == StallListing::Share) {
            const int room = text.width() - option.fontMetrics.horizontalAdvance("100.0%") - 16;
            const QRectF bar(text.left() + 10, text.center().y() - 3,
                             std::max(1.0, room * index.data(StallModel::ShareRole).toDouble()), 8);
            const StallColours colours = StallColours::make(theme);
            painter->fillRect(
                bar, selected ? ink : QColor(open.isValid() ? colours.solid : colours.lines));
        }
        painter->setPen(ink);
        painter->drawText(
            text, index.data(Qt::TextAlignmentRole).toInt(),
            option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, text.width()));
    }
};

RowSource rowsOfNames(const StallListing& listing) {
    return [listing](RowSink& sink) {
        const Table table = stallSummaryTable(*listing.trace, *listing.set);
        sink.addHeader(table.columns);
        for (const std::uint32_t group : listing.order)
            sink.add(table.rows[group]);
    };
}

/// Without `members`, every stall.
RowSource rowsOfStalls(const StallListing& listing, std::vector<std::uint32_t> members = {}) {
    return [trace = listing.trace, set = listing.set, members = std::move(members)](RowSink& sink) {
        sink.addHeader(stallColumns());
        for (std::size_t i = 0; i < (members.empty() ? set->stalls.size() : members.size()); ++i)
            sink.add(stallCells(*trace, set->stalls[members.empty() ? i : members[i]]));
    };
}

} // namespace

StallView::StallView(StallModel& model, QWidget* parent) : QTableView(parent), m_model(model) {
    setHorizontalHeader(new FlatHeader(this));
    setModel(&model);
    setItemDelegate(new StallDelegate(this));
    setAccessibleName(tr("Stalls"));
    setFrameShape(QFrame::NoFrame);
    setShowGrid(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setTabKeyNavigation(false);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    QHeaderView& header = *horizontalHeader();
    header.setSortIndicatorShown(true);
    header.setSortIndicator(StallListing::Total, Qt::DescendingOrder);
    header.setDefaultSectionSize(fontMetrics().horizontalAdvance("Longest") + 30);
    header.resizeSection(StallListing::Count, header.defaultSectionSize() - 12);
    header.resizeSection(StallListing::Share, header.defaultSectionSize() + 36);
    header.setSectionResizeMode(StallListing::Name, QHeaderView::Stretch);
}

void StallView::setEmptyText(const QString& text) {
    m_emptyText = text;
    viewport()->update();
}

void StallView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (m_model.rowCount() == 0)
        paintEmptyText(*viewport(), m_emptyText);
}

void StallView::copyRows() {
    if (!selectionModel()->hasSelection())
        return copyTable();
    const StallListing& listing = m_model.listing();
    const StallModel::Entry entry = m_model.entryAt(currentIndex().row());
    std::vector<std::uint32_t> members = {0};
    if (entry.stall != nullptr)
        members[0] = static_cast<std::uint32_t>(entry.stall - listing.set->stalls.data());
    else
        members = entry.group->members;
    const std::size_t rows = members.size();
    m_copier.copy(rows, rowsOfStalls(listing, std::move(members)));
}

void StallView::copyTable() {
    if (const StallListing& listing = m_model.listing(); listing.set)
        m_copier.copy(listing.order.size(), rowsOfNames(listing));
}

void StallView::saveCsv(const QString& path, bool everyStall) {
    if (const StallListing& listing = m_model.listing(); listing.set)
        saveRowsAsCsv(this, path, everyStall ? rowsOfStalls(listing) : rowsOfNames(listing),
                      sourcePaths(*listing.trace));
}

void StallView::keyPressEvent(QKeyEvent* event) {
    const int row = currentIndex().row();
    const int key = event->key();
    if (event->matches(QKeySequence::Copy)) {
        copyRows();
    } else if (row >= 0 && (key == Qt::Key_Return || key == Qt::Key_Enter)) {
        emit rowActivated(row);
    } else if (row >= 0 && key == Qt::Key_Right) {
        m_model.setOpen(row, true);
    } else if (row >= 0 && key == Qt::Key_Left) {
        // First, or the selection would pass through the next name as the rows go.
        const int nameRow = m_model.setOpen(row, true);
        selectRow(nameRow);
        m_model.setOpen(nameRow, false);
    } else if (!event->text().isEmpty() && event->text().front().isLetter()) {
        event->ignore(); // letters move the timeline
    } else {
        QTableView::keyPressEvent(event);
    }
}

bool StallView::toggleAt(QPoint position) {
    const QModelIndex index = indexAt(position);
    const QVariant open = index.data(StallModel::OpenRole);
    if (!open.isValid() || position.x() >= kArrowWidth)
        return false;
    if (open.toBool() && currentIndex().isValid() &&
        m_model.entryAt(currentIndex().row()).group == m_model.entryAt(index.row()).group)
        selectRow(index.row());
    m_model.setOpen(index.row(), !open.toBool());
    return true;
}

void StallView::mousePressEvent(QMouseEvent* event) {
    if (!toggleAt(event->pos()))
        QTableView::mousePressEvent(event);
}

void StallView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (!toggleAt(event->pos()) && indexAt(event->pos()).isValid())
        emit rowActivated(indexAt(event->pos()).row());
}

void StallView::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Copy\tCtrl+C"), this, &StallView::copyRows);
    menu->addAction(tr("Copy the table"), this, &StallView::copyTable);
    for (const bool everyStall : {false, true}) {
        addDialogAction(*menu,
                        everyStall ? tr("Save every stall as CSV…") : tr("Save the table as CSV…"),
                        this, [this, everyStall] {
                            const QString path =
                                askSavePath(this, tr("Save as CSV"), "stalls.csv", {"CSV (*.csv)"});
                            if (!path.isEmpty())
                                saveCsv(path, everyStall);
                        });
    }
    menu->popup(event->globalPos());
}

} // namespace stallview
