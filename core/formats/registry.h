#pragma once

#include "core/formats/format.h"

namespace stallview {

/// Every format, in the order that detection asks them.
[[nodiscard]] std::span<const Format* const> allFormats();

/// The format whose id is `trace.format`. Throws Error if there is none.
[[nodiscard]] const Format& formatOf(const Trace& trace);

} // namespace stallview
