#pragma once

#include "core/model/panel.h"

#include <QWidget>

class QListWidget;

namespace stallview {

class PanelView;

/// A list of panels beside the one that is chosen. Each panel remembers its settings.
class PanelBrowser : public QWidget {
    Q_OBJECT
public:
    explicit PanelBrowser(QWidget* parent = nullptr);

    /// Keeps the current panel and all settings, by key.
    void setPanels(std::vector<Panel> panels, Nanos origin, bool hasGrown = false);
    /// Opens a panel with exactly these settings. False if there is no such panel.
    bool showPanel(const std::string& key, const PanelSettings& settings = {});

    [[nodiscard]] const std::string& currentKey() const noexcept { return m_currentKey; }
    [[nodiscard]] PanelView& view() const noexcept { return *m_view; }

signals:
    /// A link to one of these panels is followed here, and not emitted.
    void linkActivated(const stallview::Link& link);

private:
    [[nodiscard]] int rowOf(const std::string& key) const;
    void openRow(int row, bool hasGrown = false);

    std::vector<Panel> m_panels;
    Nanos m_origin = 0;
    std::string m_currentKey;
    std::map<std::string, PanelSettings> m_remembered;
    QListWidget* m_list;
    PanelView* m_view;
};

} // namespace stallview
