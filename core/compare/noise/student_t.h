#pragma once

namespace stallview {

/// Returns the chance that Student's t with `freedom` degrees of freedom is above `t`.
[[nodiscard]] double studentTail(double t, double freedom);

} // namespace stallview
