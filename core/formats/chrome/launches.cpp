#include "core/formats/chrome/launches.h"

#include "core/formats/chrome/json_text.h"
#include "core/formats/chrome/pair_table.h"
#include "core/formats/chrome/sorting.h"

#include <charconv>
#include <tuple>
#include <utility>

namespace stallview::chrome {
namespace {

/// std::partition_point, trying first just after `hint`, which it then moves to the result.
template <class Record, class IsBefore>
auto partitionNear(const std::vector<Record>& records, std::size_t& hint,
                   const IsBefore& isBefore) {
    auto at = records.begin() + static_cast<std::ptrdiff_t>(hint);
    const auto near = at + std::min<std::ptrdiff_t>(4, records.end() - at);
    if (at != records.begin() && !isBefore(at[-1]))
        at = std::partition_point(records.begin(), at, isBefore);
    else if (at = std::find_if_not(at, near, isBefore); at == near)
        at = std::partition_point(near, records.end(), isBefore);
    hint = static_cast<std::size_t>(at - records.begin());
    return at;
}

} // namespace

void Launches::append(const Launches& other) {
    m_launches.insert(m_launches.end(), other.m_launches.begin(), other.m_launches.end());
    m_kernels.insert(m_kernels.end(), other.m_kernels.begin(), other.m_kernels.end());
}

std::vector<std::uint64_t> Launches::newCorrelations() const {
    std::vector<std::uint64_t> correlations;
    for (std::size_t i = m_sortedLaunches; i < m_launches.size(); ++i)
        correlations.push_back(m_launches[i].correlation);
    return correlations;
}

void Launches::sort(const Job& job) {
    const auto byCorrelation = [](const CorrelatedLaunch& a, const CorrelatedLaunch& b) {
        return std::tie(a.correlation, a.start) < std::tie(b.correlation, b.start);
    };
    const auto bySlice = [](const Kernel& a, const Kernel& b) { return a.slice < b.slice; };
    sortRecords(m_launches, job, byCorrelation, std::exchange(m_sortedLaunches, m_launches.size()));
    sortRecords(m_kernels, job, bySlice, std::exchange(m_sortedKernels, m_kernels.size()));
}

std::uint64_t Launches::correlationOf(SliceId kernel, Hint& hint) const {
    const auto found =
        partitionNear(m_kernels, hint.kernel, [&](const Kernel& k) { return k.slice < kernel; });
    return found != m_kernels.end() && found->slice == kernel ? found->correlation : 0;
}

std::optional<Launch> Launches::find(SliceId kernel, Nanos kernelStart, Hint& hint) const {
    const std::uint64_t correlation = correlationOf(kernel, hint);
    if (correlation == 0)
        return {};
    const auto after = partitionNear(m_launches, hint.launch, [&](const CorrelatedLaunch& l) {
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
