#pragma once

#include "core/model/panel.h"
#include "core/model/trace.h"

namespace stallview::cmssw {

/// The finished calls of the modules with one label, or of the source.
struct ModuleTimes {
    StringId name = 0;
    // Of its main work: events, or for an EventSetup module and the source, all it does.
    std::int64_t count = 0;
    Nanos total = 0;
    Nanos p99 = 0;

    Nanos stalled = 0;
    Nanos acquire = 0;
    Nanos external = 0;
    Nanos transitions = 0; ///< runs, lumis, start-up and shut-down
};

/// Of the calls and stalls that start in the scope, largest total first.
[[nodiscard]] std::vector<ModuleTimes> timeByModule(const Trace& trace, const PanelScope& scope,
                                                    const Job& job);

} // namespace stallview::cmssw
