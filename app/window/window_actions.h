#pragma once

#include "app/window/preferences.h"

#include <QKeySequence>
#include <QObject>

class QAction;
class QMainWindow;
class QMenu;

namespace stallview {

class SearchBar;
class TraceTab;
class Workspace;

/// The menus. Every action is in one, with its shortcut, and acts on the current tab.
class WindowActions : public QObject {
    Q_OBJECT
public:
    WindowActions(QMainWindow& window, Workspace& workspace, SearchBar& search,
                  Preferences& preferences);

    [[nodiscard]] QAction* named(const char* name) const;
    /// Enables and checks each action to suit the current tab.
    void refresh();

private:
    using Keys = QList<QKeySequence>;

    QAction* add(QMenu* menu, const char* name, const QString& text, const Keys& keys,
                 const std::function<void()>& run);
    /// These are enabled only while there is a trace to act on.
    QAction* addForState(QMenu* menu, const char* name, const QString& text, const Keys& keys,
                         const std::function<void(ViewState&)>& run);
    QAction* addForTab(QMenu* menu, const char* name, const QString& text, const Keys& keys,
                       const std::function<void(TraceTab&)>& run);
    /// `refresh()` keeps the action's check mark equal to `isOn`.
    void checkWhen(QAction* action, const std::function<bool()>& isOn);
    void enableWhen(QAction* action, const std::function<bool()>& isPossible);
    void addDisplayToggle(QMenu* menu, const char* name, const QString& text,
                          bool DisplayOptions::*option);

    /// Returns a test that holds while the current tab has a state of which `test` is true.
    [[nodiscard]] std::function<bool()> stateIs(std::function<bool(const ViewState&)> test) const;
    /// Null unless the current tab is a timeline that has something to show.
    [[nodiscard]] TraceTab* loadedTab() const;
    void applyDisplayPreferences();

    void makeFileMenu(QMenu* menu);
    void addPanelExports(QMenu* menu);
    void makeViewMenu(QMenu* menu);
    void makeLanesMenu(QMenu* menu);
    void makeColoursMenu(QMenu* menu);
    void makeGoMenu(QMenu* menu);
    void makeHelpMenu(QMenu* menu);

    [[nodiscard]] QStringList askForTraces(QWidget* asker, const QString& caption) const;
    void listRecentFiles(QMenu* menu);
    void saveView(TraceTab& tab);
    void editReading(TraceTab& tab);
    void showKeys();

    QMainWindow& m_window;
    Workspace& m_workspace;
    SearchBar& m_search;
    Preferences& m_preferences;
    std::map<QAction*, std::function<bool()>> m_enabledWhen;
    std::map<QAction*, std::function<bool()>> m_checkedWhen;
    std::vector<QMetaObject::Connection> m_watching;
    BackgroundTask m_copying;
};

} // namespace stallview
