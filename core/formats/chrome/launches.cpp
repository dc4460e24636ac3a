#include "core/formats/chrome/launches.h"

#include "core/formats/chrome/json_text.h"
#include "core/formats/chrome/pair_table.h"
#include "core/formats/chrome/sorting.h"

#include <charconv>
#include <tuple>

namespace stallview::chrome {

void Launches::append(const Launches& other) {
    m_launches.insert(m_launches.end(), other.m_launches.begin(), other.m_launches.end());
    m_kernels.insert(m_kernels.end(), other.m_kernels.begin(), other.m_kernels.end());
}

void Launches::sort(const Job& job) {
    sortRecords(m_launches, job, [](const CorrelatedLaunch& a, const CorrelatedLaunch& b) {
        return std::tie(a.correlation, a.start) < std::tie(b.correlation, b.start);
    });
    sortRecords(m_kernels, job, [](const Kernel& a, const Kernel& b) { return a.slice < b.slice; });
}

std::optional<Launch> Launches::find(SliceId kernel, Nanos kernelStart) const {
    const auto found = std::partition_point(m_kernels.begin(), m_kernels.end(),
                                            [&](const Kernel& k) { return k.slice < kernel; });
    if (found == m_kernels.end() || found->slice != kernel)
        return {};
    const std::uint64_t correlation = found->correlation;
    const auto after =
        std::partition_point(m_launches.begin(), m_launches.end(), [&](const CorrelatedLaunch& l) {
            return std::tie(l.correlation, l.start) <= std::tie(correlation, kernelStart);
        });
    if (after != m_launches.begin() && (after - 1)->correlation == correlation)
        return *(after - 1);
    // The GPU's clock can be a little behind the host's.
    if (after != m_launches.end() && after->correlation == correlation)
        return *after;
    return {};
}

std::uint64_t correlationKey(std::string_view value) {
    const std::string_view text = unquoted(value);
    if (text.empty())
        return 0;
    // Integers keep their order, which leaves the launches of a trace nearly sorted.
    std::uint64_t number = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool isInteger = result.ec == std::errc() && result.ptr == text.data() + text.size();
    return isInteger ? number + 1 : hashed(text, 0);
}

} // namespace stallview::chrome
