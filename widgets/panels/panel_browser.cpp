#include "widgets/panels/panel_browser.h"

#include "widgets/common/qt_text.h"
#include "widgets/panels/panel_view.h"
#include "widgets/tables/flat_items.h"

#include <QHBoxLayout>
#include <QListWidget>
#include <algorithm>
#include <utility>

namespace stallview {

PanelBrowser::PanelBrowser(QWidget* parent)
    : QWidget(parent), m_list(new QListWidget(this)), m_view(new PanelView(this)) {
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setItemDelegate(new PaddedDelegate(this));
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setAccessibleName(tr("Panels"));
    m_list->hide();
    m_view->setEmptyText(tr("This trace has no summaries."));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_list);
    layout->addWidget(m_view, 1);
    setFocusProxy(m_list);

    connect(m_list, &QListWidget::currentRowChanged, this, [this](int row) { openRow(row); });
    connect(m_view, &PanelView::linkActivated, this, [this](const Link& link) {
        if (!showPanel(link.panel, link.settings))
            emit linkActivated(link);
    });
}

void PanelBrowser::setPanels(std::vector<Panel> panels, Nanos origin, bool hasGrown) {
    const bool sameTitles =
        std::equal(panels.begin(), panels.end(), m_panels.begin(), m_panels.end(),
                   [](const Panel& a, const Panel& b) { return a.title == b.title; });
    BackgroundTask::discard(
        std::make_shared<std::vector<Panel>>(std::exchange(m_panels, std::move(panels))));
    m_origin = origin;
    if (!sameTitles) {
        const QSignalBlocker quiet(m_list);
        const int line = fontMetrics().height();
        int widest = line * 6;
        m_list->clear();
        for (const Panel& panel : m_panels) {
            auto* item = new QListWidgetItem(displayName(panel.title), m_list);
            item->setSizeHint({1, line + 6});
            widest = std::max(widest, fontMetrics().horizontalAdvance(item->text()));
        }
        m_list->setFixedWidth(std::min(widest, line * 13) + 2 * line);
        m_list->setVisible(m_panels.size() > 1);
    }
    openRow(std::max(0, rowOf(m_currentKey)), hasGrown);
}

bool PanelBrowser::showPanel(const std::string& key, const PanelSettings& settings) {
    const int row = rowOf(key);
    if (row < 0)
        return false;
    openRow(row);
    m_view->applySettings(settings);
    return true;
}

int PanelBrowser::rowOf(const std::string& key) const {
    const auto found = std::ranges::find(m_panels, key, &Panel::key);
    return found == m_panels.end() ? -1 : static_cast<int>(found - m_panels.begin());
}

void PanelBrowser::openRow(int row, bool hasGrown) {
    const auto index = static_cast<std::size_t>(row);
    const Panel panel = index < m_panels.size() ? m_panels[index] : Panel{};
    const bool isOther = panel.key != m_currentKey;
    m_remembered[m_currentKey] = m_view->settings();
    m_currentKey = panel.key;
    m_view->setPanel(panel, m_origin, hasGrown);
    if (isOther)
        m_view->applySettings(m_remembered[m_currentKey]);
    const QSignalBlocker quiet(m_list);
    m_list->setCurrentRow(row);
}

} // namespace stallview
