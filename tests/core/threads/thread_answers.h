#pragma once

#include "tests/core/gpu/gpu_answers.h"

namespace stallview::test {

/// One of the real runs in recorded/, whose README says what was planted in each.
inline TracePtr recordedRun(const std::string& name) {
    return loadTrace({.paths = {sourcePath("tests/core/threads/recorded/" + name)}});
}

/// "kind:name" of the cause with the most stalled time.
inline std::string topCause(const TracePtr& trace, Nanos threshold = 1) {
    const CauseTotals totals =
        totalCauses(findStalls(*trace, threshold), explainerOf(trace, {}).get());
    return totals.causes.empty() ? "none" : totals.causes[0].kind + ":" + totals.causes[0].name;
}

inline std::string inCategory(const std::string& category, const std::string& name, int tid,
                              long time, long duration) {
    return complete(name, tid, time, duration, "'cat':'" + category + "'");
}

inline std::string threadName(int tid, const std::string& name) {
    return phased('M', "thread_name", tid, 0, "'args':{'name':'" + name + "'}");
}

} // namespace stallview::test
