#pragma once

#include "core/formats/chrome/gpu_index.h"

#include <unordered_map>

namespace stallview::chrome {

/// The rank that the others waited for in one collective.
struct Straggler {
    std::size_t device = 0;
    DeviceSlice kernel;
    Nanos lateBy = 0;
};

/// Matches the communication kernels of different devices. A collective ends on every rank at
/// once, so the rank with the shortest kernel joined last. That compares durations, and so holds
/// when the hosts' clocks differ.
class Collectives {
public:
    Collectives(const Trace& trace, const std::vector<Device>& devices);

    /// Empty unless `kernel` spent at least a quarter of its time waiting for another device.
    [[nodiscard]] std::optional<Straggler> stragglerOf(std::size_t device,
                                                       const DeviceSlice& kernel) const;

private:
    struct Peer {
        std::unordered_map<StringId, std::vector<DeviceSlice>> byName; // in order of end
        Nanos clockLead = 0;                                           // over the first device
    };

    [[nodiscard]] static Nanos leadOf(const Peer& peer, const Peer& reference);

    const Trace& m_trace;
    std::vector<Peer> m_peers;
};

} // namespace stallview::chrome
