#pragma once

#include <cstdint>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <utility>

// The fields of Perfetto's messages that are read. No other is ever looked into, which keeps
// command lines, the session's set-up and logs out of the trace.
namespace stallview::perfetto {

/// A field's number and wire type, so that a field of another type is skipped as unknown.
using Field = std::uint32_t;

[[nodiscard]] constexpr Field varint(std::uint32_t number) noexcept {
    return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}
[[nodiscard]] constexpr Field fixed(std::uint32_t number) noexcept {
    return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed64);
}
/// A string, a message or a packed list.
[[nodiscard]] constexpr Field sized(std::uint32_t number) noexcept {
    return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

/// Goes through a message's fields. Throws protozero::exception if it is damaged.
///
/// A packet is some tens of bytes, so the functions that see every packet are flattened, and what
/// they seldom call is kept out of line. A field that a caller knows is valid, so only the others
/// go through pbf_reader's checks.
class Message {
public:
    explicit Message(std::string_view bytes) noexcept
        : m_next(bytes.data()), m_end(bytes.data() + bytes.size()) {}

    /// Moves to the next field. The value of the one before must have been taken or skipped.
    [[nodiscard]] bool next() {
        if (m_next == m_end)
            return false;
        m_start = m_next;
        m_field = number<Field>();
        return true;
    }
    /// Moves to the next field of one kind.
    [[nodiscard]] bool find(Field wanted) {
        for (; next(); skip()) {
            if (field() == wanted)
                return true;
        }
        return false;
    }

    [[nodiscard]] Field field() const noexcept { return m_field; }
    [[nodiscard]] bool isVarint() const noexcept {
        return m_field != 0 && m_field == varint(m_field >> 3);
    }
    [[nodiscard]] bool isSized() const noexcept {
        return m_field > 7 && m_field == sized(m_field >> 3);
    }

    void skip() {
        if (isVarint())
            static_cast<void>(number());
        else if (isSized())
            static_cast<void>(bytes());
        else
            m_next = endOfField(m_start, m_end);
    }
    template <class Integer = std::uint64_t>
    [[nodiscard]] Integer number() {
        return static_cast<Integer>(protozero::decode_varint(&m_next, m_end));
    }
    [[nodiscard]] bool flag() { return number() != 0; }
    [[nodiscard]] std::uint64_t bits() {
        return *protozero::const_fixed_iterator<std::uint64_t>(take(sizeof(std::uint64_t)).data());
    }
    [[nodiscard]] std::string_view bytes() { return take(number()); }
    [[nodiscard]] auto numbers() { return takeField().get_packed_uint64(); }
    [[nodiscard]] auto fixedNumbers() { return takeField().get_packed_fixed64(); }

private:
    static protozero::pbf_reader readerAt(const char* start, const char* end) {
        protozero::pbf_reader reader(start, static_cast<std::size_t>(end - start));
        reader.next();
        return reader;
    }
    [[gnu::noinline]] static const char* endOfField(const char* start, const char* end) {
        protozero::pbf_reader reader = readerAt(start, end);
        reader.skip();
        return end - reader.length();
    }
    protozero::pbf_reader takeField() {
        skip();
        return readerAt(m_start, m_next);
    }
    std::string_view take(std::uint64_t size) {
        if (size > static_cast<std::uint64_t>(m_end - m_next))
            throw protozero::end_of_buffer_exception();
        return {std::exchange(m_next, m_next + size), size};
    }

    const char* m_next;
    const char* m_end;
    const char* m_start = nullptr; // of the current field
    Field m_field = 0;
};

/// Finds the last message of one kind in another.
[[nodiscard]] inline std::string_view sizedField(std::string_view bytes, Field field) {
    std::string_view found;
    for (Message message(bytes); message.find(field);)
        found = message.bytes();
    return found;
}

[[nodiscard]] inline std::optional<std::uint64_t> varintField(std::string_view bytes, Field field) {
    std::optional<std::uint64_t> found;
    for (Message message(bytes); message.find(field);)
        found = message.number();
    return found;
}

// clang-format off
namespace packet_field {
inline constexpr Field kClockSnapshot = sized(6), kTimestamp = varint(8), kSequence = varint(10),
    kTrackEvent = sized(11), kInternedData = sized(12), kFlags = varint(13),
    kStateCleared = varint(41), kPreviousDropped = varint(42), kProcess = sized(43),
    kThread = sized(44), kSystemInfo = sized(45), kZlibPackets = sized(50), kClock = varint(58),
    kDefaults = sized(59), kTrack = sized(60), kFirstOfSequence = varint(87),
    kZstdPackets = sized(133);
}
namespace system_field {
inline constexpr Field kServiceVersion = sized(4);
}
namespace defaults_field {
inline constexpr Field kClock = varint(58), kEventDefaults = sized(11), kTrack = varint(11);
}
namespace snapshot_field {
inline constexpr Field kClock = sized(1), kPrimary = varint(2);
}
namespace clock_field {
inline constexpr Field kId = varint(1), kValue = varint(2), kIsIncremental = varint(3),
    kUnit = varint(4);
}
namespace interned_field {
inline constexpr Field kCategories = sized(1), kNames = sized(2), kArgumentNames = sized(3),
    kLocations = sized(4), kStrings = sized(29), kId = varint(1), kText = sized(2);
}
namespace location_field {
inline constexpr Field kFile = sized(2), kFunction = sized(3), kLine = varint(4);
}
namespace track_field {
inline constexpr Field kUuid = varint(1), kName = sized(2), kProcess = sized(3), kThread = sized(4),
    kParent = varint(5), kCounter = sized(8), kStaticName = sized(10), kRank = varint(12);
}
namespace process_field {
inline constexpr Field kPid = varint(1), kName = sized(6);
}
namespace thread_field {
inline constexpr Field kPid = varint(1), kTid = varint(2), kName = sized(5),
    kReferenceTime = varint(6);
}
namespace counter_field {
inline constexpr Field kUnit = varint(3), kMultiplier = varint(4), kIsIncremental = varint(5),
    kUnitName = sized(6);
}
namespace event_field {
inline constexpr Field kTimeDelta = varint(1), kCategoryId = varint(3), kCategoryIds = sized(3),
    kAnnotation = sized(4), kLegacy = sized(6), kType = varint(9), kNameId = varint(10),
    kTrack = varint(11), kAbsoluteTime = varint(16), kCategory = sized(22), kName = sized(23),
    kInteger = varint(30), kLocation = sized(33), kLocationId = varint(34), kOldFlow = varint(36),
    kOldFlows = sized(36), kOldLastFlow = varint(42), kOldLastFlows = sized(42), kReal = fixed(44),
    kFlow = fixed(47), kFlows = sized(47), kLastFlow = fixed(48), kLastFlows = sized(48);
}
namespace legacy_field {
inline constexpr Field kNameId = varint(1), kPhase = varint(2), kDuration = varint(3),
    kUnscopedId = varint(6), kIdScope = sized(7), kBindId = varint(8), kLocalId = varint(10),
    kGlobalId = varint(11), kBindsToEnclosing = varint(12), kFlowDirection = varint(13),
    kInstantScope = varint(14), kPid = varint(18), kTid = varint(19);
}
namespace annotation_field {
inline constexpr Field kNameId = varint(1), kBool = varint(2), kUnsigned = varint(3),
    kSigned = varint(4), kReal = fixed(5), kString = sized(6), kPointer = varint(7),
    kNested = sized(8), kJson = sized(9), kName = sized(10), kMember = sized(11),
    kElement = sized(12), kStringId = varint(17);
}
namespace nested_field {
inline constexpr Field kType = varint(1), kKey = sized(2), kMember = sized(3), kElement = sized(4),
    kSigned = varint(5), kReal = fixed(6), kBool = varint(7), kString = sized(8);
}
// clang-format on

} // namespace stallview::perfetto
