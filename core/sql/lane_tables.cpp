#include "core/sql/lane_tables.h"

#include "core/model/slice_arguments.h"

#include <algorithm>

namespace stallview {
namespace {

class WaitTable final : public LaneOrderedTable {
public:
    /// With `shortest`, only the waits of at least that length.
    WaitTable(TracePtr source, std::optional<Nanos> shortest)
        : LaneOrderedTable(std::move(source), LaneNumber), m_shortest(shortest) {
        for (LaneId lane = 0; lane < trace().lanes.size(); ++lane)
            addPart(lane, 0, trace().lanes[lane].waits.size());
        name = shortest ? "stall" : "wait";
        columns = {{"id", "INTEGER", SqlColumn::Index::Equal},
                   laneColumn(),
                   timeColumn(),
                   {"dur", "INTEGER"},
                   {"name", "TEXT"},
                   {"kind", "TEXT"},
                   {"slice_id", "INTEGER"}};
        if (!shortest)
            details = {{"cause_id", "INTEGER"}, {"state", "INTEGER"}, {"flags", "INTEGER"}};
    }

    bool has(std::size_t row) override {
        return !m_shortest || waitAt(row).duration >= *m_shortest;
    }

    Cell cell(std::size_t row, std::size_t column) override {
        const Wait& wait = waitAt(row);
        switch (static_cast<Field>(column)) {
        case Id:
            return static_cast<std::int64_t>(row + 1);
        case LaneNumber:
            return std::int64_t{partOf(row).lane};
        case Start:
            return wait.start;
        case Duration:
            return wait.duration;
        case Name:
            return trace().name(wait.label);
        case Kind:
            return trace().category(wait.label);
        case Waiter:
            return nullIfZero(wait.slice);
        case Blamed:
            return nullIfZero(wait.cause);
        case StateNumber:
            return nullIfZero(trace().labels[wait.label].state);
        case Flags:
            return nullIfZero(trace().labels[wait.label].flags);
        }
        return {};
    }

    void select(const TableScan& scan, RowSelection& selection) override {
        const IntegerBounds ids = scan.bounds[Id];
        if (!ids.isClosed())
            LaneOrderedTable::select(scan, selection);
        else
            selection.runs.push_back(rowsWithin({ids.low - 1, ids.high - 1}, rowCount()));
    }

private:
    enum Field { Id, LaneNumber, Start, Duration, Name, Kind, Waiter, Blamed, StateNumber, Flags };

    std::size_t firstFrom(const Part& part, Nanos time) const override {
        return trace().lanes[part.lane].waits.firstStartingFrom(time);
    }

    const Wait& waitAt(std::size_t row) {
        if (row != m_currentRow) {
            const Part& part = partOf(row);
            m_current = trace().lanes[part.lane].waits.at(row - part.rows.first);
            m_currentRow = row;
        }
        return m_current;
    }

    std::optional<Nanos> m_shortest;
    Wait m_current;
    std::size_t m_currentRow = SIZE_MAX;
};

class InstantTable final : public LaneOrderedTable {
public:
    InstantTable(TracePtr source, bool samples)
        : LaneOrderedTable(std::move(source), LaneNumber), m_samples(samples),
          m_arguments(trace()) {
        for (LaneId lane = 0; lane < trace().lanes.size(); ++lane)
            addPart(lane, 0, trace().lanes[lane].instants.size());
        name = samples ? "sample" : "instant";
        columns = {laneColumn(), timeColumn(), {"name", "TEXT"}, {"args", "TEXT"}};
        details = labelDetails();
    }

    bool has(std::size_t row) override {
        const Part& part = partOf(row);
        const LabelId label = trace().lanes[part.lane].instants.label(row - part.rows.first);
        return trace().labels[label].has(Label::Sample) == m_samples;
    }

    Cell cell(std::size_t row, std::size_t column) override {
        const Part& part = partOf(row);
        const Row& instants = trace().lanes[part.lane].instants;
        const std::size_t index = row - part.rows.first;
        switch (column) {
        case LaneNumber:
            return std::int64_t{part.lane};
        case Time:
            return instants.start(index);
        case Name:
            return trace().name(instants.label(index));
        case Args:
            return nullIfEmpty(m_arguments.json(part.lane, instants.at(index)));
        default:
            return labelDetail(trace(), instants.label(index), column - columns.size());
        }
    }

private:
    enum Field { LaneNumber, Time, Name, Args };

    std::size_t firstFrom(const Part& part, Nanos time) const override {
        return trace().lanes[part.lane].instants.firstStartingFrom(time);
    }

    bool m_samples;
    SliceArguments m_arguments;
};

class CounterTable final : public LaneOrderedTable {
public:
    explicit CounterTable(TracePtr source) : LaneOrderedTable(std::move(source), LaneNumber) {
        for (LaneId lane = 0; lane < trace().lanes.size(); ++lane)
            addPart(lane, 0, trace().lanes[lane].counter.size());
        name = "counter";
        columns = {laneColumn(), timeColumn(), {"name", "TEXT"}, {"value", "REAL"}};
    }

    Cell cell(std::size_t row, std::size_t column) override {
        const Part& part = partOf(row);
        const Lane& lane = trace().lanes[part.lane];
        switch (static_cast<Field>(column)) {
        case LaneNumber:
            return std::int64_t{part.lane};
        case Time:
            return lane.counter.at(row - part.rows.first).time;
        case Name:
            return lane.name;
        case Amount:
            return lane.counter.at(row - part.rows.first).value;
        }
        return {};
    }

private:
    enum Field { LaneNumber, Time, Name, Amount };

    std::size_t firstFrom(const Part& part, Nanos time) const override {
        return trace().lanes[part.lane].counter.firstAfter(time - 1);
    }
};

} // namespace

void LaneOrderedTable::addPart(LaneId lane, std::uint32_t laneRow, std::size_t size) {
    if (size == 0)
        return;
    m_parts.push_back({lane, laneRow, {m_rowCount, m_rowCount + size}});
    m_rowCount += size;
}

SqlColumn LaneOrderedTable::laneColumn() const {
    const double lanes = std::max(1.0, static_cast<double>(m_trace->lanes.size()));
    return {"lane_id", "INTEGER", SqlColumn::Index::Range, static_cast<double>(m_rowCount) / lanes};
}

SqlColumn LaneOrderedTable::timeColumn() {
    return {"ts", "INTEGER", SqlColumn::Index::Range, 20};
}

void LaneOrderedTable::findPart(std::size_t row) noexcept {
    const auto found = std::partition_point(
        m_parts.begin(), m_parts.end(), [row](const Part& part) { return part.rows.last <= row; });
    m_recent = static_cast<std::size_t>(found - m_parts.begin());
}

void LaneOrderedTable::select(const TableScan& scan, RowSelection& selection) {
    selectWithin(scan.bounds[m_laneColumn], scan.bounds[m_laneColumn + 1], selection);
}

void LaneOrderedTable::selectWithin(IntegerBounds lanes, IntegerBounds times,
                                    RowSelection& selection) const {
    if (times.low > kTimeLimit || times.high < -kTimeLimit)
        return;
    auto part = std::partition_point(m_parts.begin(), m_parts.end(),
                                     [&](const Part& each) { return each.lane < lanes.low; });
    for (; part != m_parts.end() && part->lane <= lanes.high; ++part) {
        IndexRange run = part->rows;
        if (times.high < kTimeLimit)
            run.last = part->rows.first + firstFrom(*part, times.high + 1);
        if (times.low > -kTimeLimit)
            run.first = part->rows.first + firstFrom(*part, times.low);
        if (run.first < run.last)
            selection.runs.push_back(run);
    }
}

std::unique_ptr<TableData> makeWaitTable(TracePtr trace) {
    return std::make_unique<WaitTable>(std::move(trace), std::nullopt);
}

std::unique_ptr<TableData> makeStallTable(TracePtr trace, Nanos threshold) {
    const Nanos shortest = trace->rule.shortestStall(threshold);
    return std::make_unique<WaitTable>(std::move(trace), shortest);
}

std::unique_ptr<TableData> makeInstantTable(TracePtr trace) {
    return std::make_unique<InstantTable>(std::move(trace), false);
}

std::unique_ptr<TableData> makeSampleTable(TracePtr trace) {
    return std::make_unique<InstantTable>(std::move(trace), true);
}

std::unique_ptr<TableData> makeCounterTable(TracePtr trace) {
    return std::make_unique<CounterTable>(std::move(trace));
}

IndexRange rowsWithin(IntegerBounds bounds, std::size_t count) {
    const std::int64_t low = std::max<std::int64_t>(bounds.low, 0);
    const std::int64_t high = std::min(bounds.high, static_cast<std::int64_t>(count) - 1);
    if (low > high)
        return {};
    return {static_cast<std::size_t>(low), static_cast<std::size_t>(high) + 1};
}

std::vector<SqlColumn> labelDetails() {
    return {{"category", "TEXT"}, {"state", "INTEGER"}, {"flags", "INTEGER"}};
}

Cell labelDetail(const Trace& trace, LabelId label, std::size_t detail) {
    if (detail == 0)
        return nullIfEmpty(trace.category(label));
    return nullIfZero(detail == 1 ? trace.labels[label].state : trace.labels[label].flags);
}

} // namespace stallview
