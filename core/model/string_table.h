#pragma once

#include "core/model/slice.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stallview {

/// Gives each distinct string a dense id. Views stay valid only until the next intern().
class StringTable {
public:
    StringTable();

    StringId intern(std::string_view text);
    [[nodiscard]] std::optional<StringId> find(std::string_view text) const noexcept;
    [[nodiscard]] std::string_view operator[](StringId id) const noexcept {
        return {m_text.data() + m_ends[id], m_ends[id + 1] - m_ends[id]};
    }
    [[nodiscard]] std::size_t size() const noexcept { return m_ends.size() - 1; }

private:
    [[nodiscard]] std::size_t slotOf(std::string_view text) const noexcept;

    std::string m_text;
    std::vector<std::size_t> m_ends; // string i is [m_ends[i], m_ends[i + 1])
    std::vector<StringId> m_slots;   // open addressing; id + 1, or 0 when free
};

} // namespace stallview
