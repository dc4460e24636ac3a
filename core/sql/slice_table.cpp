#include "core/sql/slice_table.h"

#include "core/model/slice_arguments.h"
#include "core/model/slice_directory.h"
#include "core/sql/lane_tables.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace stallview {
namespace {

class SliceTable final : public LaneOrderedTable {
public:
    SliceTable(TracePtr source, Job job)
        : LaneOrderedTable(std::move(source), LaneNumber), m_job(std::move(job)),
          m_arguments(trace()) {
        for (LaneId lane = 0; lane < trace().lanes.size(); ++lane) {
            const std::vector<Row>& rows = trace().lanes[lane].rows;
            for (std::uint32_t row = 0; row < rows.size(); ++row)
                addPart(lane, row, rows[row].size());
        }
        name = "slice";
        columns = {{"id", "INTEGER", SqlColumn::Index::Range},
                   laneColumn(),
                   timeColumn(),
                   {"dur", "INTEGER"},
                   {"depth", "INTEGER"},
                   {"parent_id", "INTEGER", SqlColumn::Index::Equal, 10},
                   {"name", "TEXT"},
                   {"category", "TEXT"},
                   {"state", "TEXT"},
                   {"args", "TEXT"}};
        details = {{"flags", "INTEGER"}, {"drawn_dur", "INTEGER"}};
    }

    Cell cell(std::size_t row, std::size_t column) override {
        const SliceRef ref = refOf(row);
        const Row& slices = trace().row(ref);
        switch (static_cast<Field>(column)) {
        case Id:
            return std::int64_t{slices.id(ref.index)};
        case LaneNumber:
            return std::int64_t{ref.lane};
        case Start:
            return slices.start(ref.index);
        case Duration:
            return trace().isUnfinished(slices.label(ref.index)) ? Cell{}
                                                                 : slices.duration(ref.index);
        case Depth:
            return std::int64_t{slices.nesting(ref.index).depth};
        case ParentId:
            if (const auto parent = trace().parent(ref))
                return std::int64_t{trace().row(*parent).id(parent->index)};
            return {};
        case Name:
            return trace().name(slices.label(ref.index));
        case Category:
            return trace().category(slices.label(ref.index));
        case StateName:
            return trace().state(slices.label(ref.index)).name;
        case Args:
            return nullIfEmpty(m_arguments.json(ref.lane, slices.at(ref.index)));
        case Flags:
            return nullIfZero(trace().labels[slices.label(ref.index)].flags);
        case DrawnDuration:
            return trace().isUnfinished(slices.label(ref.index)) ? slices.duration(ref.index)
                                                                 : Cell{};
        }
        return {};
    }

    bool canSortBy(std::size_t column, std::uint64_t usedColumns) const override {
        return column == Name && !usesArguments(usedColumns);
    }

    void select(const TableScan& scan, RowSelection& selection) override {
        constexpr std::size_t kFewRows = 1000;
        const IndexRange ids = rowsWithin(scan.bounds[Id], std::size_t{trace().lastSliceId} + 1);
        if (scan.sorted) {
            selection.assign(inOrderOfName());
        } else if (ids.size() <= 1) {
            selectIds(ids, selection);
        } else if (scan.bounds[ParentId].isClosed()) {
            selectInside(scan.bounds[ParentId].low, selection);
        } else {
            LaneOrderedTable::select(scan, selection);
            const std::size_t count = selection.size();
            if (ids.size() < count / 4) {
                selection.runs.clear();
                selectIds(ids, selection);
            } else if (usesArguments(scan.usedColumns) && count > kFewRows) {
                // Arguments are compressed in the order of the file, which is that of the ids.
                selection.assign(count == rowCount() ? allInOrderOfId() : inOrderOfId(selection));
            }
        }
    }

private:
    using RowList = std::shared_ptr<const std::vector<std::uint32_t>>;
    enum Field {
        Id,
        LaneNumber,
        Start,
        Duration,
        Depth,
        ParentId,
        Name,
        Category,
        StateName,
        Args,
        Flags,
        DrawnDuration
    };
    static constexpr std::size_t kRowsPerCheckpoint = 1 << 16;

    static bool usesArguments(std::uint64_t usedColumns) { return (usedColumns >> Args & 1) != 0; }

    const Row& slicesOf(const Part& part) const {
        return trace().lanes[part.lane].rows[part.laneRow];
    }

    std::size_t firstFrom(const Part& part, Nanos time) const override {
        return slicesOf(part).firstStartingFrom(time);
    }

    SliceRef refOf(std::size_t row) {
        const Part& part = partOf(row);
        return {part.lane, part.laneRow, static_cast<std::uint32_t>(row - part.rows.first)};
    }

    std::size_t rowOf(SliceRef ref) const {
        const auto part = std::partition_point(parts().begin(), parts().end(), [&](const Part& p) {
            return std::tie(p.lane, p.laneRow) < std::tie(ref.lane, ref.row);
        });
        return part->rows.first + ref.index;
    }

    /// A directory costs a pass over the trace, which a few look-ups do not repay.
    std::optional<SliceRef> find(std::int64_t id) {
        constexpr int kLookUpsWithoutDirectory = 32;
        if (id <= 0 || id > trace().lastSliceId)
            return {};
        if (!m_directory && ++m_lookUps > kLookUpsWithoutDirectory)
            m_directory.emplace(trace(), m_job);
        const auto sliceId = static_cast<SliceId>(id);
        return m_directory ? m_directory->find(sliceId) : trace().findSlice(sliceId);
    }

    void selectIds(IndexRange ids, RowSelection& selection) {
        for (std::size_t id = ids.first; id < ids.last; ++id) {
            if (id % kRowsPerCheckpoint == 0)
                m_job.checkpoint();
            if (const auto ref = find(static_cast<std::int64_t>(id))) {
                const std::size_t row = rowOf(*ref);
                selection.runs.push_back({row, row + 1});
            }
        }
    }

    /// Children start inside their parent, on its lane.
    void selectInside(std::int64_t parentId, RowSelection& selection) {
        if (const auto parent = find(parentId)) {
            const Slice slice = trace().slice(*parent);
            selectWithin({parent->lane, parent->lane}, {slice.start, slice.end()}, selection);
        }
    }

    /// Calls `visit(slices, index, row)` for every slice.
    template <class Visit>
    void forEachRow(Visit visit) const {
        for (const Part& part : parts()) {
            const Row& slices = slicesOf(part);
            for (std::size_t row = part.rows.first; row < part.rows.last; ++row) {
                if (row % kRowsPerCheckpoint == 0)
                    m_job.checkpoint();
                visit(slices, row - part.rows.first, static_cast<std::uint32_t>(row));
            }
        }
    }

    RowList allInOrderOfId() {
        if (m_byId)
            return m_byId;
        const std::size_t idCount = std::size_t{trace().lastSliceId} + 1;
        m_job.requireMemory(idCount * sizeof(std::uint32_t));
        std::vector<std::uint32_t> rows(idCount, UINT32_MAX);
        forEachRow([&](const Row& slices, std::size_t index, std::uint32_t row) {
            rows[slices.id(index)] = row;
        });
        std::erase(rows, UINT32_MAX);
        return m_byId = std::make_shared<const std::vector<std::uint32_t>>(std::move(rows));
    }

    RowList inOrderOfId(const RowSelection& selection) {
        m_job.requireMemory(selection.size() * (sizeof(std::uint64_t) + sizeof(std::uint32_t)));
        std::vector<std::uint64_t> keys;
        keys.reserve(selection.size());
        for (const IndexRange& run : selection.runs) {
            for (std::size_t row = run.first; row < run.last; ++row) {
                const SliceRef ref = refOf(row);
                keys.push_back(std::uint64_t{trace().row(ref).id(ref.index)} << 32 | row);
            }
        }
        std::stable_sort(keys.begin(), keys.end()); // a merge sort suits these sorted runs
        return std::make_shared<const std::vector<std::uint32_t>>(keys.begin(), keys.end());
    }

    /// A counting sort, which spares `group by name` SQLite's much slower general one.
    RowList inOrderOfName() {
        if (m_byName)
            return m_byName;
        const StringTable& strings = trace().strings;
        const auto nameOf = [&](const Row& slices, std::size_t index) {
            return trace().labels[slices.label(index)].name;
        };
        std::vector<std::uint32_t> next(strings.size());
        forEachRow([&](const Row& slices, std::size_t index, std::uint32_t) {
            ++next[nameOf(slices, index)];
        });

        std::vector<StringId> names(strings.size());
        std::iota(names.begin(), names.end(), 0);
        std::sort(names.begin(), names.end(),
                  [&](StringId a, StringId b) { return strings[a] < strings[b]; });
        std::uint32_t position = 0;
        for (const StringId id : names)
            position += std::exchange(next[id], position);

        m_job.requireMemory(rowCount() * sizeof(std::uint32_t));
        std::vector<std::uint32_t> rows(rowCount());
        forEachRow([&](const Row& slices, std::size_t index, std::uint32_t row) {
            rows[next[nameOf(slices, index)]++] = row;
        });
        return m_byName = std::make_shared<const std::vector<std::uint32_t>>(std::move(rows));
    }

    Job m_job;
    SliceArguments m_arguments;
    int m_lookUps = 0;
    std::optional<SliceDirectory> m_directory;
    RowList m_byId;
    RowList m_byName;
};

} // namespace

std::unique_ptr<TableData> makeSliceTable(TracePtr trace, const Job& job) {
    return std::make_unique<SliceTable>(std::move(trace), job);
}

} // namespace stallview
