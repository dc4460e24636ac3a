#include "widgets/charts/chart_view.h"

#include "core/io/output_file.h"
#include "core/report/section_table.h"
#include "core/write/table_writer.h"
#include "widgets/common/file_dialogs.h"
#include "widgets/common/links.h"
#include "widgets/common/qt_text.h"
#include "widgets/print/section_figure.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QToolTip>
#include <algorithm>

namespace stallview {
namespace {

constexpr QRectF kWholeChart(0, 0, 1, 1);

bool isChartKey(const QKeyEvent& event) {
    static constexpr int kKeys[] = {Qt::Key_Left,   Qt::Key_Right, Qt::Key_Up,   Qt::Key_Down,
                                    Qt::Key_Return, Qt::Key_Enter, Qt::Key_Plus, Qt::Key_Equal,
                                    Qt::Key_Minus,  Qt::Key_0,     Qt::Key_Home};
    return event.matches(QKeySequence::Copy) ||
           (!(event.modifiers() & (Qt::ControlModifier | Qt::AltModifier)) &&
            std::find(std::begin(kKeys), std::end(kKeys), event.key()) != std::end(kKeys));
}

} // namespace

ChartView::ChartView(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &ChartView::redraw);
}

void ChartView::setSection(const Section& section) {
    setSection(std::make_shared<const Section>(section));
}

void ChartView::setSection(std::shared_ptr<const Section> section) {
    std::unique_ptr<Chart> chart = Chart::make(*section);
    if (!chart || !m_chart || chart->grid() != m_chart->grid())
        m_window = kWholeChart;
    setCurrent({});
    m_chart = std::move(chart);
    m_section = std::move(section);
    setAccessibleName(displayName(m_section->title));
    updateGeometry();
    redraw();
}

QRectF ChartView::areaOf(QPoint item) {
    drawIfNeeded();
    return m_chart ? m_chart->areaOf(item) : QRectF();
}

QString ChartView::currentText() const {
    return m_current ? m_chart->describe(*m_current) : QString();
}

void ChartView::exportFigure(const QString& path) {
    const Page page = sectionPage(*m_section);
    saveInBackground(this, path,
                     [page, paint = sectionFigure(*m_section, page)](const auto& name, const Job&) {
                         writePage(name, page, paint);
                     });
}

void ChartView::saveCsv(const QString& path) {
    saveInBackground(this, path, [section = m_section](const auto& name, const Job&) {
        OutputFile file(name);
        file.write(toCsv(numbersOf(*section)));
        file.commit();
    });
}

void ChartView::copyImage() {
    Page page = sectionPage(*m_section);
    page.dpi = 192;
    m_copying.start([page, paint = sectionFigure(*m_section, page)](
                        const Job&) { return renderImage(page, paint); },
                    [](const QImage& image) { QApplication::clipboard()->setImage(image); });
}

int ChartView::widthFor(int height) const {
    return m_chart ? m_chart->widthFor(height, fontMetrics()) : minimumSizeHint().width();
}

QSize ChartView::sizeHint() const {
    const int width = fontMetrics().height() * 28;
    return {width, m_chart ? m_chart->heightFor(width, fontMetrics()) : minimumSizeHint().height()};
}

QSize ChartView::minimumSizeHint() const {
    const int line = fontMetrics().height();
    return {line * 12, m_chart ? m_chart->leastHeight(fontMetrics()) : line * 3};
}

void ChartView::redraw() {
    m_drawing = {};
    update();
}

void ChartView::drawIfNeeded() {
    const double ratio = devicePixelRatioF();
    if (m_drawing.size() == size() * ratio && m_drawing.devicePixelRatio() == ratio)
        return;
    const Theme& theme = CurrentTheme::get();
    m_drawing = QPixmap(size() * ratio);
    m_drawing.setDevicePixelRatio(ratio);
    m_drawing.fill(theme.background);
    QFont small = font();
    small.setPixelSize(std::max(10, qRound(fontInfo().pixelSize() * 0.92)));
    if (m_chart && !m_drawing.isNull())
        m_chart->draw(m_drawing, size(), {theme, small, ratio}, m_window);
}

void ChartView::paintEvent(QPaintEvent*) {
    drawIfNeeded();
    const Theme& theme = CurrentTheme::get();
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_drawing);
    if (!m_chart) {
        painter.setPen(theme.mutedText);
        painter.drawText(rect(), Qt::AlignCenter, tr("Nothing to plot."));
    }
    if (!m_current)
        return;
    const QRectF area = m_chart->areaOf(*m_current) & m_chart->area();
    if (area.isEmpty())
        return;
    if (std::holds_alternative<HeatMap>(m_section->content)) {
        // Two rings, so that one shows on any colour.
        painter.setPen(Qt::black);
        painter.drawRect(area.adjusted(-1, -1, 1, 1));
        painter.setPen(Qt::white);
        painter.drawRect(area);
    } else {
        QColor tint = theme.text;
        tint.setAlpha(area.width() < 3 ? 140 : hasFocus() ? 40 : 22);
        painter.fillRect(area, tint);
    }
}

bool ChartView::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::ShortcutOverride: // the window has its own uses for these keys
        if (isChartKey(*static_cast<QKeyEvent*>(event)))
            event->accept();
        break;
    case QEvent::FocusIn:
        if (const auto reason = static_cast<QFocusEvent*>(event)->reason();
            m_chart && (reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason))
            step({});
        break;
    case QEvent::Leave:
    case QEvent::FocusOut:
        setCurrent({});
        break;
    case QEvent::FontChange:
        redraw();
        break;
    case QEvent::ToolTip: // an unhandled one would hide the values
        return true;
    default:
        break;
    }
    return QWidget::event(event);
}

void ChartView::setCurrent(std::optional<QPoint> item) {
    if (item == m_current)
        return;
    m_current = item;
    setCursor(item && leadsSomewhere(m_chart->linkOf(*item)) ? Qt::PointingHandCursor
                                                             : Qt::ArrowCursor);
    setAccessibleDescription(currentText());
    if (!item)
        QToolTip::hideText();
    update();
}

void ChartView::pointAt(QPointF position) {
    drawIfNeeded();
    const bool inside = m_chart && m_chart->area().isValid() && m_chart->area().contains(position);
    setCurrent(inside ? std::optional(m_chart->itemAt(position)) : std::nullopt);
}

void ChartView::step(QPoint direction) {
    drawIfNeeded();
    const QSize grid = m_chart->grid();
    const QPoint wanted = m_current ? *m_current + direction : QPoint(0, grid.height() - 1);
    setCurrent(QPoint(std::clamp(wanted.x(), 0, grid.width() - 1),
                      std::clamp(wanted.y(), 0, grid.height() - 1)));
    if (const QPointF centre = areaOf(*m_current).center(); !m_chart->area().contains(centre))
        moveWindow(m_chart->area().center() - centre);
    QToolTip::showText(mapToGlobal(areaOf(*m_current).center().toPoint()),
                       plainToolTip(currentText()), this);
}

void ChartView::followCurrent() {
    if (const Link link = m_current ? m_chart->linkOf(*m_current) : Link{}; leadsSomewhere(link))
        emit linkActivated(link);
}

void ChartView::zoom(double factor, QPointF around) {
    const QRectF area = m_chart->area();
    if (!area.isValid())
        return;
    const QSize grid = m_chart->grid();
    const double least = std::min(1.0, 4.0 / std::max(grid.width(), grid.height()));
    const double share = std::clamp(m_window.width() / factor, least, 1.0);
    const double freed = m_window.width() - share;
    setWindow({m_window.left() + freed * (around.x() - area.left()) / area.width(),
               m_window.top() + freed * (area.bottom() - around.y()) / area.height(), share,
               share});
}

void ChartView::moveWindow(QPointF pixels) {
    if (const QRectF area = m_chart->area(); area.isValid()) {
        setWindow(m_window.translated(-pixels.x() / area.width() * m_window.width(),
                                      pixels.y() / area.height() * m_window.height()));
    }
}

void ChartView::setWindow(QRectF window) {
    window.moveTo(std::clamp(window.left(), 0.0, 1 - window.width()),
                  std::clamp(window.top(), 0.0, 1 - window.height()));
    if (m_chart && m_chart->zoomable() && window != m_window) {
        m_window = window;
        redraw();
    }
}

void ChartView::mousePressEvent(QMouseEvent* event) {
    m_lastPosition = event->position();
    m_dragged = false;
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    if (m_chart && (event->buttons() & Qt::LeftButton)) {
        const QPointF moved = event->position() - m_lastPosition;
        m_dragged |= moved.manhattanLength() >= QApplication::startDragDistance();
        if (m_dragged) {
            setCurrent({});
            moveWindow(moved);
            m_lastPosition = event->position();
        }
        return;
    }
    pointAt(event->position());
    if (m_current)
        QToolTip::showText(event->globalPosition().toPoint(), plainToolTip(currentText()), this);
}

void ChartView::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || m_dragged)
        return;
    pointAt(event->position());
    followCurrent();
}

void ChartView::wheelEvent(QWheelEvent* event) {
    if (m_chart && m_chart->zoomable() && (event->modifiers() & Qt::ControlModifier))
        zoom(std::pow(1.3, event->angleDelta().y() / 120.0), event->position());
    else
        event->ignore();
}

void ChartView::keyPressEvent(QKeyEvent* event) {
    if (!m_chart || !isChartKey(*event))
        return QWidget::keyPressEvent(event);
    if (event->matches(QKeySequence::Copy))
        return copyImage();
    const int stride = event->modifiers() & Qt::ShiftModifier ? 10 : 1;
    drawIfNeeded();
    const QPointF focus = (m_current ? areaOf(*m_current) : m_chart->area()).center();
    switch (event->key()) {
    case Qt::Key_Left:
        return step({-stride, 0});
    case Qt::Key_Right:
        return step({stride, 0});
    case Qt::Key_Up:
        return step({0, stride});
    case Qt::Key_Down:
        return step({0, -stride});
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return zoom(2, focus);
    case Qt::Key_Minus:
        return zoom(0.5, focus);
    case Qt::Key_0:
    case Qt::Key_Home:
        return setWindow(kWholeChart);
    default:
        return followCurrent();
    }
}

void ChartView::askToSave(bool asFigure) {
    const QString name = toQt(m_section->key).replace('/', '_');
    const QString path = asFigure ? askSaveFigurePath(this, name)
                                  : askSavePath(this, tr("Save numbers"), name, {"CSV (*.csv)"});
    if (!path.isEmpty())
        asFigure ? exportFigure(path) : saveCsv(path);
}

void ChartView::contextMenuEvent(QContextMenuEvent* event) {
    if (!m_chart)
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (m_chart->zoomable()) {
        const auto zoomBy = [this](double factor) {
            if (m_chart)
                zoom(factor, m_chart->area().center());
        };
        menu->addAction(tr("Zoom &in"), Qt::Key_Plus, this, [zoomBy] { zoomBy(2); });
        menu->addAction(tr("Zoom &out"), Qt::Key_Minus, this, [zoomBy] { zoomBy(0.5); });
        menu->addAction(tr("Show &all"), Qt::Key_0, this, [this] { setWindow(kWholeChart); });
        menu->addSeparator();
    }
    menu->addAction(tr("&Copy image"), QKeySequence::Copy, this, &ChartView::copyImage);
    addDialogAction(*menu, tr("&Export as PDF, SVG or PNG…"), this, [this] { askToSave(true); });
    addDialogAction(*menu, tr("&Save numbers as CSV…"), this, [this] { askToSave(false); });
    menu->popup(event->globalPos());
}

} // namespace stallview
