#pragma once

#include "core/analysis/canonical_name.h"
#include "core/diagnosis/gpu/gap_attribution.h"

#include <map>
#include <set>
#include <string>

namespace stallview {

/// Programs number their own ranges, as in "read 190". The stalls of such ranges share one name,
/// "read *", since each alone would seem to cost nothing.
class NumberedRanges {
public:
    NumberedRanges() = default;
    explicit NumberedRanges(const Trace& trace) { extend(trace); }

    /// Reads the labels that are new. Returns whether that changes the name of an earlier one.
    bool extend(const Trace& trace);
    /// Returns what to call a stall or cause, given the part's own name.
    [[nodiscard]] std::string nameFor(const GapPart& part, std::string_view own) const;

private:
    struct Family {
        std::size_t firstLabel = 0;
        std::set<StringId> names;

        [[nodiscard]] bool isShared() const { return names.size() >= kFewestInstances; }
    };

    std::size_t m_labelsRead = 0;
    bool m_hasShared = false;
    std::map<std::string, Family> m_families; // by the name without its numbers
};

} // namespace stallview
