#pragma once

#include "core/formats/format.h"
#include "core/formats/perfetto/event_router.h"

namespace stallview::perfetto {

/// Takes a file's pieces in order, and keeps the state of each sequence: its interned texts, its
/// defaults and its clocks. A sequence is the packets of one writer, usually a thread.
class Sequences {
public:
    explicit Sequences(const Input& input);

    /// Does nothing once the file has turned out to be broken.
    void add(Piece& piece, const Job& job);
    [[nodiscard]] bool isBroken() const noexcept { return m_breakage.has_value(); }

    [[nodiscard]] std::optional<Trace> snapshot(const Job& job);
    /// `cut` is the offset of a last packet that is not whole. Throws Error if no packet was read.
    [[nodiscard]] Trace finish(std::optional<std::uint64_t> cut, const Job& job);

private:
    /// Texts by their ids. Writers count those up from 1, so nearly all are in the list.
    class Table {
    public:
        void define(std::uint64_t id, const std::string* text) {
            if (id == m_listed.size() + 1)
                m_listed.push_back(text);
            else
                (id - 1 < m_listed.size() ? m_listed[id - 1] : m_others[id]) = text;
        }
        [[nodiscard]] const std::string* find(std::uint64_t id) const {
            if (id - 1 < m_listed.size())
                return m_listed[id - 1];
            const auto found = m_others.find(id);
            return found != m_others.end() ? found->second : nullptr;
        }

    private:
        std::vector<const std::string*> m_listed;
        std::unordered_map<std::uint64_t, const std::string*> m_others;
    };

    /// What a sequence forgets when it clears its state.
    struct State {
        std::uint64_t era = 0;
        std::array<Table, static_cast<std::size_t>(TextTable::Count)> texts;
        std::uint32_t defaultClock = 0;
        std::optional<std::uint64_t> defaultTrack;
    };

    struct Sequence {
        State state;
        bool isValid = false;
        SequenceClocks clocks;
        std::uint64_t thread = 0;                 ///< the track of an older writer's thread
        std::optional<std::int64_t> microseconds; ///< the sum of such a writer's deltas
    };

    Sequence& enter(const Packet& packet);
    void addPacket(const Piece& piece, const Packet& packet, std::span<const FlowMention> flows,
                   const Job& job);
    void resolveTexts(const Piece& piece, std::size_t end, State& state);
    void readSettings(const PacketExtras& extras, Sequence& sequence);
    void readDescriptors(const PacketExtras& extras, Sequence& sequence);
    [[nodiscard]] EventLabel& labelOf(const Piece& piece, std::uint32_t number, const Job& job);
    [[nodiscard]] std::shared_ptr<EventLabel> makeLabel(const Piece& piece, std::uint32_t number);
    [[nodiscard]] std::span<const Annotation> annotationsOf(const Packet& packet, State& state);
    void addLegacyCounters(ResolvedEvent event, const std::string& name,
                           std::span<const Annotation> members, const Job& job);
    void addMeta(std::string_view key, std::string_view value);
    [[nodiscard]] Trace withDiagnostics(Trace trace) const;

    EventSink m_sink;
    FileFacts m_facts;
    Diagnostics m_diagnostics;
    InternedArguments m_arguments;
    TrackTable m_tracks{m_facts};
    EventRouter m_router{m_sink, m_tracks, m_diagnostics};
    std::unordered_map<std::uint32_t, Sequence> m_sequences;
    std::pair<const std::uint32_t, Sequence>* m_last = nullptr;
    std::uint64_t m_eraCount = 0;
    std::map<std::string_view, std::uint64_t> m_unread; // packets, by kind
    std::optional<Breakage> m_breakage;
    std::unordered_map<std::uint64_t, std::shared_ptr<EventLabel>> m_knownLabels; // by hash

    // Of the piece that is being added.
    PieceTexts m_texts;
    std::vector<EventLabel*> m_labels;
    ArgumentRef m_argumentBase = 0;
    std::vector<Annotation> m_annotations;
};

} // namespace stallview::perfetto
