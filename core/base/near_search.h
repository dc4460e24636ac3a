#pragma once

#include <algorithm>
#include <cstddef>

namespace stallview {

/// Moves `place` to the first index below `size` for which `isBefore(index)` is false, or to
/// `size`, and returns it. That is a binary search, but O(log distance), so it suits look-ups that
/// come nearly in order.
template <class IsBefore>
std::size_t searchNear(std::size_t& place, std::size_t size, const IsBefore& isBefore) {
    std::size_t low = std::min(place, size);
    std::size_t high = low;
    std::size_t step = 1;
    for (; high < size && isBefore(high); step *= 2) {
        low = high + 1;
        high = std::min(size, high + step);
    }
    if (step == 1) {
        for (; low > 0 && !isBefore(low - 1); step *= 2) {
            high = low - 1;
            low -= std::min(low, step);
        }
    }
    while (low < high) {
        const std::size_t middle = (low + high) / 2;
        if (isBefore(middle))
            low = middle + 1;
        else
            high = middle;
    }
    return place = low;
}

} // namespace stallview
