#include "core/formats/darshan/causes/explainer.h"

#include "core/base/stable_sort.h"
#include "core/base/units.h"
#include "core/formats/darshan/causes/operation_index.h"
#include "core/formats/darshan/lanes/timeline.h"
#include "core/formats/darshan/records/io_figures.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

constexpr std::size_t kMostBlamed = 24;
/// An operation is unusually slow at this many times the median of at least so many like it.
constexpr Nanos kSlowFactor = 3;
constexpr std::size_t kFewestAlike = 8;

/// Another rank's operation on the same file.
struct Neighbour {
    const SharedFile::User* user = nullptr;
    SliceId slice = 0;
    TimeRange time;
    Direction direction = Direction::Read;
};

/// Of each other rank, the operation in each direction that overlaps `range` most.
std::vector<Neighbour> neighboursIn(const SharedFile& file, const DxtRecord& self,
                                    TimeRange range) {
    constexpr std::size_t kMostScanned = 256;
    std::vector<Neighbour> found;
    for (const SharedFile::User& user : file.users) {
        if (user.record == &self)
            continue;
        const auto timeOf = [&](std::size_t i) {
            const TimeRange own = user.module->segments.at(i).range();
            return TimeRange{own.begin + user.log->start, own.end + user.log->start};
        };
        const SliceId firstId =
            user.log->sliceIdBase + firstSegmentId(*user.log->log, user.module->id);
        for (const Direction direction : kDirections) {
            // Darshan stores a record's segments as they end.
            const IndexRange run = user.record->segmentsOf(direction);
            std::size_t low = run.first;
            for (std::size_t high = run.last; low < high;) {
                const std::size_t middle = low + (high - low) / 2;
                if (timeOf(middle).end <= range.begin)
                    low = middle + 1;
                else
                    high = middle;
            }
            Neighbour best;
            for (std::size_t i = low; i < std::min(run.last, low + kMostScanned); ++i) {
                const TimeRange time = timeOf(i);
                if (time.begin >= range.end)
                    break;
                if (time.overlap(range) > best.time.overlap(range))
                    best = {&user, static_cast<SliceId>(firstId + i), time, direction};
            }
            if (best.user)
                found.push_back(best);
        }
    }
    return found;
}

/// Builds one stall's Explanation from its start on.
class StallAttribution {
public:
    StallAttribution(const Trace& trace, const OperationIndex& index, const Stall& stall, bool full)
        : m_trace(trace), m_index(index), m_stall(stall), m_full(full), m_rest(stall.range()) {}

    Explanation aboutOperation(const SegmentPlace& operation) && {
        if (m_full)
            say(fmt::format("Rank {} was blocked for {} in {} {} of {}.", operation.record->rank,
                            formatDuration(m_stall.duration),
                            operation.module->id == ModuleId::DxtPosix ? "a POSIX" : "an MPI-IO",
                            nameOf(operation.direction),
                            formatBytes(std::max<std::int64_t>(operation.segment.length, 0))));
        const SharedFile* file = m_index.sharedFile(*operation.record);
        const UsualDuration usual = m_index.usualDuration(operation);
        // Ranks in one collective overlap by design, so that is no sign of contention.
        const bool collective = file && checkCollective(*file, operation);
        if (collective || !file || !checkContention(*file, operation, usual))
            checkSlowness(usual);
        if (m_full && m_result.causes.empty())
            say(usual.count >= kFewestAlike
                    ? fmt::format("The median for that size is {}, and nothing in the trace "
                                  "points to a cause.",
                                  formatDuration(usual.median))
                    : "Nothing in the trace points to a cause, and it has too few operations of "
                      "that size to compare with.");
        return std::move(m_result);
    }

    Explanation aboutRecord(const Log& log, const Module& module, const Record& record,
                            const IoCounters& io) && {
        const bool shared = record.rank == kAllRanks;
        if (m_full)
            say(fmt::format("{} spent {} in {} calls on this file.",
                            shared ? "The slowest rank" : fmt::format("Rank {}", record.rank),
                            formatDuration(m_stall.duration), module.name()));
        const ByTimer seconds = usableSeconds(log, io, record);
        const double total = sumOf(seconds);
        const Nanos mean = clampedNanos(total / static_cast<double>(log.job.ranks));
        // One rank usually does all the printing, which makes it no straggler.
        if (shared && !isStandardStream(log.strings[record.name]) && mean > 0 &&
            m_stall.duration / 2 >= mean) {
            blame({m_rest.begin, m_rest.end - mean}, kStragglerKind, Evidence::Proven);
            if (m_full)
                say(fmt::format("That was rank {}; the mean over all {} ranks is {}.",
                                clampedInteger(module.amount(record, io.slowestRank)),
                                log.job.ranks, formatDuration(mean)));
        }

        const TimeRange split = m_rest;
        double sofar = 0;
        for (std::size_t i = 0; i < seconds.size() && total > 0; ++i) {
            sofar += seconds[i];
            const Nanos left = clampedInteger((1 - sofar / total) * split.length());
            blame({m_rest.begin, split.end - left}, kTimerNames[i], Evidence::Proven);
        }
        if (m_full && total > 0)
            say(fmt::format("Of the record's time, {} went to reads, {} to writes and {} to "
                            "metadata. Without DXT the log does not say when.",
                            formatShare(seconds[0] / total), formatShare(seconds[1] / total),
                            formatShare(seconds[2] / total)));
        highlight(m_stall.slice);
        return std::move(m_result);
    }

private:
    /// True if all the file's ranks were in a call like this one at once.
    bool checkCollective(const SharedFile& file, const SegmentPlace& operation) {
        const std::size_t i = indexOf(operation.direction);
        const auto lastArrival = file.concurrency[i].lastArrivalIn(m_rest);
        if (!lastArrival)
            return file.collectives[i] == Collectives::All;
        const Nanos waited = *lastArrival - m_rest.begin;
        if (waited == 0 || waited < m_stall.duration / 4)
            return true;
        const bool proven = file.collectives[i] == Collectives::All;
        blame({m_rest.begin, *lastArrival}, kStragglerKind,
              proven ? Evidence::Proven : Evidence::Coincident);
        if (!m_full)
            return true;
        for (const Neighbour& late :
             neighboursIn(file, *operation.record, {*lastArrival, *lastArrival + 1})) {
            if (late.time.begin != *lastArrival || late.direction != operation.direction)
                continue;
            say(fmt::format(fmt::runtime(proven ? "The call is collective, and rank {} entered it "
                                                  "{} later."
                                                : "It ended only after rank {} began the same call "
                                                  "{} later, as a collective would, but the log "
                                                  "does not show that this call was one."),
                            late.user->record->rank, formatDuration(waited)));
            highlight(late.slice);
            break;
        }
        return true;
    }

    bool checkContention(const SharedFile& file, const SegmentPlace& operation,
                         const UsualDuration& usual) {
        const Nanos length = m_rest.length();
        const ConcurrencyIndex::Load others = file.othersIn(m_rest);
        // Others that finish many operations meanwhile are not being held up with this one.
        const bool heldUpTogether = others.operations > 0 && others.time >= length / 2 &&
                                    others.time / others.operations >= length / 4;
        // Overlap alone is normal, so it counts only if the same work is known to go much faster,
        // or if there is nothing to compare with.
        const Nanos unhindered =
            usual.medianAlone.value_or(usual.count >= kFewestAlike ? usual.quick : 0);
        if (!heldUpTogether || length / 2 < unhindered)
            return false;
        const TimeRange whole = m_rest;
        blame({m_rest.begin + unhindered, m_rest.end}, kContentionKind, Evidence::Coincident);
        if (!m_full)
            return true;
        say(fmt::format("At the same time, other ranks had {:.1f} operations running on this file "
                        "on average.",
                        static_cast<double>(others.time) / static_cast<double>(length)));
        if (usual.medianAlone)
            say(fmt::format("With the file to itself, a rank needs about {} for that size.",
                            formatDuration(unhindered)));
        else if (unhindered > 0)
            say(fmt::format("The quickest tenth of the operations of that size take up to {}.",
                            formatDuration(unhindered)));
        else
            say("There are too few operations of that size to tell what the overlap cost.");
        std::vector<Neighbour> neighbours = neighboursIn(file, *operation.record, whole);
        stableSort(neighbours, [&](const auto& a, const auto& b) {
            return a.time.overlap(whole) > b.time.overlap(whole);
        });
        for (std::size_t i = 0; i < std::min(neighbours.size(), kMostBlamed); ++i)
            highlight(neighbours[i].slice);
        return true;
    }

    void checkSlowness(const UsualDuration& usual) {
        const Nanos length = m_rest.length();
        if (usual.count < kFewestAlike ||
            length / kSlowFactor < std::max(usual.median, kMicrosecond))
            return;
        blame({m_rest.begin + usual.median, m_rest.end}, kSlowOperationKind, Evidence::Coincident);
        if (!m_full)
            return;
        say(fmt::format(
            "{} is unusually slow: the median of the {} operations of that size is {}. "
            "The trace does not show what slowed it.",
            length == m_stall.duration ? "That"
                                       : fmt::format("The remaining {}", formatDuration(length)),
            formatCount(static_cast<std::int64_t>(usual.count)), formatDuration(usual.median)));
        highlight(m_stall.slice);
    }

    void blame(TimeRange range, std::string_view kind, Evidence evidence) {
        if (range.length() <= 0)
            return;
        m_result.causes.push_back(
            {range, std::string(kind), std::string(m_trace.name(m_stall.label)), evidence});
        m_rest.begin = range.end;
    }
    void say(std::string_view sentence) {
        m_result.sentence.append(m_result.sentence.empty() ? "" : " ").append(sentence);
    }
    void highlight(SliceId slice) {
        if (const auto ref = m_full ? m_trace.findSlice(slice) : std::nullopt)
            m_result.blamed.push_back(*ref);
    }

    const Trace& m_trace;
    const OperationIndex& m_index;
    const Stall& m_stall;
    bool m_full;
    TimeRange m_rest; // after the last cause so far
    Explanation m_result;
};

class LogExplainer final : public Explainer {
public:
    LogExplainer(TracePtr trace, const Job& job)
        : m_trace(std::move(trace)), m_index(*m_trace, job) {
        for (const LogRef& log : logsOf(*m_trace))
            for (const Module& module : log.log->modules)
                if (!module.records().empty())
                    m_counters.try_emplace(&module, module);
    }

    Explanation explain(const Stall& stall, Detail detail) const override {
        const LogRef* log = m_index.logOf(m_trace->lanes[stall.lane].source);
        if (!log || stall.duration <= 0)
            return {};
        const SliceId id = stall.slice - log->sliceIdBase;
        StallAttribution attribution(*m_trace, m_index, stall, detail == Detail::Full);
        if (const auto operation = findSegment(*log->log, id))
            return std::move(attribution).aboutOperation(*operation);
        if (const auto span = findSpan(*log->log, id))
            return std::move(attribution)
                .aboutRecord(*log->log, *span->module, *span->record, m_counters.at(span->module));
        return {};
    }

private:
    TracePtr m_trace;
    OperationIndex m_index;
    std::unordered_map<const Module*, IoCounters> m_counters;
};

} // namespace

std::shared_ptr<const Explainer> makeExplainer(const TracePtr& trace, const Job& job) {
    return std::make_shared<LogExplainer>(trace, job);
}

} // namespace stallview::darshan
