#pragma once

#include "core/formats/cmssw/step.h"

#include <array>

namespace stallview::cmssw {

/// The shape of a StallMonitor record. A table, since a switch on the letter predicts badly.
struct MonitorShape {
    std::uint8_t fields = 0;     ///< 0: no such letter
    std::uint8_t phaseField = 0; ///< 0: an event
    Action action = Action::Call;
    std::uint8_t flags = 0;
};

inline constexpr std::array<MonitorShape, 256> kMonitorShapes = [] {
    std::array<MonitorShape, 256> shapes{};
    const auto pair = [&](std::size_t letter, MonitorShape shape) {
        shapes[letter] = shape;
        shape.flags |= Step::Finish;
        shapes[letter | 0x20] = shape;
    };
    pair('S', {2, 0, Action::Source});
    pair('E', {5, 0, Action::Span});
    pair('F', {5, 3, Action::Span});
    pair('A', {3, 0, Action::Acquire});
    pair('R', {3, 0, Action::Read});
    pair('M', {4, 2, Action::Call});
    pair('N', {4, 2, Action::Call, Step::EsModule});
    shapes['p'] = {3, 0, Action::Ready};
    shapes['q'] = {4, 2, Action::Ready, Step::EsModule};
    return shapes;
}();

} // namespace stallview::cmssw
