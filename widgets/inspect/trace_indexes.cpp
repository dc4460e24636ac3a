#include "widgets/inspect/trace_indexes.h"

#include "core/formats/answers.h"

namespace stallview {

std::shared_ptr<const Explainer> TraceIndexes::explainer(const Job& job) {
    const std::scoped_lock lock(m_explainerMutex);
    if (!m_explainer)
        m_explainer = explainerOf(m_trace, job);
    return *m_explainer;
}

const Dependencies& TraceIndexes::dependencies(const Job& job) {
    const std::scoped_lock lock(m_dependenciesMutex);
    if (!m_dependencies)
        m_dependencies.emplace(m_trace, job);
    return *m_dependencies;
}

} // namespace stallview
