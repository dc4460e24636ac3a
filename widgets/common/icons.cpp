#include "widgets/common/icons.h"

#include "widgets/common/theme.h"

#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace stallview {
namespace {

/// SVG path data on a grid of 16.
const char* pathOf(Icon icon) {
    switch (icon) {
    case Icon::Open:
        return "M2 12.5v-9h4l1.5 1.5h5.5v2M2 12.5l2-5.5h10.5l-2 5.5z";
    case Icon::Export:
        return "M8 10V2.5M5.2 5L8 2.2 10.8 5M3 9v4.5h10V9";
    case Icon::ZoomIn:
        return "M11.5 7a4.5 4.5 0 1 1-9 0a4.5 4.5 0 1 1 9 0M10.3 10.3L14 14M5 7h4M7 5v4";
    case Icon::ZoomOut:
        return "M11.5 7a4.5 4.5 0 1 1-9 0a4.5 4.5 0 1 1 9 0M10.3 10.3L14 14M5 7h4";
    case Icon::Search:
        return "M11.5 7a4.5 4.5 0 1 1-9 0a4.5 4.5 0 1 1 9 0M10.3 10.3L14 14";
    case Icon::Fit:
        return "M1.5 3v10M14.5 3v10M4 8h8M6 6L4 8l2 2M10 6l2 2-2 2";
    case Icon::Back:
        return "M13 8H3M7 4L3 8l4 4";
    case Icon::Forward:
        return "M3 8h10M9 4l4 4-4 4";
    case Icon::Follow:
        return "M3 4l4 4-4 4M7.5 4l4 4-4 4M14 3.5v9";
    case Icon::Previous:
        return "M10 4L6 8l4 4";
    case Icon::Next:
        return "M6 4l4 4-4 4";
    case Icon::Close:
        break;
    }
    return "M4.5 4.5l7 7M11.5 4.5l-7 7";
}

class LineIconEngine final : public QIconEngine {
public:
    explicit LineIconEngine(Icon icon) : m_icon(icon) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
               QIcon::State /*state*/) override {
        const QString svg =
            QString(
                "<svg viewBox='0 0 16 16'><path d='%1' fill='none' stroke='%2' stroke-opacity='%3' "
                "stroke-width='1.3' stroke-linecap='round' stroke-linejoin='round'/></svg>")
                .arg(pathOf(m_icon), CurrentTheme::get().text.name(),
                     mode == QIcon::Disabled ? "0.3" : "0.85");
        QSvgRenderer(svg.toUtf8()).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    [[nodiscard]] QIconEngine* clone() const override { return new LineIconEngine(m_icon); }

private:
    Icon m_icon;
};

} // namespace

QIcon themedIcon(Icon icon) {
    return QIcon(new LineIconEngine(icon));
}

} // namespace stallview
