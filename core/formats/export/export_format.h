#pragma once

#include "core/formats/format.h"

namespace stallview {

/// The application_id in an export's header: "StVw".
inline constexpr std::uint32_t kExportApplicationId = 0x5374'5677;
/// Its user_version. Added tables and columns, which older readers pass over, do not raise it.
inline constexpr std::uint32_t kExportVersion = 1;

[[nodiscard]] const Format& exportFormat();

} // namespace stallview
