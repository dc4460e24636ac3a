#include "core/compare/counterpart.h"

#include "core/analysis/canonical_name.h"
#include "core/base/sorting.h"

#include <algorithm>
#include <tuple>

namespace stallview {
namespace {

struct Occurrence {
    Nanos start = 0;
    SliceRef ref;

    friend bool operator<(const Occurrence& a, const Occurrence& b) {
        return std::tie(a.start, a.ref.lane, a.ref.row, a.ref.index) <
               std::tie(b.start, b.ref.lane, b.ref.row, b.ref.index);
    }
};

/// Returns the slices of a canonical name on the lanes with `lanePath`, or on all if that is empty.
std::vector<Occurrence> occurrencesOf(const Trace& trace, std::string_view name,
                                      const std::string& lanePath, const Job& job) {
    std::vector<Occurrence> found;
    std::vector<bool> isWanted(trace.labels.size());
    Checkpoints checkpoints(job);
    for (LabelId label = 0; label < trace.labels.size(); ++label) {
        checkpoints.step();
        isWanted[label] = canonicalName(trace.name(label)) == name;
    }
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (!lanePath.empty() && trace.lanePath(lane) != lanePath)
            continue;
        for (std::uint32_t row = 0; row < trace.lanes[lane].rows.size(); ++row) {
            trace.lanes[lane].rows[row].forEach([&](const Slice& slice, std::size_t index) {
                checkpoints.step();
                if (isWanted[slice.label])
                    found.push_back({slice.start, {lane, row, static_cast<std::uint32_t>(index)}});
            });
        }
    }
    return found;
}

} // namespace

std::optional<SliceRef> counterpartOf(const Trace& from, SliceRef ref, const Trace& to,
                                      const Job& job) {
    const Slice slice = from.slice(ref);
    const std::string name = canonicalName(from.name(slice.label));
    // A thread repeats its own work from run to run, but any stream may get any event.
    std::string lanePath =
        from.lanes[ref.lane].kind == LaneKind::Concurrent ? "" : from.lanePath(ref.lane);
    std::vector<Occurrence> theirs = occurrencesOf(to, name, lanePath, job);
    if (theirs.empty() && !lanePath.empty()) {
        lanePath.clear();
        theirs = occurrencesOf(to, name, lanePath, job);
    }
    if (theirs.empty())
        return {};
    const std::vector<Occurrence> ours = occurrencesOf(from, name, lanePath, job);
    const auto earlier = std::count_if(ours.begin(), ours.end(), [&](const Occurrence& one) {
        return one < Occurrence{slice.start, ref};
    });
    const auto match = theirs.begin() + std::min(earlier, std::ssize(theirs) - 1);
    std::nth_element(theirs.begin(), match, theirs.end());
    return match->ref;
}

} // namespace stallview
