#pragma once

#include "core/formats/chrome/container.h"
#include "core/formats/chrome/gpu_waits.h"
#include "core/formats/chrome/pairing.h"
#include "core/formats/chrome/rotation.h"
#include "core/formats/chrome/tracks.h"
#include "core/formats/chrome/worker_waits.h"

namespace stallview::chrome {

/// Gathers one file's batches, in order, and makes a Trace of them. Complete slices go straight to
/// the builder. Pairs and waits depend on events that may still come, so they are brought up to
/// date when a Trace is asked for, from the earliest time that has changed.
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
    void update(Ending ending, const Job& job);
    void updatePairs(Ending ending, const Job& job);
    void updateWaits(Changes changes, Ending ending, const Job& job);

    [[nodiscard]] Trace assemble(TraceBuilder builder, const Job& job) const;
    void addSamples(TraceBuilder& builder, ArgumentStore& arguments) const;
    /// The ends that may belong to an earlier file.
    [[nodiscard]] std::vector<LooseEnd> looseEnds(const TraceBuilder& builder) const;

    TraceBuilder m_builder;
    Metadata m_metadata;
    Tracks m_tracks;
    ArgumentStore m_arguments;
    std::map<TrackId, Pairing<Mark>> m_threadPairs;
    Pairing<AsyncMark> m_asyncPairs;
    Flows m_flows;
    Launches m_launches;
    bool m_hasCompute = false;

    // As of the last update.
    std::vector<LaneId> m_summaries;
    std::optional<GpuWaits> m_gpuWaits; // empty under the worker rule
    WorkerWaits m_workerWaits;
};

} // namespace stallview::chrome
