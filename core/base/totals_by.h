#pragma once

#include "core/base/stable_sort.h"
#include "core/base/time.h"

#include <map>
#include <vector>

namespace stallview {

/// Adds up durations by a key, such as a name, and remembers an example of each key's longest.
template <class Key, class Example = TimeRange>
class TotalsBy {
public:
    struct Entry {
        Key key{};
        Nanos total = 0;
        std::uint64_t count = 0;
        Nanos longest = 0;
        Example example{}; ///< what was added with the longest duration; the first of equals
    };

    void add(const Key& key, Nanos duration, const Example& example = {}) {
        merge({key, duration, 1, duration, example});
    }
    void add(const TotalsBy& other) {
        for (const auto& [key, entry] : other.m_entries)
            merge(entry);
    }

    [[nodiscard]] bool empty() const noexcept { return m_entries.empty(); }
    [[nodiscard]] Nanos total() const noexcept { return m_total; }
    [[nodiscard]] Nanos totalOf(const Key& key) const {
        const auto found = m_entries.find(key);
        return found == m_entries.end() ? 0 : found->second.total;
    }
    /// Largest total first, and ties in order of key.
    [[nodiscard]] std::vector<Entry> ranked() const {
        std::vector<Entry> entries;
        entries.reserve(m_entries.size());
        for (const auto& [key, entry] : m_entries)
            entries.push_back(entry);
        stableSort(entries, [](const Entry& a, const Entry& b) { return a.total > b.total; });
        return entries;
    }

    /// Adds totals that were gathered under another key.
    void merge(const Entry& added) {
        m_total = saturatingAdd(m_total, added.total);
        const auto [place, isNew] = m_entries.try_emplace(added.key, added);
        if (isNew)
            return;
        Entry& entry = place->second;
        entry.total = saturatingAdd(entry.total, added.total);
        entry.count += added.count;
        if (added.longest > entry.longest) {
            entry.longest = added.longest;
            entry.example = added.example;
        }
    }

private:
    std::map<Key, Entry> m_entries;
    Nanos m_total = 0;
};

} // namespace stallview
