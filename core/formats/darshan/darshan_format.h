#pragma once

#include "core/formats/format.h"

namespace stallview {

[[nodiscard]] const Format& darshanFormat();

} // namespace stallview
