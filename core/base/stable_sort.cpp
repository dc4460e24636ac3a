#include "core/base/stable_sort.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace stallview {

void Sortable::sort(std::size_t count) {
    if (count < 2)
        return;
    std::vector<std::size_t> sources(count);
    std::iota(sources.begin(), sources.end(), 0);
    std::stable_sort(sources.begin(), sources.end(),
                     [this](std::size_t a, std::size_t b) { return less(a, b); });
    // Each cycle of the order is walked once, and a place that is done becomes its own source.
    for (std::size_t first = 0; first < count; ++first) {
        std::size_t place = first;
        for (; sources[place] != first; place = std::exchange(sources[place], place))
            swap(place, sources[place]);
        sources[place] = place;
    }
}

} // namespace stallview
