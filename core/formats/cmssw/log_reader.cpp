#include "core/formats/cmssw/log_reader.h"

namespace stallview::cmssw {

LogReader::LogReader(const Input& input)
    : m_steps(input.options), m_assembler(m_steps.log(), input.path) {}

StepSink LogReader::sink(const Job& job) {
    return [this, &job](std::span<const Step> steps, std::span<const EventId> events) {
        m_assembler.add(steps, events, job);
        if (m_observer)
            m_observer(steps, events);
    };
}

void LogReader::read(ByteSource& source, const Job& job, const std::function<void()>& afterChunk) {
    m_steps.read(source, job, sink(job), afterChunk);
}

std::optional<Trace> LogReader::snapshot(const Job& job) {
    if (m_assembler.empty())
        return {};
    return m_assembler.snapshot(job);
}

Trace LogReader::finish(const Job& job) {
    m_steps.finish(sink(job));
    return std::move(m_assembler).finish(job);
}

} // namespace stallview::cmssw
