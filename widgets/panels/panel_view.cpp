#include "widgets/panels/panel_view.h"

#include "core/base/error.h"
#include "widgets/charts/chart_view.h"
#include "widgets/common/theme.h"
#include "widgets/panels/control_bar.h"
#include "widgets/panels/section_board.h"

#include <QLabel>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

namespace stallview {

PanelView::PanelView(QWidget* parent)
    : QWidget(parent), m_bar(new ControlBar(this)), m_board(new SectionBoard(this)),
      m_notice(new QWidget(this)), m_message(new QLabel(m_notice)),
      m_reset(new QPushButton(tr("Reset settings"), m_notice)), m_busy(new QProgressBar(this)) {
    m_message->setTextFormat(Qt::PlainText);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_message->setWordWrap(true);
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setForegroundRole(QPalette::PlaceholderText);
    auto* notice = new QVBoxLayout(m_notice);
    notice->addStretch();
    notice->addWidget(m_message);
    notice->addWidget(m_reset, 0, Qt::AlignCenter);
    notice->addStretch();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_bar);
    layout->addWidget(m_board, 1);
    layout->addWidget(m_notice, 1);
    m_busy->setRange(0, 0);
    m_busy->setTextVisible(false);
    m_busy->hide();
    m_bar->setControls({});
    showMessage({});

    // Several changes in a row start one computation, and a quick one shows no progress.
    m_starter.setSingleShot(true);
    m_starter.callOnTimeout(this, &PanelView::compute);
    m_patience.setSingleShot(true);
    m_patience.setInterval(200);
    m_patience.callOnTimeout(this, [this] {
        m_busy->show();
        m_busy->raise();
        if (!m_content)
            showMessage(tr("Working…"));
    });
    connect(this, &PanelView::computed, &m_patience, &QTimer::stop);
    connect(this, &PanelView::computed, m_busy, &QWidget::hide);
    connect(&m_task, &BackgroundTask::failed, this, [this](const QString& message) {
        m_outOfDate = false;
        setContent(nullptr);
        showMessage(message, !m_settings.empty());
        emit computed();
    });
    connect(m_reset, &QPushButton::clicked, this, [this] { applySettings({}); });
    connect(m_bar, &ControlBar::changed, this, &PanelView::changeSetting);
    connect(m_board, &SectionBoard::linkActivated, this, [this](const Link& link) {
        if (!link.panel.empty() && link.panel == m_panel.key)
            applySettings(link.settings);
        else
            emit linkActivated(link);
    });
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, [this] { update(); });
}

void PanelView::setPanel(Panel panel, Nanos origin, bool hasGrown) {
    const bool isOther = panel.key != m_panel.key || !panel.compute;
    if (isOther) {
        m_settings.clear();
        m_fallback.reset();
        m_controls.clear();
        m_bar->setControls({});
        setContent(nullptr);
        showMessage(panel.compute ? QString() : m_emptyText);
    }
    // It may hold the last reference to a trace.
    BackgroundTask::discard(std::make_shared<Panel>(std::exchange(m_panel, std::move(panel))));
    m_origin = origin;
    if (hasGrown && !isOther && isVisible())
        m_throttle.request();
    else
        invalidate();
}

void PanelView::applySettings(const PanelSettings& settings) {
    m_settings = settings;
    m_fallback.reset();
    invalidate();
}

void PanelView::setEmptyText(const QString& text) {
    m_emptyText = text;
    if (!m_panel.compute)
        showMessage(text);
}

QString PanelView::message() const {
    return m_message->text();
}

int PanelView::usefulHeight() const {
    const int line = fontMetrics().height();
    for (const QWidget* view : m_board->views()) {
        if (qobject_cast<const ChartView*>(view))
            return m_bar->height() + std::min(view->sizeHint().height(), 17 * line) + 3 * line;
    }
    return 0;
}

void PanelView::changeSetting(const std::string& key, const std::string& value) {
    const auto changed = std::ranges::find(m_controls, key, &Control::key);
    if (changed == m_controls.end())
        return;
    if (changed->kind == Control::Kind::Text && value.empty())
        m_settings.erase(key);
    else
        m_settings[key] = value;
    m_fallback.reset();
    if (changed->kind == Control::Kind::Choice) {
        m_fallback = m_settings;
        for (auto later = changed + 1; later != m_controls.end(); ++later) {
            if (later->kind == Control::Kind::Choice)
                m_fallback->erase(later->key);
        }
    }
    invalidate();
}

void PanelView::invalidate() {
    m_task.cancel();
    m_outOfDate = static_cast<bool>(m_panel.compute);
    if (m_outOfDate && isVisible()) {
        m_starter.start();
    } else {
        m_patience.stop();
        m_busy->hide();
    }
}

void PanelView::compute() {
    if (!m_outOfDate || !isVisible())
        return;
    if (!m_patience.isActive())
        m_patience.start();
    using Answer = std::pair<std::shared_ptr<const PanelContent>, PanelSettings>;
    m_task.start(
        [work = m_panel.compute, settings = m_settings, fallback = m_fallback](const Job& job) {
            try {
                return Answer(std::make_shared<PanelContent>(work(settings, job)), settings);
            } catch (const UsageError&) {
                if (!fallback || *fallback == settings)
                    throw;
                return Answer(std::make_shared<PanelContent>(work(*fallback, job)), *fallback);
            }
        },
        [this](Answer answer) {
            m_outOfDate = false;
            m_settings = std::move(answer.second);
            m_fallback.reset();
            m_controls = answer.first->controls;
            m_bar->setControls(m_controls);
            showMessage(answer.first->sections.empty() ? tr("Nothing to show.") : QString());
            m_notice->setVisible(answer.first->sections.empty());
            m_board->setVisible(!answer.first->sections.empty());
            layout()->activate();
            setContent(std::move(answer.first));
            orderTabStops();
            emit computed();
        });
}

void PanelView::setContent(std::shared_ptr<const PanelContent> content) {
    m_board->setContent(content, m_origin);
    if (auto old = std::exchange(m_content, std::move(content)))
        BackgroundTask::discard(std::move(old));
}

void PanelView::showMessage(const QString& text, bool offerReset) {
    m_message->setText(text);
    m_reset->setVisible(offerReset);
    if (!m_content) {
        m_board->hide();
        m_notice->show();
    }
}

void PanelView::orderTabStops() {
    // Qt puts new widgets at the end of the window's chain; these belong beside the reset button.
    std::vector<QWidget*> stops = m_bar->editors();
    for (QWidget* view : m_board->views())
        stops.push_back(view);
    QWidget* previous = m_reset;
    for (QWidget* stop : stops) {
        if (stop->focusPolicy() & Qt::TabFocus)
            setTabOrder(std::exchange(previous, stop), stop);
    }
}

void PanelView::showEvent(QShowEvent*) {
    if (m_outOfDate)
        invalidate();
}

void PanelView::hideEvent(QHideEvent*) {
    if (m_outOfDate)
        m_task.cancel();
}

void PanelView::resizeEvent(QResizeEvent*) {
    m_busy->setGeometry(0, 0, width(), 4);
}

void PanelView::paintEvent(QPaintEvent*) {
    QPainter(this).fillRect(rect(), CurrentTheme::get().raised);
}

} // namespace stallview
