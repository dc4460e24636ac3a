#include "core/formats/darshan/panels/filters.h"

#include "core/base/error.h"
#include "core/formats/darshan/text/text_lines.h"
#include "core/io/number_text.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {

NameFilter::NameFilter(std::string typed, bool isExact) : m_typed(std::move(typed)) {
    if (!isExact && !m_typed.empty())
        m_pattern.emplace(m_typed, Pattern::Syntax::Regex, Pattern::Case::Ignore);
}

NameFilter NameFilter::ofRecords(std::string typed, const std::vector<ModuleRef>& modules) {
    const bool isExact = std::any_of(modules.begin(), modules.end(), [&](const ModuleRef& one) {
        const auto id = one.ref.log->strings.find(typed);
        return id && std::any_of(one.module->entries.begin(), one.module->entries.end(),
                                 [&](const Record& record) { return record.name == *id; });
    });
    return {std::move(typed), isExact};
}

NameFilter NameFilter::ofCounters(std::string typed, const std::vector<ModuleRef>& modules) {
    const bool isExact = std::any_of(modules.begin(), modules.end(), [&](const ModuleRef& one) {
        return one.module->counterNames.find(typed).has_value();
    });
    return {std::move(typed), isExact};
}

bool NameFilter::accepts(std::string_view name) const {
    return m_pattern ? m_pattern->foundIn(name) : m_typed.empty() || name == m_typed;
}

RankFilter::RankFilter(std::string typed) {
    std::replace(typed.begin(), typed.end(), ',', ' ');
    std::string_view rest = typed;
    for (std::string_view word = takeWord(rest); !word.empty(); word = takeWord(rest)) {
        const std::size_t dash = word.find('-', 1);
        const auto first = numberFrom(word.substr(0, dash));
        const auto last =
            dash == std::string_view::npos ? first : numberFrom(word.substr(dash + 1));
        if (!first || !last || *last < *first)
            throw UsageError(fmt::format(
                "\"{}\" is not a rank or a range such as 4-7; -1 chooses shared records", word));
        m_ranges.emplace_back(*first, *last);
    }
}

bool RankFilter::accepts(std::int64_t rank) const noexcept {
    return m_ranges.empty() || std::any_of(m_ranges.begin(), m_ranges.end(), [&](auto range) {
               return rank >= range.first && rank <= range.second;
           });
}

} // namespace stallview::darshan
