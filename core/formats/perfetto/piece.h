#pragma once

#include "core/base/job.h"
#include "core/formats/perfetto/annotations.h"
#include "core/import/event_batch.h"

#include <deque>
#include <span>

namespace stallview::perfetto {

/// A TrackEvent. Its type is given as the phase that Chrome's JSON has for it.
struct TrackEvent {
    static constexpr char kCounterPoint = '#';
    static constexpr char kOtherType = '?';

    Nanos time = 0;
    std::uint64_t track = 0;
    std::uint64_t id = 0;    ///< of a legacy event
    std::int64_t value = 0;  ///< a duration in µs, or the bits of a counter's value
    std::uint32_t clock = 0; ///< 0 is the default
    ArgumentRef arguments = 0;
    std::int32_t pid = 0; ///< if not 0, in place of its track's
    std::int32_t tid = 0; ///< the same
    char phase = 0;
    bool hasTrack = false;
    bool hasValue = false;
    bool isLegacy = false;
    bool hasId : 1 = false;
    bool isIdLocal : 1 = false;
    bool bindsToEnclosing : 1 = false;
    bool isOfProcess : 1 = false; ///< an instant of its whole process
    bool isGlobal : 1 = false;    ///< an instant of the whole trace
};

struct FlowMention {
    std::uint64_t key = 0;
    Event::Kind kind{};
};

/// What few packets have. Each view is a message, or has no data if the packet lacks it.
struct PacketExtras {
    std::string_view defaults;
    std::string_view snapshot;
    std::string_view track;
    std::string_view process;
    std::string_view thread;
    std::string_view systemInfo;
    std::string_view unreadKind; ///< what it holds that is not read
    std::optional<std::int64_t> deltaMicroseconds;
    std::int64_t absoluteMicroseconds = 0;
};

/// What PacketExtras::unreadKind is for the kernel's own tracer.
inline constexpr std::string_view kKernelData = "ftrace";

struct Packet {
    TrackEvent event;      ///< its time and clock are the packet's
    std::string_view body; ///< of the event
    std::uint64_t offset = 0;
    std::uint32_t sequence = 0;
    std::uint32_t label = 0;
    std::uint32_t extras = 0; ///< counts from 1
    // How many the piece has once this packet is in it.
    std::uint32_t textsEnd = 0;
    std::uint32_t flowsEnd = 0;
    bool hasTime = false;
    bool hasEvent = false;
    bool needsState = false;
    bool isEventDamaged : 1 = false;
    bool clearsState : 1 = false;
    bool followsLoss : 1 = false;
    bool isFirst : 1 = false;
};

/// Why nothing from some place on can be read.
struct Breakage {
    std::uint64_t offset = 0;
    std::string_view cause;
};

inline constexpr std::string_view kNoProtobuf = "a packet is not valid protobuf";

/// Some packets, decoded as far as they can be without the file before them. So the pieces of a
/// file decode side by side.
class Piece {
public:
    /// Replaces the contents with the packets in `bytes`, which must outlive them and start at
    /// `offset` in the file. If compressed packets unpack to much, it stops early and returns the
    /// rest of `bytes`.
    std::string_view decode(std::string_view bytes, std::uint64_t offset, const Job& job);

    std::vector<Packet> packets;
    std::vector<PacketExtras> extras;
    std::vector<FlowMention> flows;
    TextReferences texts;
    ArgumentStore arguments;
    std::optional<Breakage> breakage; ///< after the last of the packets

    [[nodiscard]] std::size_t labelCount() const noexcept { return m_labelStarts.size() - 1; }
    /// The numbers in `texts` of a label's name and then of its categories.
    [[nodiscard]] std::span<const std::uint32_t> textsOf(std::uint32_t label) const {
        return {m_labelTexts.data() + m_labelStarts[label],
                m_labelTexts.data() + m_labelStarts[label + 1]};
    }

private:
    /// Leaves in `bytes` what it did not take.
    void addPackets(std::string_view& bytes, std::uint64_t place, bool areUnpacked, const Job& job);
    // These return the cause of a breakage, or nothing.
    std::string_view addPacket(std::string_view bytes, std::uint64_t offset, bool isUnpacked,
                               const Job& job);
    std::string_view addCompressed(Field kind, std::string_view packed, std::uint64_t offset,
                                   const Job& job);

    void defineTexts(std::string_view bytes);
    void decodeEvent(Packet& packet);
    /// Returns `name`, or the legacy event's own if that is empty.
    std::uint32_t decodeLegacy(std::string_view bytes, TrackEvent& event, std::uint32_t name);
    std::uint32_t numberOfLabel(std::uint32_t name);
    void addLabel(std::uint32_t name);
    PacketExtras& extrasOf(Packet& packet);

    ArgumentWriter m_writer{texts};
    Packet m_blank; // quicker to copy than a new one is to clear
    PairTable m_labels;
    std::vector<std::uint32_t> m_labelTexts;
    std::vector<std::size_t> m_labelStarts;
    std::vector<std::uint32_t> m_categories;  // of the event that is being decoded
    std::vector<std::string_view> m_interned; // of the packet that is being decoded
    std::deque<std::string> m_unpacked;
    std::size_t m_unpackedBytes = 0;
    std::size_t m_packetCount = 0;
};

} // namespace stallview::perfetto
