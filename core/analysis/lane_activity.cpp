#include "core/analysis/lane_activity.h"

#include "core/model/row_builder.h"
#include "core/model/slice_merger.h"

namespace stallview {
namespace {

/// Calls `visit` with each slice of the lane that has a length and a state, in order of start.
template <class Visit>
void sweepLane(const Lane& lane, std::span<const StateId> stateOfLabel, const Job& job,
               Visit visit) {
    SliceMerger merger;
    for (const Row& row : lane.rows)
        merger.add(row);
    std::size_t count = 0;
    while (const Slice* slice = merger.next()) {
        if (++count % 32768 == 0)
            job.checkpoint();
        if (slice->duration > 0 && stateOfLabel[slice->label] != kNoActivity)
            visit(*slice, stateOfLabel[slice->label]);
    }
}

/// Whether the first row alone says what the lane does: all is nested in it, in its one state, or
/// there is no other row. Then it can be the band, and nothing is copied.
bool firstRowSuffices(const Trace& trace, const Lane& lane, std::span<const StateId> stateOfLabel) {
    const StateId onlyState = lane.rows[0].state(0);
    for (const Row& row : lane.rows) {
        const bool first = &row == lane.rows.data();
        for (const auto& block : row.blocks()) {
            const PackedColumn labels = block->column(Block::LabelOf);
            const PackedColumn depths = block->column(Block::Depth);
            for (std::size_t i = 0; i < block->size(); ++i) {
                const auto label = static_cast<LabelId>(labels[i]) + row.shift().label;
                const StateId state = stateOfLabel[label];
                if (state != trace.labels[label].state || !trace.states[state].isBusy())
                    return false;
                if (lane.rows.size() > 1 && (state != onlyState || (!first && depths[i] == 0)))
                    return false;
            }
        }
    }
    return true;
}

/// The slice that started last, of those still open, says what the lane is doing.
Row innermostBand(const Trace& trace, const Lane& lane, std::span<const StateId> stateOfLabel,
                  const Job& job) {
    struct Open {
        Nanos end;
        LabelId label;
        StateId state;
    };
    std::vector<Open> open;
    RowBuilder band;
    Nanos now = -kTimeLimit;
    const auto advanceTo = [&](Nanos time) {
        while (!open.empty()) {
            const Open top = open.back();
            const Nanos until = std::min(top.end, time);
            if (until > now && trace.states[top.state].isBusy())
                band.extend({now, until}, top.label, top.state);
            now = std::max(now, until);
            if (top.end > time)
                break;
            open.pop_back();
        }
        now = time;
    };
    sweepLane(lane, stateOfLabel, job, [&](const Slice& slice, StateId state) {
        advanceTo(slice.start);
        // A child in its parent's state changes nothing, and the parent keeps its name.
        const bool continues =
            !open.empty() && open.back().state == state && open.back().end >= slice.end();
        if (!continues)
            open.push_back({slice.end(), slice.label, state});
    });
    advanceTo(kTimeLimit);
    return band.finish();
}

/// Band 0 shows the highest-ranking slice that runs; each further one adds a band.
class ConcurrentBands {
public:
    explicit ConcurrentBands(const Trace& trace) : m_states(trace.states) {
        for (std::size_t state = 0; state < m_states.size(); ++state) {
            if (m_states[state].role == StateRole::Several)
                m_several = static_cast<StateId>(state);
        }
    }

    void add(const Slice& slice, StateId state) {
        if (!m_states[state].isBusy())
            return;
        advanceTo(slice.start);
        if (m_open.size() == kMostBands)
            return;
        const Open entry{slice.end(), slice.label, state, rankOf(state)};
        m_open.insert(std::find_if(m_open.begin(), m_open.end(),
                                   [&](const Open& other) { return other.rank > entry.rank; }),
                      entry);
    }

    std::vector<Row> finish() {
        advanceTo(kTimeLimit);
        std::vector<Row> rows;
        for (RowBuilder& band : m_bands)
            rows.push_back(band.finish());
        return rows;
    }

private:
    /// Far more than a machine has threads. It bounds the work on a log whose calls never end.
    static constexpr std::size_t kMostBands = 1024;

    struct Open {
        Nanos end;
        LabelId label;
        StateId state;
        int rank;
    };

    [[nodiscard]] int rankOf(StateId state) const {
        const StateRole role = m_states[state].role;
        const int tier = role == StateRole::Input         ? 0
                         : role == StateRole::StalledWork ? 1
                         : role == StateRole::Offloaded   ? 3
                                                          : 2;
        return tier * static_cast<int>(kMaxStates) + state;
    }

    void advanceTo(Nanos time) {
        while (!m_open.empty() && m_now < time) {
            Nanos until = time;
            for (const Open& open : m_open)
                until = std::min(until, open.end);
            if (m_bands.size() < m_open.size())
                m_bands.resize(m_open.size());
            m_bands[0].extend({m_now, until}, m_open[0].label, m_open[0].state);
            for (std::size_t i = 1; i < m_open.size(); ++i) {
                const StateId own = m_open[i].state;
                const bool keepsState = m_states[own].role == StateRole::Offloaded;
                m_bands[i].extend({m_now, until}, 0, keepsState ? own : m_several.value_or(own));
            }
            m_now = until;
            std::erase_if(m_open, [until](const Open& open) { return open.end <= until; });
        }
        m_now = time;
    }

    const std::vector<State>& m_states;
    std::optional<StateId> m_several;
    std::vector<Open> m_open; // by rank, then by start
    std::vector<RowBuilder> m_bands;
    Nanos m_now = -kTimeLimit;
};

} // namespace

std::vector<Row> activityBands(const Trace& trace, const Lane& lane,
                               std::span<const StateId> stateOfLabel, const Job& job) {
    if (lane.rows.empty())
        return {};
    if (lane.kind == LaneKind::Concurrent) {
        ConcurrentBands bands(trace);
        sweepLane(lane, stateOfLabel, job,
                  [&bands](const Slice& slice, StateId state) { bands.add(slice, state); });
        return bands.finish();
    }
    Row band = firstRowSuffices(trace, lane, stateOfLabel)
                   ? lane.rows[0]
                   : innermostBand(trace, lane, stateOfLabel, job);
    return band.empty() ? std::vector<Row>{} : std::vector{std::move(band)};
}

} // namespace stallview
