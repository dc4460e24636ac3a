#pragma once

#include "core/formats/format.h"

namespace stallview {

/// AMD's two kinds of database: rocpd, from rocprofv3, and rpd, from the older rpd tracer.
[[nodiscard]] const Format& rocpdFormat();

} // namespace stallview
