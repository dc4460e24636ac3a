#include "core/load/derived_copies.h"

#include "core/base/sorting.h"

#include <algorithm>
#include <map>

namespace stallview {
namespace {

/// A slice's start without the user's clock offset, and its duration.
using SliceTimes = std::pair<Nanos, Nanos>;

/// Visits about `mostInARow` of each row's finished slices, evenly spread and back from the last.
template <typename Visit>
void forEachTimes(const Trace& trace, std::size_t mostInARow, const Job& job, const Visit& visit) {
    Checkpoints checkpoints(job);
    for (const Lane& lane : trace.lanes) {
        const Nanos offset = trace.sources[lane.source].clockOffset;
        for (const Row& row : lane.rows) {
            const std::size_t stride = row.size() / mostInARow + 1;
            for (std::size_t back = 0; back < row.size(); back += stride) {
                checkpoints.step();
                const std::size_t i = row.size() - 1 - back;
                if (!trace.isUnfinished(row.label(i)))
                    visit(SliceTimes{saturatingAdd(row.start(i), -offset), row.duration(i)});
            }
        }
    }
}

} // namespace

bool isDerived(const FileTrace& trace) {
    const auto namesStallview = [](const auto& fact) {
        const auto* text = std::get_if<std::string>(&fact.second);
        return fact.first == "otherData.converter" && text != nullptr &&
               text->starts_with("Stallview ");
    };
    return trace.isExport || std::ranges::any_of(trace.sources, [&](const Source& source) {
               return std::ranges::any_of(source.meta, namesStallview);
           });
}

std::vector<const FileTrace*> originalsOf(const std::vector<FileTrace>& traces, const Job& job) {
    constexpr std::size_t kSamplesInARow = 64;
    std::vector<const FileTrace*> originals(traces.size());
    if (std::all_of(traces.begin(), traces.end(), isDerived))
        return originals;
    std::map<SliceTimes, const FileTrace*> holders;
    for (const FileTrace& trace : traces) {
        if (isDerived(trace))
            forEachTimes(trace, kSamplesInARow, job, [&](SliceTimes times) { holders[times]; });
    }
    if (holders.empty())
        return originals;

    std::uint64_t originalSlices = 0;
    for (const FileTrace& trace : traces) {
        if (isDerived(trace))
            continue;
        originalSlices += trace.totals.slices;
        forEachTimes(trace, SIZE_MAX, job, [&](SliceTimes times) {
            if (const auto found = holders.find(times); found != holders.end())
                found->second = &trace;
        });
    }
    for (std::size_t i = 0; i < traces.size(); ++i) {
        if (!isDerived(traces[i]) || traces[i].totals.slices > originalSlices)
            continue;
        bool allHeld = true;
        forEachTimes(traces[i], kSamplesInARow, job, [&](SliceTimes times) {
            const FileTrace* holder = holders.at(times);
            allHeld = allHeld && holder != nullptr;
            originals[i] = allHeld ? holder : nullptr;
        });
    }
    return originals;
}

} // namespace stallview
