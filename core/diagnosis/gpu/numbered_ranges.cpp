#include "core/diagnosis/gpu/numbered_ranges.h"

#include <utility>

namespace stallview {

bool NumberedRanges::extend(const Trace& trace) {
    bool changesEarlier = false;
    const std::size_t firstNew = std::exchange(m_labelsRead, trace.labels.size());
    for (std::size_t id = firstNew; id < trace.labels.size(); ++id) {
        const Label& label = trace.labels[id];
        if (label.role != SliceRole::Annotation)
            continue;
        const std::string_view name = trace.strings[label.name];
        std::string shared = withoutNumbers(canonicalName(name));
        if (shared == name)
            continue;
        Family& family = m_families.try_emplace(std::move(shared), Family{id}).first->second;
        if (!family.isShared() && family.names.insert(label.name).second && family.isShared()) {
            m_hasShared = true;
            changesEarlier = changesEarlier || family.firstLabel < firstNew;
        }
    }
    return changesEarlier;
}

std::string NumberedRanges::nameFor(const GapPart& part, std::string_view own) const {
    if (!m_hasShared || part.kind != GapPart::Kind::Host)
        return std::string(own);
    const auto family = m_families.find(withoutNumbers(canonicalName(own)));
    return family != m_families.end() && family->second.isShared() ? family->first
                                                                   : std::string(own);
}

} // namespace stallview
