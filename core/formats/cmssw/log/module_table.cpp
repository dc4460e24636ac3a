#include "core/formats/cmssw/log/module_table.h"

#include "core/base/text.h"

namespace stallview::cmssw {

std::uint32_t ModuleTable::define(bool eventSetup, std::uint32_t id, std::string_view label) {
    if (const auto known = find(eventSetup, id);
        known != kAbsent && m_modules[known].label == label)
        return known;

    // An id gets another label when one message log holds several jobs.
    const std::uint64_t key = keyOf(eventSetup, id);
    const auto [entry, isNew] = m_byLabelAndKey.try_emplace(
        {validUtf8(label), key}, static_cast<std::uint32_t>(m_modules.size()));
    const std::uint32_t index = entry->second;
    if (isNew) {
        m_modules.push_back({entry->first.first, id, eventSetup});
        const auto compareWith = [&](std::uint32_t other) {
            if (m_modules[other].label == m_modules[index].label)
                m_modules[other].sharesLabel = m_modules[index].sharesLabel = true;
        };
        if (entry != m_byLabelAndKey.begin())
            compareWith(std::prev(entry)->second);
        if (std::next(entry) != m_byLabelAndKey.end())
            compareWith(std::next(entry)->second);
    }

    constexpr std::uint64_t kSmallKeys = 1 << 18;
    if (key < kSmallKeys) {
        m_bySmallKey.resize(std::max<std::size_t>(m_bySmallKey.size(), key + 1), kAbsent);
        m_bySmallKey[key] = index;
    } else {
        m_byLargeKey[key] = index;
    }
    return index;
}

} // namespace stallview::cmssw
