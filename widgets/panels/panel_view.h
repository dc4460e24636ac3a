#pragma once

#include "core/model/panel.h"
#include "widgets/common/refresh_throttle.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;

namespace stallview {

class ControlBar;
class SectionBoard;

/// Shows one Panel: its controls above its sections. It computes on a worker, and only while it
/// is visible.
class PanelView : public QWidget {
    Q_OBJECT
public:
    explicit PanelView(QWidget* parent = nullptr);

    /// A panel with the key of the last one keeps its settings, and the old content stays until
    /// the new is ready. One without compute() shows the empty text.
    /// With `hasGrown` it shows the same for a trace that is growing, and takes its time.
    void setPanel(Panel panel, Nanos origin, bool hasGrown = false);
    /// Replaces all settings: those that are absent go back to their defaults.
    void applySettings(const PanelSettings& settings);
    /// Those that were chosen, without the defaults.
    [[nodiscard]] const PanelSettings& settings() const noexcept { return m_settings; }
    /// Shown while there is no panel.
    void setEmptyText(const QString& text);

    /// Null until the first result, and after an error.
    [[nodiscard]] const PanelContent* content() const noexcept { return m_content.get(); }
    /// What is shown in place of sections, such as an error.
    [[nodiscard]] QString message() const;
    /// Returns the height at which the first chart is usable, or 0 if there is no chart.
    [[nodiscard]] int usefulHeight() const;

signals:
    /// A link to this same panel is followed here, and not emitted.
    void linkActivated(const stallview::Link& link);
    /// New content or an error is on show.
    void computed();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void changeSetting(const std::string& key, const std::string& value);
    void invalidate();
    void compute();
    void setContent(std::shared_ptr<const PanelContent> content);
    void showMessage(const QString& text, bool offerReset = false);
    void orderTabStops();

    Panel m_panel;
    Nanos m_origin = 0;
    PanelSettings m_settings;
    /// Tried if m_settings is refused: a new choice can rule out the choices after it.
    std::optional<PanelSettings> m_fallback;
    std::shared_ptr<const PanelContent> m_content;
    std::vector<Control> m_controls;
    QString m_emptyText;
    bool m_outOfDate = false;
    BackgroundTask m_task;
    RefreshThrottle m_throttle{m_task, [this] { invalidate(); }};
    QTimer m_starter;
    QTimer m_patience;

    ControlBar* m_bar;
    SectionBoard* m_board;
    QWidget* m_notice;
    QLabel* m_message;
    QPushButton* m_reset;
    QProgressBar* m_busy;
};

} // namespace stallview
