#include "core/import/stored_roles.h"

#include "core/import/classifier.h"

#include <set>

namespace stallview {
namespace {

bool holdsState(const Lane& lane, bool (*isWanted)(StateId)) {
    return std::any_of(lane.rows.begin(), lane.rows.end(), [isWanted](const Row& row) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (isWanted(row.state(i)))
                return true;
        }
        return false;
    });
}

} // namespace

void deriveRoles(Trace& trace) {
    if (trace.states != eventStates())
        return;
    Classifier classifier;
    for (Label& label : trace.labels) {
        if (label.state != state::Async)
            label.role =
                classifier.slice(trace.strings[label.name], trace.strings[label.category]).role;
    }
    std::set<SourceId> computing;
    for (const Lane& lane : trace.lanes) {
        if (holdsState(lane, [](StateId id) { return id == state::Compute; }))
            computing.insert(lane.source);
    }
    for (Lane& lane : trace.lanes) {
        if (lane.kind == LaneKind::Outline)
            lane.role = LaneRole::Summary;
        else if (computing.contains(lane.source) && !lane.isSeries())
            lane.role = holdsState(lane, isDeviceWork) ? LaneRole::Device : LaneRole::Host;
    }
}

} // namespace stallview
