#pragma once

#include "core/formats/cmssw/timeline_assembler.h"

namespace stallview::cmssw {

/// Reads any CMSSW log into a Trace.
class LogReader final : public Reader {
public:
    explicit LogReader(const Input& input);

    /// `observer` sees every step as well, for a second result from the same pass.
    void observe(StepSink observer) { m_observer = std::move(observer); }
    [[nodiscard]] const LogInfo& log() const noexcept { return m_steps.log(); }

    void read(ByteSource& source, const Job& job, const std::function<void()>& afterChunk) override;
    [[nodiscard]] std::optional<Trace> snapshot(const Job& job) override;
    [[nodiscard]] Trace finish(const Job& job) override;

private:
    [[nodiscard]] StepSink sink(const Job& job);

    StepReader m_steps;
    TimelineAssembler m_assembler;
    StepSink m_observer;
};

} // namespace stallview::cmssw
