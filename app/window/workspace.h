#pragma once

#include "app/window/trace_tab.h"

#include <QPointer>

class QStackedWidget;
class QTabWidget;

namespace stallview {

class WelcomePage;

/// The open tabs, or the welcome page when there are none. Everything that opens goes through it.
class Workspace : public QWidget {
    Q_OBJECT
public:
    struct OpenOptions {
        bool follow = false;
        std::optional<Nanos> threshold;
        bool maySurvey = true; ///< many unrelated runs get a table, and not a timeline
    };

    Workspace(Preferences& preferences, QWidget* parent);

    /// A tab for each view file, and one for the files of each format.
    void open(const LoadRequest& request, OpenOptions options);
    void openPaths(const QStringList& paths);
    TraceTab* openDemo(const std::string& formatId);
    /// Loads `paths` as `baseline` was loaded, and opens a tab that compares `baseline` with them.
    void compareWith(TraceTab& baseline, const QStringList& paths);
    /// Stops the load of a comparison, or an export by nsys. False if there is none.
    bool cancelAnnouncedTask();
    void closeTab(int index);

    [[nodiscard]] QTabWidget& tabs() const noexcept { return *m_tabs; }
    [[nodiscard]] Banner& banner() const noexcept { return *m_banner; }
    /// Null when there is none, or it is a comparison.
    [[nodiscard]] TraceTab* currentTrace() const;
    /// Null until the current tab has something to show.
    [[nodiscard]] ViewState* currentState() const;
    /// Of every tab, with both runs of a comparison.
    [[nodiscard]] std::vector<ViewState*> allStates() const;
    /// Whether files are still being sorted into tabs, or any tab is loading.
    [[nodiscard]] bool isBusy() const;
    void rememberLayout();

signals:
    /// The current tab is another, or what can be done with it has changed.
    void currentChanged();
    void openDialogRequested();
    void tabLoaded(stallview::TraceTab* tab);
    void hintChanged(const QString& hint);

private:
    TraceTab* addTab(TraceOrigin origin, OpenOptions options);
    void addSurvey(const LoadRequest& request, OpenOptions options);
    /// Compares `other` with `baseline`, which is loaded too unless `known` has it.
    void loadComparison(const TraceOrigin& baseline, TracePtr known, const TraceOrigin& other,
                        std::optional<Nanos> threshold);
    void addComparison(const TracePtr& a, const TracePtr& b, Nanos threshold, const QString& title);
    void showTab(QWidget* tab, const QString& title);
    void offerToCombine(TraceTab& older, TraceTab& newer);
    void offerToExport(const QStringList& reports, const LoadRequest& request, OpenOptions options);
    /// With `openAnyway`, the banner has a button that calls it.
    void reportFailure(const QString& message, const std::function<void()>& openAnyway = {});
    [[nodiscard]] BackgroundTask& newTask();
    /// The banner shows `text` with a button that cancels the task. Only one runs at a time.
    [[nodiscard]] BackgroundTask& newAnnouncedTask(const QString& text);

    Preferences& m_preferences;
    Banner* m_banner;
    QStackedWidget* m_pages;
    WelcomePage* m_welcome;
    QTabWidget* m_tabs;
    std::vector<std::function<void()>> m_openAnyway; // one for each such failure in the banner
    QPointer<BackgroundTask> m_announcedTask;
    int m_runningTasks = 0;
};

} // namespace stallview
