#pragma once

#include "core/formats/format.h"

namespace stallview {

/// What `nsys export --type sqlite` writes.
[[nodiscard]] const Format& nsightFormat();

} // namespace stallview
