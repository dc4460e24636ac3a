#include "core/formats/darshan/sql_tables.h"

#include "core/formats/darshan/records/log.h"

#include <algorithm>

namespace stallview::darshan {
namespace {

/// The rows that one log, or one module of it, adds to a table.
struct TablePart {
    LogRef ref;
    const Module* module = nullptr;
    std::size_t firstRow = 0;

    [[nodiscard]] Value text(StringId id) const { return std::string(ref.log->strings[id]); }
};

/// Rows are counted from 0 within their part, and columns from 0 after `source`.
using PartCell = Value (*)(const TablePart&, std::size_t row, std::size_t column);

enum class PartPer : std::uint8_t { Log, Module };

SqlTable tableOfParts(const TracePtr& trace, std::string name, std::string_view columns,
                      PartPer per, std::size_t (*rowsOf)(const TablePart&), PartCell cell) {
    std::vector<TablePart> parts;
    std::size_t rows = 0;
    for (const LogRef& ref : logsOf(*trace)) {
        const std::size_t count = per == PartPer::Log ? 1 : kModuleCount;
        for (const Module& module : std::span(ref.log->modules).first(count)) {
            TablePart part{ref, &module, rows};
            rows += rowsOf(part);
            if (rows > part.firstRow)
                parts.push_back(std::move(part));
        }
    }
    return {std::move(name), expandNames("source " + std::string(columns)), [rows] { return rows; },
            [trace, parts = std::move(parts), cell](std::size_t row, std::size_t column) -> Value {
                const TablePart& part = *std::prev(std::ranges::partition_point(
                    parts, [&](const TablePart& one) { return one.firstRow <= row; }));
                if (column == 0)
                    return trace->sources[part.ref.source].path;
                return cell(part, row - part.firstRow, column - 1);
            }};
}

/// The columns `module, record_id, rank, name, mount, fs_type`.
Value keyCell(const TablePart& part, const RecordKey& record, std::size_t column) {
    switch (column) {
    case 0:
        return std::string(part.module->name());
    case 1:
        return std::to_string(record.id);
    case 2:
        return record.rank;
    case 3:
        return part.text(record.name);
    default:
        return part.text(column == 4 ? record.mount : record.fsType);
    }
}

Value moduleCell(const TablePart& part, std::size_t /*row*/, std::size_t column) {
    const Module& module = *part.module;
    if (column == 0)
        return std::string(module.name());
    const std::array<std::uint64_t, 4> numbers{module.version, module.recordCount(),
                                               module.storedBytes, module.partial ? 1U : 0U};
    return static_cast<std::int64_t>(numbers[column - 1]);
}

Value counterCell(const TablePart& part, std::size_t row, std::size_t column) {
    const Module& module = *part.module;
    if (column == 0)
        return std::string(module.name());
    const Record& record = *std::prev(std::ranges::partition_point(
        module.entries, [&](const Record& one) { return one.firstCell <= row; }));
    const std::size_t position = row - record.firstCell;
    if (column < 4)
        return keyCell(part, record, column);
    if (column == 4)
        return std::string(module.counterNames[module.countersOf(record)[position]]);
    return module.valueAt(record, position);
}

Value segmentCell(const TablePart& part, std::size_t row, std::size_t column) {
    if (column >= 7) {
        const Segment segment = part.module->segments.at(row);
        if (column == 7 && segment.offset == kNotRecorded)
            return {};
        return std::array{segment.offset, segment.length, part.ref.start + segment.start,
                          segment.duration}[column - 7];
    }
    const DxtRecord& record = part.module->recordOfSegment(row);
    const Direction direction = record.directionOf(row);
    switch (column) {
    case 3:
        return part.text(record.host);
    case 4:
        return part.text(record.name);
    case 5:
        return std::string(nameOf(direction));
    case 6:
        return static_cast<std::int64_t>(row - record.segmentsOf(direction).first);
    default:
        return keyCell(part, record, column);
    }
}

} // namespace

std::vector<SqlTable> sqlTables(const TracePtr& trace) {
    using std::size_t;
    return {
        tableOfParts(
            trace, "darshan_module", "module version records bytes partial", PartPer::Module,
            [](const TablePart& part) -> size_t { return part.module->present ? 1 : 0; },
            moduleCell),
        tableOfParts(
            trace, "darshan_mount", "mount fs_type", PartPer::Log,
            [](const TablePart& part) { return part.ref.log->mounts.size(); },
            [](const TablePart& part, size_t row, size_t column) -> Value {
                const Mount& mount = part.ref.log->mounts[row];
                return column == 0 ? mount.path : mount.fsType;
            }),
        tableOfParts(
            trace, "darshan_name", "record_id name", PartPer::Log,
            [](const TablePart& part) { return part.ref.log->names.size(); },
            [](const TablePart& part, size_t row, size_t column) -> Value {
                const auto [id, name] = part.ref.log->names[row];
                return column == 0 ? Value(std::to_string(id)) : part.text(name);
            }),
        tableOfParts(
            trace, "darshan_record", "module record_id rank name mount fs_type", PartPer::Module,
            [](const TablePart& part) {
                return part.module->id == ModuleId::Heatmap ? 0 : part.module->records().size();
            },
            [](const TablePart& part, size_t row, size_t column) {
                return keyCell(part, part.module->records()[row], column);
            }),
        tableOfParts(
            trace, "darshan_counter", "module record_id rank name counter value", PartPer::Module,
            [](const TablePart& part) { return part.module->cells.size(); }, counterCell),
        tableOfParts(
            trace, "darshan_dxt", "module record_id rank host name op segment offset length ts dur",
            PartPer::Module, [](const TablePart& part) { return part.module->segments.size(); },
            segmentCell),
    };
}

} // namespace stallview::darshan
