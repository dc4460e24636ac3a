#pragma once

#include "core/formats/chrome/container.h"
#include "core/formats/chrome/launches.h"
#include "core/formats/chrome/pairing.h"
#include "core/formats/chrome/rotation.h"
#include "core/formats/chrome/tracks.h"

namespace stallview::chrome {

/// Gathers one file's batches, in order, and makes a Trace of them. Complete slices go straight to
/// the builder; what depends on events that may still come waits until a Trace is asked for.
class Collector final : public Container::Sink {
public:
    explicit Collector(const std::string& path);

    void addEvents(EventBatch& batch) override;
    void addMember(const std::string& key, std::string_view json) override;
    Diagnostics& diagnostics() override { return m_builder.diagnostics(); }

    [[nodiscard]] bool isEmpty() const noexcept { return m_builder.laneCount() == 0; }
    [[nodiscard]] Trace snapshot(const Job& job);
    [[nodiscard]] Trace finish(const Job& job);

private:
    enum class Ending : std::uint8_t { MoreMayCome, Final };

    void addSlice(const Event& event, const BatchLabel& label, TrackId track, const Slice& slice);
    [[nodiscard]] Trace assemble(TraceBuilder builder, Ending ending, const Job& job);
    /// Returns the ends that may belong to an earlier file.
    std::vector<LooseEnd> addPairs(TraceBuilder& builder, Ending ending, const Job& job);
    void addSamples(TraceBuilder& builder, Tracks& tracks, ArgumentStore& arguments) const;
    void addWaits(TraceBuilder& builder, const Tracks& tracks, const std::vector<LaneId>& summaries,
                  const FlowBinder& flows, const Job& job);

    TraceBuilder m_builder;
    Metadata m_metadata;
    Tracks m_tracks;
    ArgumentStore m_arguments;
    std::map<TrackId, std::deque<Mark>> m_threadMarks;
    std::deque<AsyncMark> m_asyncMarks;
    FlowPoints m_flowPoints;
    Launches m_launches;
    bool m_hasCompute = false;
};

} // namespace stallview::chrome
