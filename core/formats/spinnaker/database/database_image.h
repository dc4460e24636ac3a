#pragma once

#include "core/formats/spinnaker/database/schema.h"

#include <set>

namespace stallview::spinnaker {

/// A database file's bytes in memory, so that a trace does not need the file. Copying shares them.
class DatabaseImage {
public:
    DatabaseImage() = default;
    explicit DatabaseImage(std::string bytes);

    /// A copy of `source` that has no login tokens or recorded spikes in any table.
    [[nodiscard]] static DatabaseImage of(Database& source, const Schema& schema);
    /// Makes such a copy row by row, so that nothing deleted lingers in free pages either. The
    /// text of `maskedTables` has its secrets masked.
    [[nodiscard]] static DatabaseImage rebuilt(Database& source, const Schema& schema,
                                               const std::set<std::string>& maskedTables = {});

    [[nodiscard]] std::string_view bytes() const noexcept { return m_bytes; }
    /// A connection that can change nothing. The image must outlive it.
    [[nodiscard]] Database open(const Job& job) const;

private:
    [[nodiscard]] static DatabaseImage copiedInSteps(Database& source, std::int64_t size);
    [[nodiscard]] static DatabaseImage serialised(Database& source, const char* schemaName);

    std::shared_ptr<const void> m_owner;
    std::string_view m_bytes;
};

} // namespace stallview::spinnaker
