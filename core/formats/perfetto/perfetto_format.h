#pragma once

#include "core/formats/format.h"

namespace stallview {

[[nodiscard]] const Format& perfettoFormat();

} // namespace stallview
