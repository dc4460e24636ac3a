#pragma once

#include "core/formats/row_events.h"

// A rocpd file holds the process's environment and command line. Only the tables and columns that
// are named in this folder are read, and only the strings that a shown event uses are passed on.
namespace stallview::rocpd {

/// Every set of rocpd's tables has this one, followed by the set's suffix.
inline constexpr std::string_view kDispatchTable = "rocpd_kernel_dispatch";
inline constexpr std::string_view kHostKey = "host";

/// Reads the set of tables whose names end in `suffix`. Ids hold only within a set.
[[nodiscard]] Trace readTableSet(TableScanner& tables, const std::string& suffix,
                                 const Input& input, const Job& job);

[[nodiscard]] Trace readRpd(TableScanner& tables, const Input& input, const Job& job);

/// Returns the value of `key`, or an empty value.
template <class Mapped>
[[nodiscard]] const Mapped& foundOrEmpty(const std::unordered_map<std::int64_t, Mapped>& map,
                                         std::optional<std::int64_t> key) {
    static const Mapped kEmpty{};
    const auto found = key ? map.find(*key) : map.end();
    return found != map.end() ? found->second : kEmpty;
}

} // namespace stallview::rocpd
