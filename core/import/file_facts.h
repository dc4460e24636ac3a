#pragma once

#include "core/io/argument_store.h"
#include "core/model/trace.h"

#include <map>
#include <unordered_map>

namespace stallview {

struct Naming {
    std::string name;
    std::string labels;
    std::int64_t sortIndex = 0;
    std::optional<LaneRole> role; ///< of a thread, where the file itself says
    std::string owner; ///< of a device's stream: the pid of the one process that drives it
};

/// A profiler's sample that a file lists apart from its events.
struct Sample {
    Nanos time = 0;
    std::optional<std::string> pid; ///< without one, it goes to the first thread with its tid
    std::string tid;
    std::string name;
    std::string arguments; ///< as stored
};

/// What an event file says of itself. It may say so at any point, so a format keeps this up to date
/// as it decodes, and hands it to the EventSink whenever it wants a Trace.
struct FileFacts {
    std::unordered_map<std::string, Naming> processes;             ///< by pid
    std::map<std::pair<std::string, std::string>, Naming> threads; ///< by pid and tid
    std::string node;                                              ///< see Source::node
    Nanos timeBase = 0;                                            ///< added to every time
    std::vector<std::pair<std::string, Value>> meta;
    std::vector<Sample> samples;
    /// Its processes are SageMaker Debugger's phases, which merge by name with other files'.
    bool hasPhases = false;
    /// The file records no flows, so the sink draws one from each launch to its work.
    bool hasFlowForEachLaunch = false;
    /// Set for a file that Stallview converted. Its recorded waits stand, and no rule adds any.
    std::optional<StallRule> recordedRule;
    /// Turns the stored arguments into what users see. Without it they are shown as stored.
    std::function<std::shared_ptr<const ArgumentSource>(ArgumentStore)> presentArguments;

    [[nodiscard]] const Naming& process(const std::string& pid) const {
        return namingIn(processes, pid);
    }
    [[nodiscard]] const Naming& thread(const std::string& pid, const std::string& tid) const {
        return namingIn(threads, std::pair(pid, tid));
    }
    [[nodiscard]] std::string phase(const std::string& pid) const {
        return process(pid).name.empty() ? "Unknown" : process(pid).name;
    }

private:
    template <class Map, class Key>
    static const Naming& namingIn(const Map& namings, const Key& key) {
        static const Naming kUnnamed;
        const auto found = namings.find(key);
        return found != namings.end() ? found->second : kUnnamed;
    }
};

} // namespace stallview
