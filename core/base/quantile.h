#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

namespace stallview {

/// The value below which `share` (0 to 1) of the values lie, interpolated between the two nearest
/// as NumPy does. Integers are rounded. Reorders `values`, which must not be empty. O(n).
template <class Number>
[[nodiscard]] Number quantileOf(std::vector<Number>& values, double share) {
    assert(!values.empty() && share >= 0 && share <= 1);
    const double position = share * static_cast<double>(values.size() - 1);
    const auto lower = values.begin() + static_cast<std::ptrdiff_t>(position);
    std::nth_element(values.begin(), lower, values.end());
    const double fraction = position - std::floor(position);
    if (fraction == 0)
        return *lower;
    const double step =
        fraction * static_cast<double>(*std::min_element(lower + 1, values.end()) - *lower);
    return *lower + static_cast<Number>(std::is_integral_v<Number> ? std::round(step) : step);
}

/// The median of a copy of the values, or zero if there are none.
template <class Number>
[[nodiscard]] Number medianOf(std::vector<Number> values) {
    return values.empty() ? Number{} : quantileOf(values, 0.5);
}

} // namespace stallview
