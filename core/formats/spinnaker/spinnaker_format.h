#pragma once

#include "core/formats/format.h"

namespace stallview {

[[nodiscard]] const Format& spinnakerFormat();

} // namespace stallview
