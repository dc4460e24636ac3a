#pragma once

#include "core/import/pairing.h"
#include "core/import/rotation.h"
#include "core/import/tracks.h"
#include "core/import/wait_rules.h"

#include <array>
#include <set>

namespace stallview {

/// Makes a Trace of one file's events, whatever format they were decoded from. It takes batches in
/// the order of the file. Complete slices go straight to the builder. Pairs, roles and waits depend
/// on events that may still come, so they are brought up to date whenever a Trace is asked for,
/// from the earliest time that has changed.
class EventSink {
public:
    EventSink(std::string format, const std::string& path, NameOverrides overrides,
              std::unique_ptr<WaitRules> rules);

    /// Takes over the batch's arguments.
    void add(EventBatch& batch);
    [[nodiscard]] Diagnostics& diagnostics() noexcept { return m_builder.diagnostics(); }

    [[nodiscard]] bool isEmpty() const noexcept { return m_builder.laneCount() == 0; }
    [[nodiscard]] Trace snapshot(const FileFacts& facts, const Job& job);
    /// Call it once, last.
    [[nodiscard]] Trace finish(const FileFacts& facts, const Job& job);

private:
    struct KnownLabel {
        LabelId id = 0;
        SliceRole role{};
        ThreadSigns signs;
    };

    KnownLabel labelOf(const BatchLabel& label);
    void addSlice(const Event& event, const KnownLabel& label, TrackId track, const Slice& slice);
    Pairing<Mark>& pairsOf(TrackId track);
    void addMemoryPoint(TrackId thread, Nanos time, std::string_view arguments);

    void update(const FileFacts& facts, bool isLast, const Job& job);
    void updatePairs(bool isLast, const Job& job);
    /// Gives a thread's slices from `from` on the states that its role calls for.
    void relabel(Tracks::Track& track, Nanos from);

    [[nodiscard]] Trace assemble(TraceBuilder builder, const FileFacts& facts,
                                 const Job& job) const;
    void addSamples(TraceBuilder& builder, const FileFacts& facts, ArgumentStore& arguments) const;
    /// Returns the ends that may belong to an earlier file.
    [[nodiscard]] std::vector<LooseEnd> looseEnds(const FileFacts& facts,
                                                  const TraceBuilder& builder) const;

    TraceBuilder m_builder;
    Classifier m_classifier;
    std::unique_ptr<WaitRules> m_rules;
    Tracks m_tracks;
    ArgumentStore m_arguments;
    std::map<TrackId, Pairing<Mark>> m_threadPairs;
    TrackId m_lastPairedTrack = ~TrackId{0};
    Pairing<Mark>* m_lastPairs = nullptr;
    Pairing<AsyncMark> m_asyncPairs;
    Flows m_flows;
    std::vector<FlowPoint> m_newFlowPoints; // of the batch that is being added
    Launches m_launches;
    std::vector<Flow> m_graphFlows; // found once the file has ended
    /// For each use, by the ids of the name and the category.
    std::array<std::unordered_map<std::uint64_t, KnownLabel>,
               static_cast<std::size_t>(BatchLabel::Use::Wait)>
        m_labels;
    std::set<StringId> m_categories;
    std::map<std::pair<TrackId, std::int64_t>, LaneId> m_memoryLanes; // by thread and device
    /// A profiler that lost a kernel's time stamps writes zero. Such work is held back until the
    /// rest of the file shows whether it starts near zero too.
    std::vector<std::pair<LaneId, Slice>> m_atTimeZero;
};

} // namespace stallview
