#include "core/diagnosis/causes.h"

#include "core/base/stable_sort.h"

#include <map>
#include <unordered_map>

namespace stallview {
namespace {

class CauseLedger {
public:
    void add(const CauseTotal& part, Nanos worstPart) {
        const auto [place, isNew] =
            m_entries.try_emplace({part.kind, part.name}, Entry{part, worstPart});
        if (isNew)
            return;
        Entry& entry = place->second;
        entry.total.total = saturatingAdd(entry.total.total, part.total);
        entry.total.proven = saturatingAdd(entry.total.proven, part.proven);
        entry.total.stalls += part.stalls;
        if (worstPart > entry.worstPart) {
            entry.worstPart = worstPart;
            entry.total.worst = part.worst;
        }
    }

    void add(const CauseLedger& other) {
        for (const auto& entry : other.m_entries)
            add(entry.second.total, entry.second.worstPart);
    }

    /// Books `counted`, a part of the stall, to its causes.
    void book(const Stall& stall, TimeRange counted, const Explainer* explainer) {
        std::vector<CauseTotal> parts;
        Nanos left = counted.length();
        for (Cause& cause : explainer != nullptr
                                ? explainer->explain(stall, Explainer::Detail::CausesOnly).causes
                                : std::vector<Cause>{}) {
            const Nanos time = counted.overlap(cause.range);
            if (time == 0)
                continue;
            counted.begin = std::min(counted.end, cause.range.end);
            left -= time;
            auto same = std::find_if(parts.begin(), parts.end(), [&](const CauseTotal& part) {
                return part.kind == cause.kind && part.name == cause.name;
            });
            if (same == parts.end())
                same = parts.insert(same,
                                    {std::move(cause.kind), std::move(cause.name), 0, 0, 1, stall});
            same->total += time;
            same->proven += cause.evidence == Evidence::Proven ? time : 0;
        }
        if (left > 0)
            parts.push_back({std::string(kUnexplained), {}, left, 0, 1, stall});
        for (const CauseTotal& part : parts)
            add(part, part.total);
    }

    [[nodiscard]] std::vector<CauseTotal> ranked() const {
        std::vector<CauseTotal> causes;
        for (const auto& entry : m_entries)
            causes.push_back(entry.second.total);
        stableSort(causes,
                   [](const CauseTotal& a, const CauseTotal& b) { return a.total > b.total; });
        return causes;
    }

private:
    struct Entry {
        CauseTotal total;
        Nanos worstPart = 0;
    };
    std::map<std::pair<std::string, std::string>, Entry> m_entries;
};

const char* evidenceWord(const CauseTotal& cause) {
    if (cause.kind == kUnexplained)
        return "none";
    return cause.proven == cause.total ? "proven"
           : cause.proven == 0         ? "coincident"
                                       : "partly proven";
}

} // namespace

CauseTotals totalCauses(const StallSet& set, const Explainer* explainer, TimeRange range,
                        const Job& job) {
    CauseTotals totals;
    std::vector<TimeRange> counted;
    counted.reserve(set.stalls.size());
    std::unordered_map<LaneId, Nanos> countedUntil;
    for (const Stall& stall : set.stalls) {
        Nanos& until = countedUntil.try_emplace(stall.lane, range.begin).first->second;
        const Nanos begin = std::max(stall.start, until);
        until = std::max(until, std::min(stall.end(), range.end));
        counted.push_back({begin, std::max(begin, until)});
        totals.stalled = saturatingAdd(totals.stalled, counted.back().length());
    }

    constexpr std::size_t kStallsInAPiece = 512;
    std::vector<CauseLedger> pieces((counted.size() + kStallsInAPiece - 1) / kStallsInAPiece);
    parallelFor(job, pieces.size(), [&](std::size_t piece) {
        const std::size_t last = std::min(counted.size(), (piece + 1) * kStallsInAPiece);
        for (std::size_t i = piece * kStallsInAPiece; i < last; ++i) {
            job.checkpoint();
            if (counted[i].length() > 0)
                pieces[piece].book(set.stalls[i], counted[i], explainer);
        }
    });
    CauseLedger all;
    for (const CauseLedger& piece : pieces)
        all.add(piece);
    totals.causes = all.ranked();
    return totals;
}

Table causeTable(const CauseTotals& totals) {
    Table table{{{"kind", "Cause"},
                 {"name", "Blamed"},
                 {"total_ns", "Stalled", ColumnKind::Duration},
                 {"share", "Share", ColumnKind::Share},
                 {"stalls", "Stalls", ColumnKind::Integer},
                 {"evidence", "Evidence"}}};
    std::vector<Stall> worst;
    for (const CauseTotal& cause : totals.causes) {
        table.rows.push_back(
            {cause.kind, cause.name, cause.total,
             static_cast<double>(cause.total) / static_cast<double>(totals.stalled),
             static_cast<std::int64_t>(cause.stalls), evidenceWord(cause)});
        worst.push_back(cause.worst);
    }
    table.link = [worst = std::move(worst)](std::size_t row) {
        return Link{.range = worst[row].range(), .lane = worst[row].lane};
    };
    return table;
}

} // namespace stallview
