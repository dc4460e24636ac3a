#pragma once

#include "core/base/pattern.h"
#include "core/formats/darshan/panels/choices.h"

namespace stallview::darshan {

/// What a user typed to choose names: one of them exactly, or else a regular expression that
/// ignores case. Empty chooses all. Throws UsageError.
class NameFilter {
public:
    NameFilter(std::string typed, bool isExact);
    [[nodiscard]] static NameFilter ofRecords(std::string typed,
                                              const std::vector<ModuleRef>& modules);
    [[nodiscard]] static NameFilter ofCounters(std::string typed,
                                               const std::vector<ModuleRef>& modules);

    [[nodiscard]] bool accepts(std::string_view name) const;

private:
    std::string m_typed;
    std::optional<Pattern> m_pattern;
};

/// A list of ranks such as "0, 4-7, -1". Empty chooses all. Throws UsageError.
class RankFilter {
public:
    explicit RankFilter(std::string typed);
    [[nodiscard]] bool accepts(std::int64_t rank) const noexcept;

private:
    std::vector<std::pair<std::int64_t, std::int64_t>> m_ranges;
};

} // namespace stallview::darshan
