#include "core/formats/cmssw/stalls/stall_sentence.h"

#include "core/base/totals_by.h"
#include "core/base/units.h"

#include <fmt/format.h>

namespace stallview::cmssw {
namespace {

constexpr std::size_t kMaxBlamedSlices = 32;
constexpr std::size_t kMaxListedNames = 3;

/// The keys of `blames`, by falling total of their time.
template <class KeyOf>
auto rankedBy(const std::vector<Blame>& blames, const KeyOf& keyOf) {
    TotalsBy<decltype(keyOf(blames.front()))> totals;
    for (const Blame& blame : blames)
        totals.add(keyOf(blame), blame.activity.range.length());
    return totals.ranked();
}

/// "a", "a and b", "a, b, c and 2 more"
template <class NameOf>
std::string listOf(const std::vector<Blame>& blames, const NameOf& nameOf) {
    const auto ranked = rankedBy(blames, nameOf);
    std::string text;
    for (std::size_t i = 0; i < std::min(ranked.size(), kMaxListedNames); ++i)
        text.append(i == 0 ? "" : i + 1 == ranked.size() ? " and " : ", ").append(ranked[i].key);
    if (ranked.size() > kMaxListedNames)
        text += fmt::format(" and {} more", ranked.size() - kMaxListedNames);
    return text;
}

std::string clauseFor(const Trace& trace, const Stall& stall, WaitKind kind,
                      std::vector<Blame> blames) {
    std::erase_if(blames, [&](const Blame& blame) { return blame.kind != kind; });
    const std::string names =
        listOf(blames, [&](const Blame& blame) { return trace.strings[blame.activity.name]; });
    const std::string lanes = listOf(blames, [&](const Blame& blame) {
        return std::string_view(trace.lanes[blame.activity.slice.lane].name);
    });
    switch (kind) {
    case WaitKind::Serialised:
        if (names != trace.name(stall.label))
            return fmt::format("{} ran on {}; the calls never overlap in this log, which suggests "
                               "that they share a resource",
                               names, lanes);
        return fmt::format("the same module was running on {}; it never runs twice at once in "
                           "this log, which suggests that it is serialised",
                           lanes);
    case WaitKind::Source:
        return fmt::format("the source, which serves one stream at a time, was busy for {}", lanes);
    case WaitKind::Boundary:
        return fmt::format("a run or lumi boundary was under way: {} in {}", names,
                           listOf(blames, [&](const Blame& blame) {
                               return trace.category(trace.slice(blame.activity.slice).label);
                           }));
    case WaitKind::Threads: {
        const ThreadCount threads = threadsOf(trace.sources[trace.lanes[stall.lane].source]);
        return fmt::format("every thread was taken ({}{}), for longest by {}", threads.count,
                           threads.estimated ? ", going by the most calls at once" : "", names);
    }
    case WaitKind::EventSetup:
        return fmt::format("the EventSetup was running {}", names);
    default:
        return fmt::format("the external work of {} was outstanding on {}", names, lanes);
    }
}

} // namespace

void describeStall(const Trace& trace, const Stall& stall, const std::vector<Blame>& blames,
                   Explanation& explanation) {
    const auto portion = [&](Nanos time) {
        return fmt::format("{} ({})", formatDuration(time),
                           formatShare(static_cast<double>(time) / stall.duration));
    };
    std::string& text = explanation.sentence;
    text = fmt::format("{} waited {} on {}.", trace.name(stall.label),
                       formatDuration(stall.duration), trace.lanes[stall.lane].name);
    if (trace.isUnfinished(stall.label))
        text += " It had still not started where the log ends.";
    if (blames.empty()) {
        text += " Nothing that the log shows at that time explains it.";
        return;
    }
    Nanos unexplained = stall.duration;
    for (const auto& kind : rankedBy(blames, [](const Blame& b) { return b.kind; })) {
        text += fmt::format(" For {}, {}.", portion(kind.total),
                            clauseFor(trace, stall, kind.key, blames));
        unexplained -= kind.total;
    }
    if (unexplained > stall.duration / 100)
        text += fmt::format(" The other {} is unexplained.", portion(unexplained));
    text += " The log shows that this coincided with the wait, not that it caused it.";

    const auto slices = rankedBy(blames, [](const Blame& blame) {
        const SliceRef slice = blame.activity.slice;
        return std::array{slice.lane, slice.row, slice.index};
    });
    for (std::size_t i = 0; i < std::min(slices.size(), kMaxBlamedSlices); ++i)
        explanation.blamed.push_back({slices[i].key[0], slices[i].key[1], slices[i].key[2]});
}

} // namespace stallview::cmssw
