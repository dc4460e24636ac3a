#include "core/formats/chrome/collectives.h"

#include <algorithm>

namespace stallview::chrome {
namespace {

/// Further apart than this, the files cover different steps and their clocks are taken as they are.
constexpr Nanos kLargestClockError = 50 * kMillisecond;

} // namespace

Collectives::Collectives(const Trace& trace, const std::vector<Device>& devices)
    : m_trace(trace), m_peers(devices.size()) {
    for (std::size_t i = 0; i < devices.size(); ++i) {
        for (const DeviceSlice& kernel : devices[i].communication)
            m_peers[i].byName[trace.labels[kernel.label].name].push_back(kernel);
        for (auto& [name, kernels] : m_peers[i].byName)
            std::stable_sort(kernels.begin(), kernels.end(), [](const auto& a, const auto& b) {
                return a.range.end < b.range.end;
            });
        if (devices[i].source != devices[0].source)
            m_peers[i].clockLead = leadOf(m_peers[i], m_peers[0]);
    }
}

Nanos Collectives::leadOf(const Peer& peer, const Peer& reference) {
    std::vector<Nanos> leads;
    for (const auto& [name, kernels] : peer.byName) {
        const auto others = reference.byName.find(name);
        if (others == reference.byName.end() || others->second.size() != kernels.size())
            continue;
        for (std::size_t i = 0; i < kernels.size(); ++i)
            leads.push_back(kernels[i].range.end - others->second[i].range.end);
    }
    // One or two pairs would agree with any offset that they themselves gave.
    if (leads.size() < 3)
        return 0;
    const auto median = leads.begin() + static_cast<std::ptrdiff_t>(leads.size() / 2);
    std::nth_element(leads.begin(), median, leads.end());
    return std::abs(*median) <= kLargestClockError ? *median : 0;
}

std::optional<Straggler> Collectives::stragglerOf(std::size_t device,
                                                  const DeviceSlice& kernel) const {
    std::optional<Straggler> last;
    for (std::size_t other = 0; other < m_peers.size(); ++other) {
        const auto named = m_peers[other].byName.find(m_trace.labels[kernel.label].name);
        if (other == device || named == m_peers[other].byName.end())
            continue;
        const std::vector<DeviceSlice>& kernels = named->second;
        const Nanos end = kernel.range.end - m_peers[device].clockLead + m_peers[other].clockLead;
        auto match = std::partition_point(kernels.begin(), kernels.end() - 1,
                                          [&](const DeviceSlice& k) { return k.range.end < end; });
        if (match != kernels.begin() &&
            end - match[-1].range.end < std::abs(match->range.end - end))
            --match;
        const Nanos lateBy = kernel.range.length() - match->range.length();
        if (lateBy > 0 && lateBy >= kernel.range.length() / 4 &&
            std::abs(match->range.end - end) <= lateBy / 4 && (!last || lateBy > last->lateBy))
            last = {other, *match, lateBy};
    }
    return last;
}

} // namespace stallview::chrome
