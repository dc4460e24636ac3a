#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview {

/// Finds any slice of one Trace by id in constant time, for 12 bytes an id.
class SliceDirectory {
public:
    SliceDirectory(const Trace& trace, const Job& job);

    [[nodiscard]] std::optional<SliceRef> find(SliceId id) const noexcept;

private:
    std::vector<SliceRef> m_places;
};

} // namespace stallview
