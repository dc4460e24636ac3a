#pragma once

#include "core/base/time.h"

#include <optional>
#include <string>
#include <string_view>

namespace stallview::cmssw {

struct Stamp {
    Nanos time = 0;        ///< on the local clock, as if that were UTC
    std::string_view zone; ///< within the text that it was found in
};

/// Turns the local times of a log into Unix times, or at least into times that do not jump when
/// summer time begins or ends.
class ZoneTracker {
public:
    /// The times that follow are in this zone.
    void enter(std::string_view zone) { m_next = zone; }
    [[nodiscard]] Nanos convert(Nanos local) {
        if (m_next)
            changeZone(local);
        m_lastLocal = local;
        return local - m_offset;
    }
    /// False once a zone is unknown, or has a name that several zones share.
    [[nodiscard]] bool givesUnixTimes() const noexcept { return m_isKnown; }

private:
    void changeZone(Nanos local);

    std::optional<std::string> m_zone;
    std::optional<std::string> m_next;
    Nanos m_offset = 0; // east of UTC
    Nanos m_lastLocal = 0;
    bool m_isKnown = true;
};

/// Finds a Tracer time stamp, such as "05-Mar-2024 14:20:02.37 CET", anywhere in `text`.
[[nodiscard]] std::optional<Stamp> findStamp(std::string_view text);

} // namespace stallview::cmssw
