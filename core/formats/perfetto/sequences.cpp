#include "core/formats/perfetto/sequences.h"

#include "core/base/error.h"
#include "core/base/sorting.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/event_format.h"

#include <bit>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview::perfetto {
namespace {

constexpr Trouble kKernelDataNotRead{"kernel_data_not_read",
                                     "the kernel's events, such as scheduling and Android's own "
                                     "slices, are not read; Perfetto shows them"};

bool isPresent(std::string_view message) {
    return message.data() != nullptr;
}

} // namespace

Sequences::Sequences(const Input& input) : m_sink(eventSinkFor("perfetto", input)) {
    // The sink's own store stays empty, since an event can wait for longer than its batch lasts.
    m_facts.presentArguments = [this](const ArgumentStore&) {
        return std::make_shared<const InternedArguments>(m_arguments);
    };
}

void Sequences::add(Piece& piece, const Job& job) {
    constexpr std::size_t kMostKnownLabels = 1 << 16;
    if (m_breakage)
        return;
    if (m_knownLabels.size() > kMostKnownLabels)
        m_knownLabels.clear();
    m_texts.clear();
    m_labels.assign(piece.labelCount(), nullptr);
    m_argumentBase = m_arguments.append(piece.arguments);
    m_breakage = piece.breakage;
    Checkpoints checkpoints(job);
    const FlowMention* flows = piece.flows.data();
    for (const Packet& packet : piece.packets) {
        checkpoints.step();
        const FlowMention* flowsEnd = piece.flows.data() + packet.flowsEnd;
        try {
            addPacket(piece, packet, {flows, flowsEnd}, job);
        } catch (const protozero::exception&) {
            m_breakage = {packet.offset, kNoProtobuf};
            break;
        }
        flows = flowsEnd;
    }
    m_texts.resize(piece.texts.all().size());
    m_arguments.setTexts(m_argumentBase, m_texts);
    m_router.flush();
}

[[gnu::noinline]] Sequences::Sequence& Sequences::enter(const Packet& packet) {
    const auto [entry, isNew] = m_sequences.try_emplace(packet.sequence);
    m_last = &*entry;
    Sequence& sequence = m_last->second;
    // The SDK says of each sequence's first packet that it follows a loss.
    if (packet.followsLoss && !isNew && !packet.isFirst)
        warnAt(m_diagnostics,
               {"packets_lost", "the recorder lost packets, so a gap may be no wait; give it a "
                                "larger buffer"},
               packet.offset);
    if (packet.clearsState || isNew)
        sequence.state = {.era = ++m_eraCount};
    if (packet.clearsState || packet.followsLoss)
        sequence.isValid = packet.clearsState;
    return sequence;
}

[[gnu::flatten, gnu::noinline]] void Sequences::addPacket(const Piece& piece, const Packet& packet,
                                                          std::span<const FlowMention> flows,
                                                          const Job& job) {
    static constexpr PacketExtras kNoExtras;
    const PacketExtras& extras = packet.extras != 0 ? piece.extras[packet.extras - 1] : kNoExtras;
    const bool goesOn = m_last != nullptr && m_last->first == packet.sequence &&
                        !packet.clearsState && !packet.followsLoss;
    Sequence& sequence = goesOn ? m_last->second : enter(packet);
    State& state = sequence.state;
    if (m_texts.size() < packet.textsEnd) [[unlikely]]
        resolveTexts(piece, packet.textsEnd, state);
    if (packet.extras != 0) [[unlikely]]
        readSettings(extras, sequence);
    if (packet.needsState && !sequence.isValid) {
        if (packet.hasEvent)
            warnAt(m_diagnostics,
                   {"state_lost", "events were skipped because earlier packets that they depend on "
                                  "are missing, as when a ring buffer wraps"},
                   packet.offset);
        return;
    }

    ResolvedEvent event{packet.event, {}, state.era, packet.offset};
    if (event.clock == 0)
        event.clock = state.defaultClock;
    bool hasTime = packet.hasTime && (!isSequenceClock(event.clock) ||
                                      sequence.clocks.convert(event.clock, event.time));
    if (packet.extras != 0) [[unlikely]]
        readDescriptors(extras, sequence);
    if (!packet.hasEvent)
        return;
    if (packet.isEventDamaged)
        return warnAt(m_diagnostics, {"damaged_events", "damaged events were skipped"},
                      packet.offset);
    if (extras.absoluteMicroseconds != 0 || (extras.deltaMicroseconds && sequence.microseconds)) {
        std::int64_t microseconds = extras.absoluteMicroseconds;
        if (microseconds == 0)
            sequence.microseconds = microseconds = saturatingAdd(
                sequence.microseconds.value_or(0), extras.deltaMicroseconds.value_or(0));
        event.time = scaledTime(microseconds, kMicrosecond);
        event.clock = kMonotonicClock;
        hasTime = true;
    }
    if (!hasTime || !isValidTime(event.time))
        return warnAt(m_diagnostics, kNoTime, packet.offset);

    // Chrome gives its legacy events the track 0, although they belong to their writer's process.
    if (!event.hasTrack || (event.isLegacy && event.track == 0))
        event.track = state.defaultTrack.value_or(sequence.thread);
    if (event.arguments != 0)
        event.arguments += m_argumentBase;
    if (m_labels[packet.label] == nullptr) [[unlikely]]
        m_labels[packet.label] = &labelOf(piece, packet.label, job);
    EventLabel& label = *m_labels[packet.label];
    if (label.isUnknown)
        warnAt(m_diagnostics, {"unknown_name", "events have a name that the file does not define"},
               packet.offset);
    if (event.phase == 'C')
        return addLegacyCounters(event, label.name, annotationsOf(packet, state), job);
    if (event.phase == 'B' && label.work != amd::Work::None)
        event.device = amd::placementOf(label.work, label.name, annotationsOf(packet, state));
    m_router.add(event, label, flows);
}

[[gnu::noinline]] void Sequences::resolveTexts(const Piece& piece, std::size_t end, State& state) {
    while (m_texts.size() < end) {
        const TextReference& reference = piece.texts.all()[m_texts.size()];
        Table& table = state.texts[static_cast<std::size_t>(reference.table)];
        const std::string*& text = m_texts.emplace_back();
        if (reference.kind == TextReference::Kind::Definition) {
            text = m_arguments.keep(reference.text);
            table.define(reference.id, text);
        } else if (reference.kind == TextReference::Kind::Use) {
            text = table.find(reference.id);
        }
    }
}

[[gnu::noinline]] void Sequences::readSettings(const PacketExtras& extras, Sequence& sequence) {
    if (isPresent(extras.defaults)) {
        using namespace defaults_field;
        sequence.state.defaultClock =
            static_cast<std::uint32_t>(varintField(extras.defaults, kClock).value_or(0));
        sequence.state.defaultTrack =
            varintField(sizedField(extras.defaults, kEventDefaults), kTrack);
    }
    if (isPresent(extras.snapshot)) {
        const ClockSnapshot snapshot(extras.snapshot);
        m_router.addSnapshot(snapshot);
        sequence.clocks.add(snapshot, m_router.clock().id());
    }
    if (!extras.unreadKind.empty())
        ++m_unread[extras.unreadKind];
}

[[gnu::noinline]] void Sequences::readDescriptors(const PacketExtras& extras, Sequence& sequence) {
    if (isPresent(extras.track))
        m_router.trackWasDescribed(m_tracks.describeTrack(extras.track));
    if (isPresent(extras.process))
        m_tracks.describeProcess(extras.process);
    if (isPresent(extras.thread)) {
        const TrackTable::ThreadDescription thread = m_tracks.describeThread(extras.thread);
        sequence.thread = thread.uuid;
        sequence.microseconds = thread.referenceMicroseconds;
    }
    if (const std::string_view version =
            sizedField(extras.systemInfo, system_field::kServiceVersion);
        !version.empty())
        addMeta("perfetto_version", version);
}

/// Each sequence numbers the same names anew, so a label is known by where their texts are kept.
[[gnu::noinline]] EventLabel& Sequences::labelOf(const Piece& piece, std::uint32_t number,
                                                 const Job& job) {
    std::uint64_t hash = 0;
    std::size_t bytes = 0;
    for (const std::uint32_t index : piece.textsOf(number)) {
        const TextReference& reference = piece.texts.all()[index];
        const bool isLiteral = reference.kind == TextReference::Kind::Literal;
        const std::array<std::uint64_t, 3> identity = {
            isLiteral ? hashed(reference.text, 0) : 0,
            reinterpret_cast<std::uintptr_t>(m_texts[index]),
            m_texts[index] != nullptr ? 0 : reference.id};
        hash = hashed(bytesOf(identity.data(), identity.size()), hash);
        bytes += isLiteral ? reference.text.size() : 0;
    }
    std::shared_ptr<EventLabel>& label = m_knownLabels[hash];
    if (!label) {
        label = makeLabel(piece, number);
        bytes += label->name.size() + label->category.size();
    }
    // A few bytes can name a long text again.
    if (bytes > 4096)
        job.checkpoint();
    return *label;
}

std::shared_ptr<EventLabel> Sequences::makeLabel(const Piece& piece, std::uint32_t number) {
    constexpr std::size_t kLongestCategories = 1000;
    auto label = std::make_shared<EventLabel>();
    const auto textOf = [&](std::uint64_t index) {
        const TextReference& reference = piece.texts.all()[index];
        if (reference.kind == TextReference::Kind::Literal)
            return validUtf8(reference.text);
        return m_texts[index] != nullptr ? validUtf8(*m_texts[index]) : std::string();
    };
    const std::span<const std::uint32_t> texts = piece.textsOf(number);
    // Some writers never define their category, so only a missing name is worth a warning.
    const TextReference& name = piece.texts.all()[texts.front()];
    label->isUnknown = name.kind == TextReference::Kind::Use && m_texts[texts.front()] == nullptr;
    label->name = label->isUnknown ? fmt::format("unknown {}", name.id) : textOf(texts.front());
    for (std::size_t i = 1; i < texts.size() && label->category.size() < kLongestCategories; ++i)
        label->category.append(i > 1 ? "," : "").append(textOf(texts[i]));
    if (const amd::Category* category = amd::findCategory(label->category)) {
        label->work = category->work;
        if (!category->usual.empty())
            label->category = category->usual;
        // Any program may call a category "memory_copy".
        if (category->work != amd::Work::Copy)
            addMeta(amd::kToolKey, category->tool);
    }
    return label;
}

[[gnu::noinline]] std::span<const Annotation> Sequences::annotationsOf(const Packet& packet,
                                                                       State& state) {
    const auto textOf = [&state](TextTable kind, std::uint64_t id) {
        const std::string* text = state.texts[static_cast<std::size_t>(kind)].find(id);
        return text != nullptr ? std::string_view(*text) : std::string_view();
    };
    m_annotations.clear();
    for (Message event(packet.body); event.find(event_field::kAnnotation);) {
        Annotation& annotation = m_annotations.emplace_back(event.bytes());
        if (annotation.nameId)
            annotation.name = textOf(TextTable::ArgumentNames, *annotation.nameId);
        if (annotation.kind == annotation_field::kStringId)
            annotation.text = textOf(TextTable::Strings, annotation.number);
    }
    return m_annotations;
}

/// Each number is a series, which is named as in Chrome's JSON.
[[gnu::noinline]] void Sequences::addLegacyCounters(ResolvedEvent event, const std::string& name,
                                                    std::span<const Annotation> members,
                                                    const Job& job) {
    constexpr std::size_t kLongestPart = 1000;
    Checkpoints checkpoints(job);
    for (const Annotation& member : members) {
        checkpoints.step();
        const auto series = std::make_shared<EventLabel>();
        series->name = validUtf8(std::string_view(name).substr(0, kLongestPart));
        if (event.hasId)
            series->name += fmt::format(" [{:#x}]", event.id);
        if (series->name.empty() || (member.name != "value" && !member.name.empty()))
            series->name.append(series->name.empty() ? "" : ": ")
                .append(validUtf8(member.name.substr(0, kLongestPart)));
        const std::optional<double> value = member.real();
        event.hasValue = value.has_value();
        event.value = std::bit_cast<std::int64_t>(value.value_or(0));
        m_router.add(event, *series, {});
    }
}

void Sequences::addMeta(std::string_view key, std::string_view value) {
    if (std::none_of(m_facts.meta.begin(), m_facts.meta.end(),
                     [key](const auto& entry) { return entry.first == key; }))
        m_facts.meta.emplace_back(key, validUtf8(value));
}

std::optional<Trace> Sequences::snapshot(const Job& job) {
    if (m_sink.isEmpty())
        return {};
    m_facts.timeBase = m_router.clock().timeBase();
    Trace trace = withDiagnostics(m_sink.snapshot(m_facts, job));
    if (m_router.waitingCount() > 0)
        trace.diagnostics.note({"events_waiting", "events are not shown until the file describes "
                                                  "their track or clock, or ends"},
                               {}, m_router.waitingCount());
    return trace;
}

Trace Sequences::finish(std::optional<std::uint64_t> cut, const Job& job) {
    if (m_sequences.empty() && m_breakage)
        throw Error(fmt::format("at byte {}, {}", m_breakage->offset, m_breakage->cause));
    if (m_sequences.empty() && cut)
        throw Error("the file ends inside its first packet");
    m_router.stopWaiting(job);
    if (cut && !m_breakage)
        warnAt(m_diagnostics, {"cut_packet", "the file ends inside a packet, which was dropped"},
               *cut);
    m_facts.timeBase = m_router.clock().timeBase();
    return withDiagnostics(m_sink.finish(m_facts, job));
}

Trace Sequences::withDiagnostics(Trace trace) const {
    trace.diagnostics.add(m_diagnostics);
    if (m_breakage)
        trace.diagnostics.warn(
            {"cut_by_damage", "the file is damaged, and was read only up to the damage"},
            fmt::format("byte {}: {}", m_breakage->offset, m_breakage->cause));
    std::vector<std::string> others;
    for (const auto& [kind, count] : m_unread) {
        std::string example = fmt::format("{} of {}", formatCount(count, "packet"), kind);
        // Commands print only warnings, and without one the trace would seem to be empty.
        if (kind == kKernelData && trace.lanes.empty())
            trace.diagnostics.warn(kKernelDataNotRead, example);
        else if (kind == kKernelData)
            trace.diagnostics.note(kKernelDataNotRead, example);
        else
            others.push_back(std::move(example));
    }
    if (!others.empty())
        trace.diagnostics.note({"packets_not_read", "only track events are read"},
                               fmt::format("left out: {}", fmt::join(others, ", ")));
    return trace;
}

} // namespace stallview::perfetto
