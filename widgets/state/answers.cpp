#include "widgets/state/answers.h"

#include "core/formats/answers.h"

namespace stallview {

std::shared_ptr<const Answers> Answers::of(const TracePtr& trace, const Job& job) {
    auto answers = std::make_shared<Answers>();
    answers->trace = trace;
    answers->spans.resize(trace->sources.size());
    for (const Run& run : runsOf(trace)) {
        const Budget& budget =
            answers->runs.emplace_back(diagnoseRun(run, TimeRange::all(), job)).budget;
        const Nanos span = budget.span > 0 ? budget.span : run.trace->extent().length();
        std::uint64_t waiting = 0;
        for (const LaneId id : run.lanes) {
            const Lane& lane = trace->lanes[id];
            answers->spans[lane.source] = span;
            const bool counts = lane.kind == LaneKind::Concurrent || budget.resources == 0;
            waiting += counts && !lane.waits.empty() ? 1 : 0;
        }
        answers->stallableTime +=
            static_cast<double>(span) * static_cast<double>(std::max(budget.resources, waiting));
    }
    std::ranges::stable_sort(answers->runs, std::greater(),
                             [](const Diagnosis& run) { return run.budget.lost(); });
    return answers;
}

} // namespace stallview
