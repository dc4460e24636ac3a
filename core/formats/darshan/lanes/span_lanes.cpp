#include "core/formats/darshan/lanes/slice_ids.h"
#include "core/formats/darshan/lanes/timeline.h"
#include "core/formats/darshan/records/io_figures.h"
#include "core/formats/darshan/records/transfers.h"

#include <algorithm>
#include <fmt/format.h>
#include <unordered_set>

namespace stallview::darshan {
namespace {

/// From the lowest layer up, which is also the order of their groups.
constexpr std::array kSpanModules{ModuleId::Posix, ModuleId::Dfs,         ModuleId::Daos,
                                  ModuleId::MpiIo, ModuleId::Stdio,       ModuleId::H5F,
                                  ModuleId::H5D,   ModuleId::PnetcdfFile, ModuleId::PnetcdfVar};

/// Picks the one layer whose time counts as a file's waits: the highest that moved its data.
class WaitingLayers {
public:
    explicit WaitingLayers(const Log& log) {
        const Module& mpi = log.module(ModuleId::MpiIo);
        const IoCounters io(mpi);
        for (const Record& record : mpi.records())
            if (io.bytesMoved(record) > 0)
                m_inMpi.insert(record.id);
        for (const Record& record : log.module(ModuleId::Dfs).records())
            m_inDfs.insert(record.id);
    }

    [[nodiscard]] bool counts(ModuleId module, std::uint64_t file) const {
        const bool inMpi = m_inMpi.count(file) > 0;
        switch (module) {
        case ModuleId::MpiIo:
            return inMpi;
        case ModuleId::Posix:
        case ModuleId::Dfs:
            return !inMpi;
        case ModuleId::Daos:
            return m_inDfs.count(file) == 0;
        default:
            return module == ModuleId::Stdio;
        }
    }

private:
    std::unordered_set<std::uint64_t> m_inMpi;
    std::unordered_set<std::uint64_t> m_inDfs;
};

using RecordSpans = std::array<std::optional<TimeRange>, kSpansPerRecord>;

RecordSpans spansOf(const Record& record, const std::array<CallSpan, 4>& calls) {
    RecordSpans spans;
    std::optional<TimeRange>& inUse = spans.front();
    for (std::size_t i = 0; i < calls.size(); ++i) {
        spans[i + 1] = calls[i].of(record);
        if (const auto known = calls[i].knownPartOf(record))
            inUse = inUse ? inUse->united(*known) : *known;
    }
    return spans;
}

/// The log has the length of a record's I/O time but not its place, so the wait starts where the
/// calls that took most of it start, as far as it then fits while the file was in use.
void addRecordWait(TraceBuilder& builder, LaneId lane, SliceId id, const std::string& file,
                   const Log& log, const IoCounters& io, const Record& record,
                   const RecordSpans& spans) {
    const Nanos duration = toNanos(slowestSeconds(log, io, record)).value_or(0);
    if (duration <= 0)
        return;
    const ByTimer usable = usableSeconds(log, io, record);
    const std::array seconds{usable[MetadataTimer], usable[ReadTimer], usable[WriteTimer]};
    const auto most = std::max_element(seconds.begin(), seconds.end()) - seconds.begin();
    const std::array kinds{kMetadataKind, nameOf(Direction::Read), nameOf(Direction::Write)};
    const std::array states{OpenSpan, ReadSpan, WriteSpan};
    const TimeRange inUse = *spans.front();
    const Nanos start = std::min(spans[most + 1].value_or(inUse).begin, inUse.end - duration);
    builder.addWait(lane, {std::max(start, inUse.begin), duration,
                           builder.label(file, kinds[most], states[most], Label::Estimated), id});
}

} // namespace

void addSpanLanes(const Log& log, TraceBuilder& builder, const Job& job) {
    static constexpr std::array kStates{InUseSpan, OpenSpan, ReadSpan, WriteSpan, CloseSpan};
    // A span may hold any number of calls, so its name must not read like one call.
    static constexpr std::array kTitles{"", "first to last open of ", "first to last read of ",
                                        "first to last write of ", "first to last close of "};
    const WaitingLayers waiting(log);
    bool stackPlotTaken = false;
    std::int64_t order = 0;
    for (const ModuleId id : kSpanModules) {
        const Module& module = log.module(id);
        const IoCounters io(module);
        const std::array calls{CallSpan(module, "OPEN"), CallSpan(module, "READ"),
                               CallSpan(module, "WRITE"), CallSpan(module, "CLOSE")};
        const GroupId group = builder.addGroup({fmt::format("{} spans", module.name()), order++});
        const std::string category = fmt::format("{} span", module.name());
        // The layers repeat each other, so only one of them feeds the stack plot.
        const bool feedsStackPlot = !stackPlotTaken && totalOf(module, io.bytes) > 0;
        stackPlotTaken |= feedsStackPlot;

        std::unordered_map<std::int64_t, LaneId> lanes;
        auto nextId = static_cast<SliceId>(spanIdsBefore(log, static_cast<std::size_t>(id)) + 1);
        for (const Record& record : module.records()) {
            job.checkpoint();
            const SliceId firstId = nextId;
            nextId += kSpansPerRecord;
            const RecordSpans spans = spansOf(record, calls);
            if (!spans.front())
                continue;
            const bool isNewLane = lanes.count(record.rank) == 0;
            if (isNewLane)
                lanes[record.rank] =
                    builder.addLane({.group = group,
                                     .name = rankTitle(record.rank),
                                     .pid = std::to_string(record.rank),
                                     .kind = feedsStackPlot ? LaneKind::Nested : LaneKind::Outline,
                                     .sortIndex = record.rank});
            const LaneId lane = lanes[record.rank];
            const std::string file = log.title(record);
            // A lane with nothing but standard streams starts as a thin band.
            if (isNewLane || !isStandardStream(file))
                builder.lane(lane).role =
                    isStandardStream(file) ? LaneRole::Background : LaneRole::Worker;
            for (SliceId kind = 0; kind < kSpansPerRecord; ++kind)
                if (const auto& span = spans[kind])
                    builder.addSlice(lane,
                                     {span->begin, span->length(),
                                      builder.label(kTitles[kind] + file, category, kStates[kind]),
                                      firstId + kind, firstId + kind});
            if (waiting.counts(id, record.id))
                addRecordWait(builder, lane, firstId, file, log, io, record, spans);
        }
    }
}

} // namespace stallview::darshan
