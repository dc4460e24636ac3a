#include "core/formats/cmssw/vocabulary.h"

namespace stallview::cmssw {
namespace {

constexpr std::array<std::string_view, static_cast<std::size_t>(Phase::Ignored)> kPhaseNames = {
    "event",
    "clear event",
    "begin stream",
    "end stream",
    "stream begin run",
    "stream begin lumi",
    "stream end lumi",
    "stream end run",
    "global begin run",
    "global begin lumi",
    "global end lumi",
    "global end run",
    "write lumi",
    "write run",
    "EventSetup",
    "EventSetup sync",
    "next transition",
    "open file",
    "process block",
    "start-up",
    "construction",
    "begin job",
    "end job",
    "destruction"};

constexpr std::string_view kThreadsKey = "threads";
constexpr std::string_view kThreadsFromKey = "threads_from";
constexpr std::string_view kFromLog = "log";

bool isTracerText(const Source& source) {
    return std::any_of(source.meta.begin(), source.meta.end(), [](const auto& entry) {
        const auto* text = std::get_if<std::string>(&entry.second);
        return entry.first == "log" && text != nullptr && *text == "Tracer";
    });
}

} // namespace

std::vector<State> traceStates() {
    return {{"modules running event", Hue::Green, StateRole::Work},
            {"modules running other", Hue::SkyBlue, StateRole::Work},
            {"multiple modules running", Hue::Blue, StateRole::Several},
            {"stalled module running", Hue::Crimson, StateRole::StalledWork},
            {"read from input", Hue::Orange, StateRole::Input},
            {"external work", Hue::Pink, StateRole::Offloaded},
            {"event", Hue::Grey, StateRole::Span},
            {"transition", Hue::Grey, StateRole::Span}};
}

std::string_view phaseName(Phase phase) noexcept {
    return phase < Phase::Ignored ? kPhaseNames[static_cast<std::size_t>(phase)] : "";
}

Phase phaseNamed(std::string_view name) noexcept {
    const auto* found = std::find(kPhaseNames.begin(), kPhaseNames.end(), name);
    return found == kPhaseNames.end() ? Phase::Unknown
                                      : static_cast<Phase>(found - kPhaseNames.begin());
}

std::int64_t streamCount(const Trace& run) noexcept {
    return std::count_if(run.lanes.begin(), run.lanes.end(), isStream);
}

TimeRange wholeJob(const Trace& run) noexcept {
    // A job that was split from a timeline has no origin, and a clock of its own starts at 0.
    const bool hasOwnClock = !run.origin && !run.sources.empty() && !isTracerText(run.sources[0]);
    const Nanos zero = hasOwnClock ? run.sources[0].clockOffset : run.start();
    return run.totals.extent ? run.extent().united({zero, zero}) : TimeRange{zero, zero};
}

bool isCutShort(const Trace& run) noexcept {
    return run.totals.unfinished > 0 ||
           std::any_of(run.labels.begin(), run.labels.end(), [&](const Label& label) {
               return label.has(Label::Unfinished) &&
                      std::count(kWaitKindNames.begin(), kWaitKindNames.end(),
                                 run.strings[label.category]) > 0;
           });
}

bool holdsThread(const Trace& trace, LabelId label) noexcept {
    const StateRole role = trace.state(label).role;
    return (role == StateRole::Work || role == StateRole::Input) &&
           !trace.labels[label].has(Label::Estimated) &&
           trace.category(label) != kInnerReadCategory;
}

void recordThreads(Source& source, ThreadCount threads) {
    source.meta.emplace_back(kThreadsKey, threads.count);
    source.meta.emplace_back(kThreadsFromKey,
                             std::string(threads.estimated ? "most calls at once" : kFromLog));
}

ThreadCount threadsOf(const Source& source) {
    ThreadCount threads;
    for (const auto& [key, value] : source.meta) {
        if (const auto* number = std::get_if<std::int64_t>(&value); number && key == kThreadsKey)
            threads.count = *number;
        if (const auto* text = std::get_if<std::string>(&value); text && key == kThreadsFromKey)
            threads.estimated = *text != kFromLog;
    }
    return threads;
}

} // namespace stallview::cmssw
