#include "widgets/state/answers.h"

#include "core/base/stable_sort.h"
#include "core/formats/answers.h"

namespace stallview {

std::shared_ptr<const Answers> Answers::of(const TracePtr& trace, const Job& job) {
    auto answers = std::make_shared<Answers>();
    answers->trace = trace;
    answers->sources.resize(trace->sources.size());
    for (const Run& run : runsOf(trace)) {
        const Budget& budget =
            answers->runs.emplace_back(diagnoseRun(run, TimeRange::all(), job)).budget;
        const Nanos span = budget.span > 0 ? budget.span : run.trace->extent().length();
        for (const LaneId lane : run.lanes)
            answers->sources[trace->lanes[lane].source] = {answers->runs.size(), span};
    }
    stableSort(answers->runs, std::greater(),
               [](const Diagnosis& run) { return run.budget.lost(); });
    return answers;
}

Answers::RunOfSource runOfLane(const Answers* answers, const Trace& trace, LaneId lane) noexcept {
    Answers::RunOfSource run{0, trace.extent().length()};
    if (answers != nullptr && answers->sources.size() == trace.sources.size()) {
        run = answers->sources[trace.lanes[lane].source];
        run.span = saturatingAdd(run.span, trace.extent().end - answers->trace->extent().end);
    }
    run.span = std::max<Nanos>(1, run.span);
    return run;
}

} // namespace stallview
