#pragma once

#include "core/formats/darshan/records/module_specs.h"
#include "core/formats/darshan/records/segment_store.h"
#include "core/model/row.h"
#include "core/model/string_table.h"
#include "core/model/value.h"

#include <map>

namespace stallview::darshan {

/// An index into Module::counterNames. 0 is a counter that the module does not have.
using CounterId = StringId;

/// The rank of a record into which those of all ranks were merged.
inline constexpr std::int64_t kAllRanks = -1;
/// What Darshan stores for a counter that it did not measure.
inline constexpr std::int64_t kNotRecorded = -1;

/// Which file, on which rank. The strings are in Log::strings.
struct RecordKey {
    std::uint64_t id = 0;
    std::int64_t rank = 0;
    StringId name = 0;
    StringId mount = 0;
    StringId fsType = 0;
};

struct Record : RecordKey {
    std::uint32_t shape = 0;
    std::size_t firstCell = 0;
};

enum class Direction : std::uint8_t { Read, Write };
inline constexpr std::array kDirections{Direction::Read, Direction::Write};
[[nodiscard]] constexpr std::size_t indexOf(Direction direction) noexcept {
    return static_cast<std::size_t>(direction);
}
[[nodiscard]] constexpr std::string_view nameOf(Direction direction) noexcept {
    return direction == Direction::Read ? "read" : "write";
}

/// One rank's traced operations on one file: its writes, then its reads.
struct DxtRecord : RecordKey {
    StringId host = 0;
    std::size_t firstWrite = 0; ///< these index Module::segments
    std::size_t firstRead = 0;
    std::size_t end = 0;

    [[nodiscard]] IndexRange segmentsOf(Direction direction) const noexcept {
        return direction == Direction::Write ? IndexRange{firstWrite, firstRead}
                                             : IndexRange{firstRead, end};
    }
    [[nodiscard]] Direction directionOf(std::size_t segment) const noexcept {
        return segment < firstRead ? Direction::Write : Direction::Read;
    }
};

/// What a log holds for one module. Records differ in which counters they have (a Lustre file has
/// one for each stripe), so each refers to a shape: the list of its counters.
struct Module {
    ModuleId id = ModuleId::Posix;
    bool present = false;
    bool partial = false;   ///< Darshan ran out of room, so every total is a lower bound
    bool hasHeader = false; ///< the first entry describes the module and is not a record
    std::uint32_t version = 0;
    std::uint64_t storedBytes = 0;

    std::vector<Record> entries;
    StringTable counterNames;
    std::vector<CounterType> counterTypes{CounterType::Integer};
    std::vector<std::vector<CounterId>> shapes;
    std::vector<std::int64_t> cells; ///< an integer, a double's bits or an index into `texts`
    StringTable texts;

    std::vector<DxtRecord> traced;
    SegmentStore segments;

    [[nodiscard]] std::string_view name() const { return specOf(id).name; }
    [[nodiscard]] std::span<const Record> records() const noexcept {
        return std::span(entries).subspan(hasHeader ? 1 : 0);
    }
    [[nodiscard]] std::size_t recordCount() const noexcept {
        return records().size() + traced.size();
    }
    [[nodiscard]] const std::vector<CounterId>& countersOf(const Record& record) const noexcept {
        return shapes[record.shape];
    }

    /// Finds or adds a counter by its full name.
    CounterId addCounter(std::string_view fullName);
    /// By its name without the module's prefix: "BYTES_READ".
    [[nodiscard]] CounterId counter(std::string_view shortName) const;
    /// Those of expandNames(pattern) that the module has.
    [[nodiscard]] std::vector<CounterId> counters(std::string_view pattern) const;

    /// The counter at `position` in the record's shape. NULL if it was not recorded; a record id
    /// is text, as it may not fit a signed integer.
    [[nodiscard]] Value valueAt(const Record& record, std::size_t position) const;
    /// Empty if it was not recorded or is not a quantity.
    [[nodiscard]] std::optional<double> numberAt(const Record& record,
                                                 std::size_t position) const noexcept;
    [[nodiscard]] std::optional<double> number(const Record& record,
                                               CounterId which) const noexcept;
    /// For sums: 0 where number() is empty.
    [[nodiscard]] double amount(const Record& record, CounterId which) const noexcept {
        return number(record, which).value_or(0);
    }
    [[nodiscard]] double amount(const Record& record,
                                std::span<const CounterId> which) const noexcept;

    /// The record that holds a segment. O(log n).
    [[nodiscard]] const DxtRecord& recordOfSegment(std::size_t segment) const noexcept;
};

/// Adds records to a module: put() each counter, then finish().
class RecordAppender {
public:
    explicit RecordAppender(Module& module) : m_module(&module) {}

    void put(CounterId counter, std::int64_t cell) {
        m_shape.push_back(counter);
        m_module->cells.push_back(cell);
    }
    void put(std::string_view counter, std::int64_t cell) {
        put(m_module->addCounter(counter), cell);
    }
    void putText(std::string_view counter, std::string_view text);
    /// The counters put since the last finish().
    [[nodiscard]] const std::vector<CounterId>& pending() const noexcept { return m_shape; }
    void finish(const RecordKey& key);

private:
    Module* m_module;
    std::vector<CounterId> m_shape;
    std::map<std::vector<CounterId>, std::uint32_t> m_shapeNumbers;
};

} // namespace stallview::darshan
