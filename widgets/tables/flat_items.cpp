#include "widgets/tables/flat_items.h"

#include "widgets/common/theme.h"

#include <QPainter>

namespace stallview {

void paintEmptyText(QWidget& viewport, const QString& text) {
    QPainter painter(&viewport);
    painter.setPen(CurrentTheme::get().mutedText);
    painter.drawText(viewport.rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     text);
}

void PaddedDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                           const QModelIndex& index) const {
    QStyleOptionViewItem item = option;
    initStyleOption(&item, index);
    const bool selected = item.state & QStyle::State_Selected;
    if (selected)
        painter->fillRect(item.rect, item.palette.highlight());
    painter->save();
    painter->setFont(item.font);
    painter->setPen(item.palette.color(selected ? QPalette::HighlightedText : QPalette::Text));
    const QRect line = item.rect.adjusted(kItemInset, 0, -kItemInset, 0);
    painter->drawText(line, static_cast<int>(item.displayAlignment) | Qt::TextSingleLine,
                      item.fontMetrics.elidedText(item.text, item.textElideMode, line.width() + 2));
    if (item.state & QStyle::State_HasFocus) {
        painter->setOpacity(0.45);
        painter->drawRect(item.rect.adjusted(0, 0, -1, -1));
    }
    painter->restore();
}

FlatHeader::FlatHeader(QWidget* parent) : QHeaderView(Qt::Horizontal, parent) {
    setSectionsClickable(true);
    setMinimumSectionSize(2 * kItemInset);
    setSortIndicator(-1, Qt::AscendingOrder);
}

QSize FlatHeader::sizeHint() const {
    return {length(), fontMetrics().height() + 8};
}

void FlatHeader::paintEvent(QPaintEvent* event) {
    const Theme& theme = CurrentTheme::get();
    QHeaderView::paintEvent(event);
    QPainter painter(viewport());
    painter.fillRect(QRect(length() - offset(), 0, width(), height()), theme.background);
    painter.fillRect(0, height() - 1, width(), 1, theme.border);
}

void FlatHeader::paintSection(QPainter* painter, const QRect& area, int section) const {
    constexpr int kArrow = 11;
    const Theme& theme = CurrentTheme::get();
    const int alignment =
        model()->headerData(section, Qt::Horizontal, Qt::TextAlignmentRole).toInt();
    const bool right = alignment & Qt::AlignRight;
    const bool sorted = section == sortIndicatorSection();
    const QRect line = area.adjusted(kItemInset, 0, -kItemInset, 0);
    const QString title = fontMetrics().elidedText(
        model()->headerData(section, Qt::Horizontal).toString(), Qt::ElideRight, line.width() + 2);
    painter->fillRect(area, theme.background);
    painter->fillRect(area.right(), area.top() + 6, 1, area.height() - 12, theme.grid);
    painter->setPen(sorted ? theme.text : theme.mutedText);
    painter->drawText(line, alignment, title);
    if (!sorted)
        return;
    const double reach = fontMetrics().horizontalAdvance(title) + kArrow / 2.0;
    const QPointF centre(right ? line.right() - reach : line.left() + reach + 1,
                         area.center().y() + 1);
    const double tip = sortIndicatorOrder() == Qt::DescendingOrder ? 2 : -2;
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(Qt::NoPen);
    painter->setBrush(theme.accent);
    painter->drawPolygon(QPolygonF({centre + QPointF(-3.5, -tip), centre + QPointF(3.5, -tip),
                                    centre + QPointF(0, tip + tip / 4)}));
}

} // namespace stallview
