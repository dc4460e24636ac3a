#include "core/formats/perfetto/piece.h"

#include "core/formats/perfetto/framing.h"
#include "core/io/codecs.h"

#include <bit>

namespace stallview::perfetto {
namespace {

/// The empty text is each piece's first.
constexpr std::uint32_t kNoName = 0;

[[gnu::noinline]] std::string_view unreadKindOf(Field field) {
    switch (field) {
    case sized(1):
        return kKernelData;
    case sized(7):
    case sized(9):
    case sized(38):
    case sized(40):
        return "system statistics";
    case sized(37):
    case sized(56):
    case sized(73):
        return "memory profiles";
    case sized(39):
        return "Android's log";
    case sized(52):
    case sized(53):
        return "GPU counters and render stages";
    case sized(54):
    case sized(66):
        return "stack samples";
    case sized(76):
        return "frame timelines";
    case sized(95):
        return "Windows events";
    default:
        return {};
    }
}

std::string_view causeOf(Framing framing) {
    return framing == Framing::TooLong ? "a packet is longer than the limit of 64 MiB"
                                       : "no packet starts there";
}

char phaseOfType(std::uint64_t type) {
    static constexpr std::array kPhases = {'\0', 'B', 'E', 'i', TrackEvent::kCounterPoint};
    return type < kPhases.size() ? kPhases[type] : TrackEvent::kOtherType;
}

} // namespace

std::string_view Piece::decode(std::string_view bytes, std::uint64_t offset, const Job& job) {
    packets.clear();
    extras.clear();
    flows.clear();
    texts.clear();
    arguments = {};
    breakage.reset();
    m_labels.clear();
    m_labelTexts.clear();
    m_labelStarts.assign(1, 0);
    m_categories.clear();
    numberOfLabel(texts.literal({}));
    m_unpacked.clear();
    m_unpackedBytes = 0;

    addPackets(bytes, offset + bytes.size(), false, job);
    arguments.seal();
    return breakage ? std::string_view() : bytes;
}

/// `place` is where `bytes` end in the file or, if they were unpacked, where their packet starts.
[[gnu::flatten, gnu::noinline]] void Piece::addPackets(std::string_view& bytes, std::uint64_t place,
                                                       bool areUnpacked, const Job& job) {
    constexpr std::size_t kMostUnpacked = 16 << 20;
    std::string_view rest = bytes;
    while (!rest.empty() && !breakage && (areUnpacked || m_unpackedBytes < kMostUnpacked)) {
        skipPadding(rest);
        const std::uint64_t start = areUnpacked ? place : place - rest.size();
        std::string_view packet;
        const Framing framing = takePacket(rest, packet);
        const std::string_view cause =
            framing == Framing::Whole ? addPacket(packet, start, areUnpacked, job)
            : framing == Framing::End ? ""
            : areUnpacked             ? "compressed packets hold something that is no packet"
                                      : causeOf(framing);
        if (!cause.empty())
            breakage = {start, cause};
    }
    bytes = rest;
}

inline std::string_view Piece::addPacket(std::string_view bytes, std::uint64_t offset,
                                         bool isUnpacked, const Job& job) {
    using namespace packet_field;
    if (bytes.empty())
        return {};
    if (++m_packetCount % 4096 == 0)
        job.checkpoint();
    Packet& packet = packets.emplace_back(m_blank);
    packet.offset = offset;
    Field compression = 0;
    std::string_view packed;
    m_interned.clear();
    try {
        for (Message message(bytes); message.next();) {
            switch (const Field field = message.field()) {
            case kTimestamp:
                packet.event.time = message.number<std::int64_t>();
                packet.hasTime = true;
                break;
            case kClock:
                packet.event.clock = message.number<std::uint32_t>();
                break;
            case kSequence:
                packet.sequence = message.number<std::uint32_t>();
                break;
            case kFlags: {
                const std::uint64_t flags = message.number();
                if ((flags & 1) != 0)
                    packet.clearsState = true;
                packet.needsState = (flags & 2) != 0;
                break;
            }
            case kTrackEvent:
                packet.body = message.bytes();
                packet.hasEvent = true;
                break;
            case kInternedData:
                m_interned.push_back(message.bytes());
                break;
            case kStateCleared:
                packet.clearsState |= message.flag();
                break;
            case kPreviousDropped:
                packet.followsLoss = message.flag();
                break;
            case kFirstOfSequence:
                packet.isFirst = message.flag();
                break;
            case kDefaults:
                extrasOf(packet).defaults = message.bytes();
                break;
            case kClockSnapshot:
                extrasOf(packet).snapshot = message.bytes();
                break;
            case kTrack:
                extrasOf(packet).track = message.bytes();
                break;
            case kProcess:
                extrasOf(packet).process = message.bytes();
                break;
            case kThread:
                extrasOf(packet).thread = message.bytes();
                break;
            case kSystemInfo:
                extrasOf(packet).systemInfo = message.bytes();
                break;
            case kZlibPackets:
            case kZstdPackets:
                compression = field;
                packed = message.bytes();
                break;
            default:
                if (message.isSized()) {
                    if (const std::string_view kind = unreadKindOf(field); !kind.empty())
                        extrasOf(packet).unreadKind = kind;
                }
                message.skip();
            }
        }
        if (compression == 0) {
            texts.enter(packet.sequence, packet.clearsState);
            for (const std::string_view interned : m_interned)
                defineTexts(interned);
        }
    } catch (const protozero::exception&) {
        packets.pop_back();
        return kNoProtobuf;
    }
    if (compression != 0) {
        packets.pop_back();
        return isUnpacked ? "compressed packets hold compressed packets"
                          : addCompressed(compression, packed, offset, job);
    }
    try {
        if (packet.hasEvent)
            decodeEvent(packet);
    } catch (const protozero::exception&) {
        packet.isEventDamaged = true;
    }
    packet.textsEnd = static_cast<std::uint32_t>(texts.all().size());
    packet.flowsEnd = static_cast<std::uint32_t>(flows.size());
    return {};
}

[[gnu::noinline]] std::string_view Piece::addCompressed(Field kind, std::string_view packed,
                                                        std::uint64_t offset, const Job& job) {
    constexpr std::string_view kDamaged = "compressed packets cannot be unpacked";
    constexpr std::size_t kUsualRatio = 8;
    job.checkpoint();
    const std::unique_ptr<Decoder> decoder =
        kind == packet_field::kZlibPackets ? newZlibDecoder() : newZstdDecoder();
    std::string& unpacked = m_unpacked.emplace_back(
        std::clamp<std::size_t>(kUsualRatio * packed.size(), 1, kMaxRecordBytes), '\0');
    std::size_t size = 0;
    for (Decoder::Status status{}; status != Decoder::Status::Finished;) {
        if (size > kMaxRecordBytes)
            return "compressed packets unpack to more than the limit of 64 MiB";
        if (size == unpacked.size())
            unpacked.resize(std::min(2 * size, kMaxRecordBytes + 1));
        std::span<char> room = std::span(unpacked).subspan(size);
        const std::size_t before = packed.size() + room.size();
        status = decoder->decode(packed, room);
        size = unpacked.size() - room.size();
        if (status == Decoder::Status::Damaged ||
            (status == Decoder::Status::Unfinished && packed.size() + room.size() == before))
            return kDamaged;
    }
    m_unpackedBytes += unpacked.size();

    std::string_view rest(unpacked.data(), size);
    addPackets(rest, offset, true, job);
    return {};
}

[[gnu::noinline]] void Piece::defineTexts(std::string_view bytes) {
    using namespace interned_field;
    for (Message tables(bytes); tables.next();) {
        const TextTable table = tables.field() == kCategories      ? TextTable::Categories
                                : tables.field() == kNames         ? TextTable::Names
                                : tables.field() == kArgumentNames ? TextTable::ArgumentNames
                                : tables.field() == kStrings       ? TextTable::Strings
                                : tables.field() == kLocations     ? TextTable::Locations
                                                                   : TextTable::Count;
        if (table == TextTable::Count) {
            tables.skip();
            continue;
        }
        const std::string_view whole = tables.bytes();
        std::uint64_t id = 0;
        std::string_view text;
        for (Message entry(whole); entry.next();) {
            if (entry.field() == kId)
                id = entry.number();
            else if (entry.field() == kText)
                text = entry.bytes();
            else
                entry.skip();
        }
        texts.define(table, id, table == TextTable::Locations ? whole : text);
    }
}

inline void Piece::decodeEvent(Packet& packet) {
    using namespace event_field;
    TrackEvent& event = packet.event;
    std::string_view legacy;
    const auto addFlows = [this](const auto& keys, bool areLast) {
        for (const std::uint64_t key : keys)
            flows.push_back({key, areLast ? Event::Kind::FlowLast : Event::Kind::FlowStep});
    };
    m_writer.clear();
    m_categories.clear();
    std::uint32_t name = kNoName;
    for (Message message(packet.body); message.next();) {
        switch (const Field field = message.field()) {
        case kType:
            event.phase = phaseOfType(message.number());
            break;
        case kTrack:
            event.track = message.number();
            event.hasTrack = true;
            break;
        case kNameId:
            name = texts.interned(TextTable::Names, message.number());
            break;
        case kName:
            name = texts.literal(message.bytes());
            break;
        case kCategoryId:
            m_categories.push_back(texts.interned(TextTable::Categories, message.number()));
            break;
        case kCategoryIds:
            for (const std::uint64_t id : message.numbers())
                m_categories.push_back(texts.interned(TextTable::Categories, id));
            break;
        case kCategory:
            m_categories.push_back(texts.literal(message.bytes()));
            break;
        case kAnnotation:
            m_writer.addAnnotation(message.bytes());
            break;
        case kLocation:
            m_writer.addLocation(message.bytes());
            break;
        case kLocationId:
            m_writer.addInternedLocation(message.number());
            break;
        case kInteger:
        case kReal:
            event.value = std::bit_cast<std::int64_t>(
                field == kReal ? std::bit_cast<double>(message.bits())
                               : static_cast<double>(message.number<std::int64_t>()));
            event.hasValue = true;
            break;
        case kFlow:
        case kLastFlow:
            addFlows(std::array{message.bits()}, field == kLastFlow);
            break;
        case kFlows:
        case kLastFlows:
            addFlows(message.fixedNumbers(), field == kLastFlows);
            break;
        case kOldFlow:
        case kOldLastFlow:
            addFlows(std::array{message.number()}, field == kOldLastFlow);
            break;
        case kOldFlows:
        case kOldLastFlows:
            addFlows(message.numbers(), field == kOldLastFlows);
            break;
        case kLegacy:
            legacy = message.bytes();
            break;
        case kAbsoluteTime:
            extrasOf(packet).absoluteMicroseconds = message.number<std::int64_t>();
            break;
        case kTimeDelta:
            extrasOf(packet).deltaMicroseconds = message.number<std::int64_t>();
            break;
        default:
            message.skip();
        }
    }
    if (!legacy.empty())
        name = decodeLegacy(legacy, event, name);
    if (event.phase != TrackEvent::kCounterPoint && event.phase != 'C')
        event.arguments = m_writer.storeIn(arguments);
    // Most ends have neither name nor category, and keep the first label.
    if (name != kNoName || !m_categories.empty())
        packet.label = numberOfLabel(name);
}

std::uint32_t Piece::numberOfLabel(std::uint32_t name) {
    std::uint64_t hash = hashed(bytesOf(&name, 1), 0);
    for (const std::uint32_t category : m_categories)
        hash = hashed(bytesOf(&category, 1), hash);
    const std::uint32_t number = m_labels.numberOf(hash);
    if (number == labelCount()) [[unlikely]]
        addLabel(name);
    return number;
}

[[gnu::noinline]] void Piece::addLabel(std::uint32_t name) {
    m_labelTexts.push_back(name);
    m_labelTexts.insert(m_labelTexts.end(), m_categories.begin(), m_categories.end());
    m_labelStarts.push_back(m_labelTexts.size());
}

[[gnu::noinline]] std::uint32_t Piece::decodeLegacy(std::string_view bytes, TrackEvent& event,
                                                    std::uint32_t name) {
    using namespace legacy_field;
    constexpr std::array kFlowKinds = {Event::Kind::FlowFinish, Event::Kind::FlowStart,
                                       Event::Kind::FlowStep};
    constexpr std::uint64_t kGlobalScope = 1;
    constexpr std::uint64_t kProcessScope = 2;
    // Chrome adds a legacy event to events that have a type, for their flows.
    event.isLegacy = event.phase == 0;
    std::string_view idScope;
    std::optional<std::uint64_t> bindId;
    std::uint64_t direction = 0;
    for (Message message(bytes); message.next();) {
        const Field field = message.field();
        if (field == kIdScope) {
            idScope = message.bytes();
            continue;
        }
        if (!message.isVarint()) {
            message.skip();
            continue;
        }
        const std::uint64_t number = message.number();
        if (field == kPhase && event.isLegacy) {
            event.phase =
                number >= 'A' && number <= 'z' ? static_cast<char>(number) : TrackEvent::kOtherType;
        } else if (field == kNameId && name == kNoName) {
            name = texts.interned(TextTable::Names, number);
        } else if (field == kDuration && event.isLegacy) {
            event.value = static_cast<std::int64_t>(number);
            event.hasValue = true;
        } else if (field == kUnscopedId || field == kLocalId || field == kGlobalId) {
            event.id = number;
            event.hasId = true;
            event.isIdLocal = field == kLocalId;
        } else if (field == kBindId) {
            bindId = number;
        } else if (field == kFlowDirection) {
            direction = number;
        } else if (field == kBindsToEnclosing) {
            event.bindsToEnclosing = number != 0;
        } else if (field == kInstantScope) {
            event.isGlobal = number == kGlobalScope;
            event.isOfProcess = number == kProcessScope;
        } else if (field == kPid || field == kTid) {
            (field == kPid ? event.pid : event.tid) = static_cast<std::int32_t>(number);
        }
    }
    if (!idScope.empty())
        event.id = hashed(idScope, event.id);
    if (bindId && direction >= 1 && direction <= kFlowKinds.size())
        flows.push_back({hashed("bind_id", *bindId), kFlowKinds[direction - 1]});
    return name;
}

[[gnu::noinline]] PacketExtras& Piece::extrasOf(Packet& packet) {
    if (packet.extras == 0) {
        extras.emplace_back();
        packet.extras = static_cast<std::uint32_t>(extras.size());
    }
    return extras.back();
}

} // namespace stallview::perfetto
