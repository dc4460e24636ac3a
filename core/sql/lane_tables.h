#pragma once

#include "core/sql/table_data.h"

namespace stallview {

/// A table of records that lanes hold in order of time. Its rows are those of each part in turn,
/// so conditions on the lane and the time come down to binary searches.
class LaneOrderedTable : public TableData {
public:
    std::size_t rowCount() override { return m_rowCount; }
    void select(const TableScan& scan, RowSelection& selection) override;

protected:
    struct Part {
        LaneId lane = 0;
        std::uint32_t laneRow = 0; ///< which of the lane's rows, for slices
        IndexRange rows;           ///< of the table
    };

    /// The time is the column after `laneColumn`.
    LaneOrderedTable(TracePtr trace, std::size_t laneColumn)
        : m_trace(std::move(trace)), m_laneColumn(laneColumn) {}

    /// In order of lane, then of the lane's row.
    void addPart(LaneId lane, std::uint32_t laneRow, std::size_t size);
    /// "lane_id", once the parts are added.
    [[nodiscard]] SqlColumn laneColumn() const;
    [[nodiscard]] static SqlColumn timeColumn();

    [[nodiscard]] const Trace& trace() const noexcept { return *m_trace; }
    [[nodiscard]] const std::vector<Part>& parts() const noexcept { return m_parts; }
    [[nodiscard]] const Part& partOf(std::size_t row) noexcept {
        const IndexRange rows = m_parts[m_recent].rows;
        if (row < rows.first || row >= rows.last)
            findPart(row);
        return m_parts[m_recent];
    }

    /// The position in the part of its first record at `time` or later.
    [[nodiscard]] virtual std::size_t firstFrom(const Part& part, Nanos time) const = 0;
    void selectWithin(IntegerBounds lanes, IntegerBounds times, RowSelection& selection) const;

private:
    void findPart(std::size_t row) noexcept;

    TracePtr m_trace;
    std::size_t m_laneColumn;
    std::vector<Part> m_parts;
    std::size_t m_rowCount = 0;
    std::size_t m_recent = 0;
};

[[nodiscard]] std::unique_ptr<TableData> makeWaitTable(TracePtr trace);
[[nodiscard]] std::unique_ptr<TableData> makeStallTable(TracePtr trace, Nanos threshold);
[[nodiscard]] std::unique_ptr<TableData> makeInstantTable(TracePtr trace);
[[nodiscard]] std::unique_ptr<TableData> makeSampleTable(TracePtr trace);
[[nodiscard]] std::unique_ptr<TableData> makeCounterTable(TracePtr trace);

[[nodiscard]] inline Cell nullIfEmpty(std::string_view text) {
    return text.empty() ? Cell{} : Cell{text};
}
[[nodiscard]] inline Cell nullIfZero(std::int64_t number) {
    return number == 0 ? Cell{} : Cell{number};
}
/// Those of 0..count-1 that are in `bounds`.
[[nodiscard]] IndexRange rowsWithin(IntegerBounds bounds, std::size_t count);

/// The detail columns of a table that shows only a label's name, and their cells.
[[nodiscard]] std::vector<SqlColumn> labelDetails();
[[nodiscard]] Cell labelDetail(const Trace& trace, LabelId label, std::size_t detail);

} // namespace stallview
