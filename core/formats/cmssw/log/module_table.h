#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace stallview::cmssw {

struct Module {
    std::string label; ///< valid UTF-8
    std::uint32_t id = 0;
    bool eventSetup = false; ///< these have ids of their own
    bool sharesLabel = false;
};

/// A log's modules, numbered densely in the order met.
class ModuleTable {
public:
    static constexpr std::uint32_t kAbsent = UINT32_MAX;

    /// Adds the module unless it is there with this label. Later look-ups of the id find it.
    std::uint32_t define(bool eventSetup, std::uint32_t id, std::string_view label);

    [[nodiscard]] std::uint32_t find(bool eventSetup, std::uint32_t id) const noexcept {
        const std::uint64_t key = keyOf(eventSetup, id);
        if (key < m_bySmallKey.size())
            return m_bySmallKey[key];
        const auto found = m_byLargeKey.find(key);
        return found == m_byLargeKey.end() ? kAbsent : found->second;
    }

    [[nodiscard]] const Module& operator[](std::uint32_t index) const { return m_modules[index]; }
    [[nodiscard]] std::size_t size() const noexcept { return m_modules.size(); }

private:
    [[nodiscard]] static std::uint64_t keyOf(bool eventSetup, std::uint32_t id) noexcept {
        return std::uint64_t{id} * 2 + (eventSetup ? 1 : 0);
    }

    std::vector<Module> m_modules;
    std::vector<std::uint32_t> m_bySmallKey;
    std::unordered_map<std::uint64_t, std::uint32_t> m_byLargeKey;
    std::map<std::pair<std::string, std::uint64_t>, std::uint32_t> m_byLabelAndKey;
};

} // namespace stallview::cmssw
