#include "app/window/window_actions.h"

#include "app/window/banner.h"
#include "app/window/workspace.h"

#include <QMainWindow>
#include <QMenuBar>

namespace stallview {

WindowActions::WindowActions(QMainWindow& window, Workspace& workspace, SearchBar& search,
                             Preferences& preferences)
    : QObject(&window), m_window(window), m_workspace(workspace), m_search(search),
      m_preferences(preferences) {
    QMenuBar& bar = *window.menuBar();
    makeFileMenu(bar.addMenu(tr("&File")));
    makeViewMenu(bar.addMenu(tr("&View")));
    makeGoMenu(bar.addMenu(tr("&Go")));
    makeHelpMenu(bar.addMenu(tr("&Help")));
    connect(&m_copying, &BackgroundTask::failed, this, [this](const QString& message) {
        m_workspace.banner().announce(Banner::Tone::Error, message);
    });
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &WindowActions::refresh);
}

QAction* WindowActions::named(const char* name) const {
    return findChild<QAction*>(name);
}

void WindowActions::refresh() {
    const auto refreshAll = [this] {
        for (const auto& [action, isPossible] : m_enabledWhen)
            action->setEnabled(isPossible());
        for (const auto& [action, isOn] : m_checkedWhen)
            action->setChecked(isOn());
    };
    for (const QMetaObject::Connection& connection : m_watching)
        disconnect(connection);
    m_watching.clear();
    if (const ViewState* state = m_workspace.currentState()) {
        for (const auto signal :
             {&ViewState::rangeChanged, &ViewState::displayChanged, &ViewState::arrangementChanged})
            m_watching.push_back(connect(state, signal, this, refreshAll));
    }
    refreshAll();
}

QAction* WindowActions::add(QMenu* menu, const char* name, const QString& text, const Keys& keys,
                            const std::function<void()>& run) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    action->setShortcuts(keys);
    action->setIconVisibleInMenu(false);
    if (!keys.isEmpty())
        action->setToolTip(QString("%1 (%2)").arg(action->toolTip(),
                                                  keys.front().toString(QKeySequence::NativeText)));
    connect(action, &QAction::triggered, this, run);
    menu->addAction(action);
    return action;
}

QAction* WindowActions::addForState(QMenu* menu, const char* name, const QString& text,
                                    const Keys& keys, const std::function<void(ViewState&)>& run) {
    QAction* action = add(menu, name, text, keys, [this, run] {
        if (ViewState* state = m_workspace.currentState())
            run(*state);
    });
    enableWhen(action, [this] { return m_workspace.currentState() != nullptr; });
    return action;
}

QAction* WindowActions::addForTab(QMenu* menu, const char* name, const QString& text,
                                  const Keys& keys, const std::function<void(TraceTab&)>& run) {
    QAction* action = add(menu, name, text, keys, [this, run] {
        if (TraceTab* tab = loadedTab())
            run(*tab);
    });
    enableWhen(action, [this] { return loadedTab() != nullptr; });
    return action;
}

TraceTab* WindowActions::loadedTab() const {
    return m_workspace.currentState() != nullptr ? m_workspace.currentTrace() : nullptr;
}

std::function<bool()> WindowActions::stateIs(std::function<bool(const ViewState&)> test) const {
    return [this, holds = std::move(test)] {
        const ViewState* state = m_workspace.currentState();
        return state != nullptr && holds(*state);
    };
}

void WindowActions::checkWhen(QAction* action, const std::function<bool()>& isOn) {
    action->setCheckable(true);
    m_checkedWhen[action] = isOn;
    connect(action, &QAction::triggered, this, &WindowActions::refresh);
}

void WindowActions::enableWhen(QAction* action, const std::function<bool()>& isPossible) {
    m_enabledWhen[action] = isPossible;
}

} // namespace stallview
