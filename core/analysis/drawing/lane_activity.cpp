#include "core/analysis/drawing/lane_activity.h"

#include "core/model/building/row_builder.h"
#include "core/model/building/slice_merger.h"

#include <numeric>

namespace stallview {
namespace {

/// A lane's bands, made again from some time on. They hold their source's own labels, so that they
/// stay valid when the files before it in a merged trace gain labels.
class BandWriter {
public:
    BandWriter(const std::vector<Row>& earlier, Nanos from, LabelId labelBase)
        : m_from(from), m_labelBase(labelBase) {
        for (const Row& band : earlier) {
            const std::size_t before = band.firstStartingFrom(from);
            RowBuilder& builder =
                m_bands.emplace_back(band, before - std::min<std::size_t>(before, 1));
            if (before == 0)
                continue;
            const Slice last = band.at(before - 1);
            builder.extend({last.start, std::min(last.end(), from)},
                           last.label - band.shift().label, band.state(before - 1));
        }
    }

    /// Passes over what is before the start. A band without a name takes no label.
    void extend(std::size_t band, TimeRange range, std::optional<LabelId> label, StateId state) {
        if (range.end <= m_from)
            return;
        if (band >= m_bands.size())
            m_bands.resize(band + 1);
        m_bands[band].extend({std::max(range.begin, m_from), range.end},
                             label ? *label - m_labelBase : 0, state);
    }

    std::vector<Row> finish() {
        std::vector<Row> rows;
        for (RowBuilder& band : m_bands)
            rows.emplace_back(band.finish()).shiftBy({.label = m_labelBase});
        std::erase_if(rows, [](const Row& row) { return row.empty(); });
        return rows;
    }

private:
    Nanos m_from;
    LabelId m_labelBase;
    std::vector<RowBuilder> m_bands;
};

/// Calls `visit` with each slice of the lane that has a length and a state and ends after `from`,
/// in order of start.
template <class Visit>
void sweepLane(const Lane& lane, Nanos from, std::span<const StateId> stateOfLabel, const Job& job,
               Visit visit) {
    SliceMerger merger;
    for (const Row& row : lane.rows)
        merger.add(row, row.firstEndingAfter(from));
    std::size_t count = 0;
    while (const Slice* slice = merger.next()) {
        if (++count % 32768 == 0)
            job.checkpoint();
        if (slice->duration > 0 && stateOfLabel[slice->label] != kNoActivity)
            visit(*slice, stateOfLabel[slice->label]);
    }
}

/// Whether the first row alone says what the lane does: all is nested in it, in its one state, or
/// there is no other row. Then it can be the band, and nothing is copied. It looks at the blocks
/// that reach `from`.
bool firstRowSuffices(const Trace& trace, const Lane& lane, Nanos from,
                      std::span<const StateId> stateOfLabel) {
    const StateId onlyState = lane.rows[0].state(0);
    for (const Row& row : lane.rows) {
        const bool first = &row == lane.rows.data();
        for (const auto& block :
             std::span(row.blocks()).subspan(row.firstEndingAfter(from - 1) / Block::kCapacity)) {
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
void writeInnermostBand(const Trace& trace, const Lane& lane, Nanos from,
                        std::span<const StateId> stateOfLabel, BandWriter& bands, const Job& job) {
    struct Open {
        Nanos end;
        LabelId label;
        StateId state;
    };
    std::vector<Open> open;
    Nanos now = -kTimeLimit;
    const auto advanceTo = [&](Nanos time) {
        while (!open.empty()) {
            const Open top = open.back();
            const Nanos until = std::min(top.end, time);
            if (until > now && trace.states[top.state].isBusy())
                bands.extend(0, {now, until}, top.label, top.state);
            now = std::max(now, until);
            if (top.end > time)
                break;
            open.pop_back();
        }
        now = time;
    };
    sweepLane(lane, from, stateOfLabel, job, [&](const Slice& slice, StateId state) {
        advanceTo(slice.start);
        // A child in its parent's state changes nothing, and the parent keeps its name.
        const bool continues =
            !open.empty() && open.back().state == state && open.back().end >= slice.end();
        if (!continues)
            open.push_back({slice.end(), slice.label, state});
    });
    advanceTo(kTimeLimit);
}

/// Band 0 shows the highest-ranking slice that runs; each further one adds a band.
class ConcurrentBands {
public:
    ConcurrentBands(const Trace& trace, BandWriter& bands)
        : m_states(trace.states), m_bands(bands) {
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

    void finish() { advanceTo(kTimeLimit); }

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
            m_bands.extend(0, {m_now, until}, m_open[0].label, m_open[0].state);
            for (std::size_t i = 1; i < m_open.size(); ++i) {
                const StateId own = m_open[i].state;
                const bool keepsState = m_states[own].role == StateRole::Offloaded;
                m_bands.extend(i, {m_now, until}, {}, keepsState ? own : m_several.value_or(own));
            }
            m_now = until;
            std::erase_if(m_open, [until](const Open& open) { return open.end <= until; });
        }
        m_now = time;
    }

    const std::vector<State>& m_states;
    BandWriter& m_bands;
    std::optional<StateId> m_several;
    std::vector<Open> m_open; // by rank, then by start
    Nanos m_now = -kTimeLimit;
};

Nanos busySince(const LaneActivity& activity, Nanos from) {
    if (activity.bands.empty())
        return 0;
    const auto times = timeInStates(activity.bands[0], {from, kEndless});
    return std::accumulate(times.begin(), times.end(), Nanos{0});
}

} // namespace

LaneActivity laneActivity(const Trace& trace, const Lane& lane,
                          std::span<const StateId> stateOfLabel, const LaneActivity& earlier,
                          Nanos changedFrom, const Job& job) {
    if (lane.rows.empty())
        return {};
    const LabelId labelBase = lane.rows[0].shift().label;
    const bool wasFirstRow = earlier.rowsInFirstBand > 0;
    LaneActivity result;
    if (lane.kind != LaneKind::Concurrent && (wasFirstRow || earlier.bands.empty())) {
        // A lone row may have had several states.
        const bool wasChecked =
            wasFirstRow && (earlier.rowsInFirstBand > 1 || lane.rows.size() == 1);
        if (firstRowSuffices(trace, lane, wasChecked ? changedFrom : -kTimeLimit, stateOfLabel))
            result = {.bands = {lane.rows[0]}, .rowsInFirstBand = lane.rows.size()};
    }
    if (result.bands.empty() && changedFrom == kEndless) {
        for (const Row& band : earlier.bands)
            result.bands.emplace_back(band.blocks()).shiftBy({.label = labelBase});
    } else if (result.bands.empty()) {
        const Nanos from = wasFirstRow ? -kTimeLimit : changedFrom;
        BandWriter writer(earlier.bands, from, labelBase);
        if (lane.kind == LaneKind::Concurrent) {
            ConcurrentBands bands(trace, writer);
            sweepLane(lane, from, stateOfLabel, job,
                      [&bands](const Slice& slice, StateId state) { bands.add(slice, state); });
            bands.finish();
        } else {
            writeInnermostBand(trace, lane, from, stateOfLabel, writer, job);
        }
        result.bands = writer.finish();
    }
    result.busy = earlier.busy - busySince(earlier, changedFrom) + busySince(result, changedFrom);
    return result;
}

} // namespace stallview
