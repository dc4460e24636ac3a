#pragma once

#include "core/formats/format.h"

namespace stallview::chrome {

[[nodiscard]] std::unique_ptr<Reader> openReader(const Input& input);

} // namespace stallview::chrome
