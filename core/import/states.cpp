#include "core/import/states.h"

namespace stallview {

std::vector<State> eventStates() {
    return {
        {"GPU compute", Hue::Green, StateRole::Work},
        {"GPU communication", Hue::Pink, StateRole::Work},
        {"GPU transfer", Hue::Orange, StateRole::Work},
        {"Running", Hue::SkyBlue, StateRole::Work},
        {"Runtime call", Hue::Blue, StateRole::Work},
        {"Loading data", Hue::Yellow, StateRole::Input},
        {"Waiting", Hue::Slate, StateRole::Waiting},
        {"Annotation", Hue::Grey, StateRole::Span},
        {"Async", Hue::Teal, StateRole::Span},
    };
}

} // namespace stallview
