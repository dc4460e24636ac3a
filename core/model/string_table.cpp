#include "core/model/string_table.h"

namespace stallview {

StringTable::StringTable() : m_ends{0}, m_slots(16) {
    intern({});
}

std::size_t StringTable::slotOf(std::string_view text) const noexcept {
    const std::size_t mask = m_slots.size() - 1;
    std::size_t slot = std::hash<std::string_view>()(text) & mask;
    while (m_slots[slot] != 0 && (*this)[m_slots[slot] - 1] != text)
        slot = (slot + 1) & mask;
    return slot;
}

std::optional<StringId> StringTable::find(std::string_view text) const noexcept {
    const StringId entry = m_slots[slotOf(text)];
    return entry != 0 ? std::optional(entry - 1) : std::nullopt;
}

StringId StringTable::intern(std::string_view text) {
    const std::size_t slot = slotOf(text);
    if (m_slots[slot] != 0)
        return m_slots[slot] - 1;
    const auto id = static_cast<StringId>(size());
    m_text.append(text);
    m_ends.push_back(m_text.size());
    m_slots[slot] = id + 1;
    if (size() * 2 > m_slots.size()) {
        m_slots.assign(m_slots.size() * 2, 0);
        for (StringId old = 0; old < size(); ++old)
            m_slots[slotOf((*this)[old])] = old + 1;
    }
    return id;
}

} // namespace stallview
