#include "app/window/appearance.h"
#include "app/window/lower_dock.h"
#include "app/window/window_actions.h"
#include "app/window/workspace.h"
#include "widgets/common/icons.h"
#include "widgets/inspect/verdict_pane.h"
#include "widgets/state/navigation.h"
#include "widgets/timeline/axis_bar.h"
#include "widgets/timeline/timeline_view.h"

#include <QLineEdit>
#include <QMenu>

namespace stallview {

void WindowActions::addDisplayToggle(QMenu* menu, const char* name, const QString& text,
                                     bool DisplayOptions::*option) {
    QAction* action = addForState(menu, name, text, {}, [option](ViewState& state) {
        state.setDisplayOption(option, !(state.display().*option));
    });
    checkWhen(action,
              stateIs([option](const ViewState& state) { return state.display().*option; }));
}

void WindowActions::makeViewMenu(QMenu* menu) {
    addForState(menu, "zoomIn", tr("Zoom &in"), {Qt::Key_Plus, Qt::Key_Equal},
                [](ViewState& state) { zoomBy(state, 0.5); })
        ->setIcon(themedIcon(Icon::ZoomIn));
    addForState(menu, "zoomOut", tr("Zoom &out"), {Qt::Key_Minus}, [](ViewState& state) {
        zoomBy(state, 2);
    })->setIcon(themedIcon(Icon::ZoomOut));
    addForState(menu, "wholeRun", tr("&Whole run"), {Qt::Key_0, Qt::Key_Home},
                [](ViewState& state) { state.setRange(TimeRange::all()); })
        ->setIcon(themedIcon(Icon::Fit));
    addForState(menu, "zoomToSelection", tr("&Zoom to selection"), {Qt::Key_F}, zoomToSelection);
    menu->addSeparator();
    makeLanesMenu(menu->addMenu(tr("&Lanes")));
    makeColoursMenu(menu->addMenu(tr("&Colours")));
    addDisplayToggle(menu, "showLanes", tr("Show l&anes"), &DisplayOptions::showLanes);
    addDisplayToggle(menu, "showStack", tr("Show stac&k plot"), &DisplayOptions::showStack);
    addDisplayToggle(menu, "showExternal", tr("Count e&xternal work"),
                     &DisplayOptions::showOffloaded);
    addDisplayToggle(menu, "wallClock", tr("Wall-clock &time"), &DisplayOptions::wallClock);
    enableWhen(named("wallClock"), stateIs([](const ViewState& state) {
                   return state.trace().sources.front().wallClock;
               }));
    checkWhen(add(menu, "wheelZooms", tr("W&heel zooms without Ctrl"), {},
                  [this] {
                      m_preferences.wheelZooms = !m_preferences.wheelZooms;
                      applyDisplayPreferences();
                  }),
              [this] { return m_preferences.wheelZooms; });
    menu->addSeparator();

    addForTab(menu, "largeTables", tr("&Enlarge or shrink the tables"), {Qt::Key_T},
              &TraceTab::toggleLargeTables);
    addForTab(menu, "timelinePane", tr("Timeline"), {QKeySequence("Ctrl+0")},
              [](TraceTab& tab) { tab.timeline().setFocus(); });
    addForTab(menu, "verdictPane", tr("&Verdict"), {Qt::Key_V}, [](TraceTab& tab) {
        clearSelection(tab.state());
        tab.dock().showPage(LowerDock::Stalls);
        tab.dock().verdict().setFocus();
    });
    addForTab(menu, "filePane", tr("&File details"), {}, [](TraceTab& tab) {
        clearSelection(tab.state());
        tab.state().setTopic(Topic{.isFile = true});
    });
    for (std::size_t page = 0; page < kDockPages.size(); ++page) {
        addForTab(menu, kDockPages[page].action, tr(kDockPages[page].title),
                  {QKeySequence(QString("Ctrl+%1").arg(page + 1))}, [page](TraceTab& tab) {
                      tab.dock().showPage(static_cast<LowerDock::Page>(page));
                  });
    }
}

void WindowActions::makeLanesMenu(QMenu* menu) {
    const auto addChange = [&](const char* name, const QString& text, const Keys& keys,
                               const std::function<void(Arrangement&)>& change) {
        return addForState(menu, name, text, keys,
                           [change](ViewState& state) { state.rearrange(change); });
    };
    const auto addToggle = [&](const char* name, const QString& text, Qt::Key key,
                               bool Arrangement::*choice) {
        checkWhen(
            addChange(name, text, {key},
                      [choice](Arrangement& chosen) { chosen.*choice = !(chosen.*choice); }),
            stateIs([choice](const ViewState& state) { return state.arrangement().*choice; }));
    };
    addForTab(menu, "findLane", tr("&Filter"), {QKeySequence("Ctrl+P")}, [](TraceTab& tab) {
        tab.timeline().axis().laneFilter().setFocus();
        tab.timeline().axis().laneFilter().selectAll();
    });
    addToggle("fitLanes", tr("Fit &all lanes"), Qt::Key_L, &Arrangement::fitAll);
    addToggle("foldFrames", tr("Fo&ld frames that span the view"), Qt::Key_O,
              &Arrangement::foldFrames);
    for (const bool open : {true, false}) {
        addChange(open ? "expandLanes" : "collapseLanes",
                  open ? tr("Show &every row") : tr("Show each lane as one &band"),
                  {QKeySequence(open ? "E" : "Shift+E")}, [open](Arrangement& chosen) {
                      chosen.laneExpanded.clear();
                      chosen.allLanesExpanded = open;
                  });
        addChange(open ? "expandGroups" : "collapseGroups",
                  open ? tr("&Open all groups") : tr("&Close all groups"),
                  {QKeySequence(open ? "G" : "Shift+G")}, [open](Arrangement& chosen) {
                      chosen.groupExpanded.clear();
                      chosen.allGroupsExpanded = open;
                  });
    }
    menu->addSeparator();
    const std::array<std::pair<const char*, QString>, 4> orders{
        {{"orderByFile", tr("In the file's order")},
         {"orderByName", tr("By &name")},
         {"orderByStalled", tr("Most &stalled first")},
         {"orderByBusy", tr("B&usiest first")}}};
    for (std::size_t number = 0; number < orders.size(); ++number) {
        const auto order = static_cast<LaneOrder>(number);
        checkWhen(addChange(orders[number].first, orders[number].second, {},
                            [order](Arrangement& chosen) {
                                chosen.order = order;
                                chosen.moved.clear();
                            }),
                  stateIs([order](const ViewState& state) {
                      return state.arrangement().order == order;
                  }));
    }
    menu->addSeparator();
    addChange("showHidden", tr("Show &hidden lanes"), {QKeySequence("Shift+H")},
              [](Arrangement& chosen) { chosen.hidden.clear(); });
    addForState(menu, "resetLanes", tr("&Reset"), {}, [](ViewState& state) {
        state.setResults({});
        state.setArrangement({});
    });
}

void WindowActions::applyDisplayPreferences() {
    for (ViewState* state : m_workspace.allStates())
        m_preferences.applyTo(*state);
}

void WindowActions::makeColoursMenu(QMenu* menu) {
    for (const ColourMode mode : {ColourMode::ByState, ColourMode::ByName}) {
        const bool byName = mode == ColourMode::ByName;
        checkWhen(add(menu, byName ? "colourByName" : "colourByState",
                      byName ? tr("By &name") : tr("By &state"), {},
                      [this, mode] {
                          m_preferences.colourMode = mode;
                          applyDisplayPreferences();
                      }),
                  [this, mode] {
                      return (m_workspace.currentState() != nullptr
                                  ? m_workspace.currentState()->display().colourMode
                                  : m_preferences.colourMode) == mode;
                  });
    }
    const auto addThemeChoice = [&](const char* name, const QString& text,
                                    auto Preferences::*setting, auto value) {
        checkWhen(add(menu, name, text, {},
                      [this, setting, value] {
                          m_preferences.*setting = value;
                          applyTheme(m_preferences.theme, m_preferences.palette);
                      }),
                  [this, setting, value] { return m_preferences.*setting == value; });
    };
    menu->addSeparator();
    addThemeChoice("safePalette", tr("Colour-&blind safe palette"), &Preferences::palette,
                   Palette::ColourBlindSafe);
    addThemeChoice("grapherPalette", tr("edmStreamStall&Grapher's palette"), &Preferences::palette,
                   Palette::Grapher);
    menu->addSeparator();
    addThemeChoice("systemTheme", tr("As the d&esktop"), &Preferences::theme, ThemeChoice::System);
    addThemeChoice("lightTheme", tr("&Light"), &Preferences::theme, ThemeChoice::Light);
    addThemeChoice("darkTheme", tr("&Dark"), &Preferences::theme, ThemeChoice::Dark);
}

} // namespace stallview
