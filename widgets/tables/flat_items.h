#pragma once

#include <QHeaderView>
#include <QStyledItemDelegate>

// The plain look of the lists and tables in panels.
namespace stallview {

/// Between a cell's edge and its text.
inline constexpr int kItemInset = 8;

/// Says in the middle of a view why it has no rows.
void paintEmptyText(QWidget& viewport, const QString& text);

/// One line of text with room on both sides, so that a number never touches the name after it.
class PaddedDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
};

/// Titles that line up with PaddedDelegate's text, above a rule.
class FlatHeader : public QHeaderView {
public:
    explicit FlatHeader(QWidget* parent);

    [[nodiscard]] QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void paintSection(QPainter* painter, const QRect& area, int section) const override;
};

} // namespace stallview
