#pragma once

#include "core/analysis/dependencies.h"
#include "core/diagnosis/explanation.h"

#include <mutex>

namespace stallview {

/// The indexes that explaining a trace needs, each built by the first worker that asks for it.
class TraceIndexes {
public:
    explicit TraceIndexes(TracePtr trace) : m_trace(std::move(trace)) {}

    [[nodiscard]] const TracePtr& trace() const noexcept { return m_trace; }
    /// Null if the format has no explainer.
    [[nodiscard]] std::shared_ptr<const Explainer> explainer(const Job& job);
    [[nodiscard]] const Dependencies& dependencies(const Job& job);

private:
    TracePtr m_trace;
    std::mutex m_explainerMutex;
    std::optional<std::shared_ptr<const Explainer>> m_explainer;
    std::mutex m_dependenciesMutex;
    std::optional<Dependencies> m_dependencies;
};

} // namespace stallview
