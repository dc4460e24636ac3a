#include "app/window/lower_dock.h"
#include "app/window/window_actions.h"
#include "app/window/workspace.h"
#include "widgets/common/icons.h"
#include "widgets/inspect/details_pane.h"
#include "widgets/inspect/search_bar.h"
#include "widgets/inspect/verdict_pane.h"
#include "widgets/state/findings.h"
#include "widgets/state/navigation.h"
#include "widgets/timeline/axis_bar.h"
#include "widgets/timeline/lane_area.h"
#include "widgets/timeline/timeline_view.h"

#include <QMenu>

namespace stallview {

void WindowActions::makeGoMenu(QMenu* menu) {
    QAction* back =
        addForState(menu, "back", tr("&Back"), {QKeySequence("Alt+Left")}, &ViewState::goBack);
    back->setIcon(themedIcon(Icon::Back));
    enableWhen(back, stateIs(&ViewState::canGoBack));
    QAction* forward = addForState(menu, "forward", tr("&Forward"), {QKeySequence("Alt+Right")},
                                   &ViewState::goForward);
    forward->setIcon(themedIcon(Icon::Forward));
    enableWhen(forward, stateIs(&ViewState::canGoForward));

    const auto addStep = [&](const char* name, const QString& text, const char* key,
                             void (*step)(ViewState&, bool), bool onward) {
        addForState(menu, name, text, {QKeySequence(key)},
                    [step, onward](ViewState& state) { step(state, onward); });
    };
    menu->addSeparator();
    addForState(menu, "worstStall", tr("&Worst stall of the top finding"), {Qt::Key_X},
                goToTopStall);
    QMenu* findings = menu->addMenu(tr("F&inding"));
    for (int number = 1; number <= 9; ++number) {
        addForTab(findings, qPrintable(QString("finding%1").arg(number)),
                  tr("Finding &%1").arg(number), {QKeySequence(Qt::Key_0 + number)},
                  [number](TraceTab& tab) { tab.dock().verdict().openFinding(number - 1); });
    }
    addStep("nextStall", tr("&Next stall"), "N", stepStall, true);
    addStep("previousStall", tr("&Previous stall"), "Shift+N", stepStall, false);
    menu->addSeparator();
    addStep("nextSlice", tr("Next slice"), ".", stepSlice, true);
    addStep("previousSlice", tr("Previous slice"), ",", stepSlice, false);
    addForState(menu, "parent", tr("P&arent"), {Qt::Key_U}, goToParent);
    addForState(menu, "child", tr("First c&hild"), {Qt::Key_I}, goToChild);
    addStep("flowTarget", tr("Along a flow"), "]", followFlow, true);
    addStep("flowSource", tr("Back along a flow"), "[", followFlow, false);
    addForTab(menu, "criticalPath", tr("Show or hide the &critical path"), {Qt::Key_C},
              [](TraceTab& tab) { tab.dock().details().toggleCriticalPath(); });
    menu->addSeparator();
    addForState(menu, "search", tr("&Search"), {QKeySequence::Find, Qt::Key_Slash},
                [this](ViewState&) { m_search.beginTyping(); });
    addStep("nextHit", tr("Next hit"), "F3", stepHit, true);
    addStep("previousHit", tr("Previous hit"), "Shift+F3", stepHit, false);
    menu->addSeparator();
    addForTab(menu, "mark", tr("Add &marker…"), {Qt::Key_M},
              [](TraceTab& tab) { tab.timeline().axis().addMarker(); });
    addForState(menu, "nextMarker", tr("Next marker"), {QKeySequence("Shift+M")}, goToNextMarker);
    addForState(menu, "removeMarker", tr("Remove the selected marker"), {Qt::Key_Delete},
                [](ViewState& state) {
                    std::vector<Marker> markers = state.markers();
                    std::erase_if(markers, [&](const Marker& marker) {
                        return marker.range == rangeOf(state.trace(), state.selection());
                    });
                    state.setMarkers(std::move(markers));
                });
    addForState(menu, "clear", tr("C&lear the selection, then the search\tEsc"), {},
                [](ViewState& state) {
                    if (!state.highlight() && !state.topic() && isNothing(state.selection()))
                        state.setSearch({});
                    clearSelection(state);
                });

    connect(&m_workspace, &Workspace::tabLoaded, this, [this](TraceTab* tab) {
        tab->timeline().lanes().addActions({named("zoomToSelection"), named("mark")});
    });
}

} // namespace stallview
