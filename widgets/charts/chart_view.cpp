#include "widgets/charts/chart_view.h"

#include "core/io/output_file.h"
#include "core/report/section_table.h"
#include "core/write/table_writer.h"
#include "widgets/charts/chart.h"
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

bool isChartKey(const QKeyEvent& event) {
    static constexpr int kKeys[] = {Qt::Key_Left,   Qt::Key_Right, Qt::Key_Up,   Qt::Key_Down,
                                    Qt::Key_Return, Qt::Key_Enter, Qt::Key_Plus, Qt::Key_Equal,
                                    Qt::Key_Minus,  Qt::Key_0,     Qt::Key_Home};
    return event.matches(QKeySequence::Copy) ||
           (!(event.modifiers() & (Qt::ControlModifier | Qt::AltModifier)) &&
            std::find(std::begin(kKeys), std::end(kKeys), event.key()) != std::end(kKeys));
}

QString fileNameOf(const Section& section) {
    return toQt(section.key).replace('/', '_');
}

} // namespace

ChartView::ChartView(QWidget* parent) : QWidget(parent) {
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this,
            [this] { setSection(m_section); });
}

void ChartView::setSection(const Section& section) {
    setSection(std::make_shared<const Section>(section));
}

void ChartView::setSection(std::shared_ptr<const Section> section) {
    QFont small = font();
    small.setPixelSize(std::max(10, qRound(fontInfo().pixelSize() * 0.92)));
    auto chart = Chart::make(*section, {CurrentTheme::get(), small, devicePixelRatioF()});
    if (chart && m_chart && chart->grid() == m_chart->grid())
        chart->zoomLike(*m_chart);
    setCurrent({});
    if (m_chart) {
        // It may be delivering the click that led here, so it cannot go at once.
        m_chart->hide();
        m_chart->deleteLater();
    }
    m_chart = chart.release();
    m_section = std::move(section);
    setAccessibleName(displayName(m_section->title));
    if (m_chart) {
        connect(m_chart, &QObject::destroyed, [keptAlive = m_section] {});
        m_chart->setParent(this);
        m_chart->resize(size());
        m_chart->show();
        watchPointer();
    }
    updateGeometry();
    update();
}

void ChartView::watchPointer() {
    connect(m_chart, &Chart::mousePress, this,
            [this](QMouseEvent* event) { m_pressedAt = event->position(); });
    connect(m_chart, &Chart::mouseMove, this, [this](QMouseEvent* event) {
        if (event->buttons() != Qt::NoButton)
            return setCurrent({});
        pointAt(event->position());
        if (m_current)
            QToolTip::showText(event->globalPosition().toPoint(), plainToolTip(currentText()),
                               this);
    });
    connect(m_chart, &Chart::mouseRelease, this, [this](QMouseEvent* event) {
        const double moved = (event->position() - m_pressedAt).manhattanLength();
        if (event->button() != Qt::LeftButton || moved >= QApplication::startDragDistance())
            return;
        pointAt(event->position());
        m_chart->zoomsOnClick() ? zoomToCurrent() : followCurrent();
    });
    connect(m_chart, &Chart::mouseDoubleClick, this, [this] {
        if (m_chart->zoomsOnClick())
            followCurrent();
    });
}

void ChartView::layOutChart() {
    m_chart->setViewport(rect());
    m_chart->updateLayout();
}

QRectF ChartView::areaOf(QPoint item) {
    if (!m_chart)
        return {};
    layOutChart();
    return m_chart->item(item).area;
}

QString ChartView::currentText() const {
    return m_current ? m_chart->item(*m_current).text : QString();
}

void ChartView::askToExport() {
    if (const QString path = askSaveFigurePath(this, fileNameOf(*m_section)); !path.isEmpty())
        exportFigure(path);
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
        writeWholeFile(name, toCsv(numbersOf(*section)));
    });
}

void ChartView::copyImage() {
    Page page = sectionPage(*m_section);
    page.dpi = 192;
    m_copying.start([page, paint = sectionFigure(*m_section, page)](
                        const Job&) { return renderImage(page, paint); },
                    [](const QImage& image) { QApplication::clipboard()->setImage(image); });
}

int ChartView::heightFor(int width) const {
    return std::max(m_chart ? m_chart->heightFor(width) : 0, minimumSizeHint().height());
}

QSize ChartView::sizeHint() const {
    return m_chart ? m_chart->leastSize() : QSize(12, 3) * fontMetrics().height();
}

QSize ChartView::minimumSizeHint() const {
    return {fontMetrics().height() * 12, sizeHint().height()};
}

void ChartView::paintEvent(QPaintEvent*) {
    if (m_chart)
        return;
    QPainter painter(this);
    painter.setPen(CurrentTheme::get().mutedText);
    painter.drawText(rect(), Qt::AlignCenter, tr("Nothing to plot."));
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
        setSection(m_section);
        break;
    case QEvent::Resize:
        if (m_chart)
            m_chart->resize(size());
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
    m_chart->mark(item);
    setCursor(item && leadsSomewhere(m_chart->item(*item).link) ? Qt::PointingHandCursor
                                                                : Qt::ArrowCursor);
    setAccessibleDescription(currentText());
    if (!item)
        QToolTip::hideText();
}

void ChartView::pointAt(QPointF position) {
    const bool inside = m_chart->frame().contains(position.toPoint());
    setCurrent(inside ? m_chart->itemAt(position) : std::nullopt);
}

void ChartView::step(QPoint direction) {
    const QPoint next = m_current ? m_chart->neighbour(*m_current, direction)
                                  : QPoint(0, m_chart->grid().height() - 1);
    setCurrent(next);
    m_chart->reveal(areaOf(next).center());
    const QPointF centre = (areaOf(next) & rect()).center();
    emit cursorMoved(centre.toPoint());
    QToolTip::showText(mapToGlobal(centre.toPoint()), plainToolTip(currentText()), this);
}

void ChartView::zoomToCurrent() {
    if (m_current)
        m_chart->zoomTo(*m_current);
}

void ChartView::followCurrent() {
    if (const Link link = m_current ? m_chart->item(*m_current).link : Link{}; leadsSomewhere(link))
        emit linkActivated(link);
}

void ChartView::keyPressEvent(QKeyEvent* event) {
    if (!m_chart || !isChartKey(*event))
        return QWidget::keyPressEvent(event);
    if (event->matches(QKeySequence::Copy))
        return copyImage();
    const int stride = event->modifiers() & Qt::ShiftModifier ? 10 : 1;
    layOutChart();
    const QPointF focus = (m_current ? areaOf(*m_current) : QRectF(m_chart->frame())).center();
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
        return m_current && m_chart->zoomsOnClick() ? zoomToCurrent() : m_chart->zoom(2, focus);
    case Qt::Key_Minus:
        return m_chart->zoom(0.5, focus);
    case Qt::Key_0:
    case Qt::Key_Home:
        return m_chart->showAll();
    default:
        return followCurrent();
    }
}

void ChartView::contextMenuEvent(QContextMenuEvent* event) {
    if (!m_chart)
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const Link link = m_current ? m_chart->item(*m_current).link : Link{};
        link.slice != 0 && !link.name.empty()) {
        menu->addAction(tr("&Go to the longest slice"), this,
                        [=, this] { emit linkActivated(link); });
        menu->addAction(tr("&Highlight the slices of this name"), this,
                        [=, this] { emit linkActivated({.name = link.name}); });
        menu->addSeparator();
    }
    if (Chart* chart = m_chart; chart->isZoomable()) {
        const QPointF centre = chart->frame().center();
        menu->addAction(tr("Zoom &in"), Qt::Key_Plus, chart, [=] { chart->zoom(2, centre); });
        menu->addAction(tr("Zoom &out"), Qt::Key_Minus, chart, [=] { chart->zoom(0.5, centre); });
        menu->addAction(tr("Show &all"), Qt::Key_0, chart, &Chart::showAll);
        menu->addSeparator();
    }
    menu->addAction(tr("&Copy image"), QKeySequence::Copy, this, &ChartView::copyImage);
    addDialogAction(*menu, tr("&Export as PDF, SVG or PNG…"), this, [this] { askToExport(); });
    addDialogAction(*menu, tr("&Save numbers as CSV…"), this, [this] {
        const QString path =
            askSavePath(this, tr("Save numbers"), fileNameOf(*m_section), {"CSV (*.csv)"});
        if (!path.isEmpty())
            saveCsv(path);
    });
    menu->popup(event->globalPos());
}

} // namespace stallview
