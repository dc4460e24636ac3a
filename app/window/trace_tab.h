#pragma once

#include "app/window/preferences.h"
#include "app/window/trace_loader.h"
#include "widgets/state/saved_view.h"

#include <QWidget>

class QLabel;
class QSplitter;

namespace stallview {

class Banner;
class LoadBar;
class LowerDock;
class TimelineView;

/// One timeline with its tables, and the loading of its files.
class TraceTab : public QWidget {
    Q_OBJECT
public:
    TraceTab(const Preferences& preferences, QWidget* parent);
    ~TraceTab() override;

    /// A trace that is on show stays until the new one is whole, and stays if that fails.
    void load(TraceOrigin origin, bool follow = false);
    /// Applied when the trace has loaded.
    void restoreView(SavedView view);
    void cancelLoad();
    void setFollowing(bool follow);
    /// Gives most of the height to the tables, or back to the timeline.
    void toggleLargeTables();

    [[nodiscard]] const TraceOrigin& origin() const noexcept { return m_origin; }
    /// The view that is still waiting for its trace.
    [[nodiscard]] const std::optional<SavedView>& pendingView() const noexcept { return m_view; }
    [[nodiscard]] bool canReadAgain() const noexcept { return m_canReadAgain; }
    [[nodiscard]] bool isLoading() const noexcept { return m_loading; }
    [[nodiscard]] bool isFollowing() const noexcept { return m_following && m_loader.isRunning(); }
    [[nodiscard]] ViewState& state() noexcept { return m_state; }
    [[nodiscard]] TimelineView& timeline() const noexcept { return *m_timeline; }
    [[nodiscard]] LowerDock& dock() const noexcept { return *m_dock; }
    [[nodiscard]] Banner& banner() const noexcept { return *m_banner; }
    [[nodiscard]] PaneLayout paneLayout() const;

signals:
    /// A whole trace is on show, for the first time since load().
    void loaded();
    /// The first load failed, or with no message was cancelled, so the tab has nothing to show.
    /// With `mayOpenAnyway`, a wrong checksum is the reason.
    void abandoned(const QString& message, bool mayOpenAnyway);
    /// Whether it is loading or following, or its title, has changed.
    void statusChanged();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;

private:
    void takeTrace(const TracePtr& trace);
    void showTrace();
    void stopLoading(const QString& message);
    void announceWarnings();
    void takeDiagnosis();
    void openOnAnswer();
    void announceDoubt();
    void setDockHeight(int height);
    void keepUsersHeights();
    void makeRoomForChart(int height);

    ViewState m_state;
    TraceLoader m_loader;
    TraceOrigin m_origin;
    TraceOrigin m_requested;
    std::optional<SavedView> m_view;
    bool m_wholeTraceArrived = false;
    const Trace* m_replaced = nullptr; // what was on show at load(); only compared
    bool m_loading = false;
    bool m_following = false;
    bool m_everLoaded = false;
    bool m_canReadAgain = false;
    /// The lanes as they were when the trace opened, until its first diagnosis has been shown.
    std::optional<Arrangement> m_opening;
    QByteArray m_chosenHeights; // the splitter as the user left it, before a verdict or chart grew
                                // the dock
    bool m_userSizedDock = false;
    int m_dockHeightBeforeChart = 0; // 0 unless a chart has made the dock grow
    QString m_announced;
    std::string m_announcedDoubt;
    Banner* m_banner;
    LoadBar* m_loadBar;
    QLabel* m_waiting;
    QSplitter* m_splitter;
    TimelineView* m_timeline;
    LowerDock* m_dock;
};

} // namespace stallview
