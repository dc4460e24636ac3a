#include "core/formats/cmssw/assembly/contention.h"

#include <numeric>

namespace stallview::cmssw {

std::int64_t Contention::estimatedThreads() const {
    // Lines that reach the file out of order make it seem, briefly, that more calls run.
    const Nanos busy =
        std::accumulate(m_timeAtLevel.begin(), m_timeAtLevel.end(), Nanos{0}, saturatingAdd);
    Nanos atOrAbove = 0;
    for (std::size_t level = m_timeAtLevel.size(); level-- > 1;) {
        atOrAbove = saturatingAdd(atOrAbove, m_timeAtLevel[level]);
        if (atOrAbove > busy / 1000)
            return static_cast<std::int64_t>(level);
    }
    return 1;
}

} // namespace stallview::cmssw
