#pragma once

#include "core/load/loader.h"
#include "widgets/state/view_state.h"

#include <tuple>

namespace stallview {

/// What a view file holds: enough to open the same files and show them the same way.
struct SavedView {
    static constexpr int kVersion = 1;

    /// A lane by what its file calls it, since ids depend on the other files that are open.
    struct LaneKey {
        std::string path;
        std::string tid;
        int repeat = 0; ///< how many lanes before it have the same path and tid
        friend bool operator<(const LaneKey& a, const LaneKey& b) {
            return std::tie(a.path, a.tid, a.repeat) < std::tie(b.path, b.tid, b.repeat);
        }
    };

    LoadRequest request;            ///< the paths, reading options and clock offsets
    std::optional<TimeRange> range; ///< from the trace's start, as are the markers; empty: all
    std::optional<Nanos> threshold;
    std::vector<Marker> markers;
    DisplayOptions display;
    Palette palette = Palette::ColourBlindSafe;
    Arrangement arrangement; ///< its lane ids are indices into `lanes`
    std::vector<LaneKey> lanes;

    [[nodiscard]] static SavedView capture(const ViewState& state, const LoadRequest& request,
                                           Palette palette);

    /// With the trace's own lane ids. Lanes that it no longer has are left out.
    [[nodiscard]] Arrangement arrangementFor(const Trace& trace) const;
    [[nodiscard]] std::vector<Marker> markersFor(const Trace& trace) const;
    [[nodiscard]] std::optional<TimeRange> rangeFor(const Trace& trace) const;
    /// Sets all but the threshold, which is better set before the trace is analysed.
    void applyTo(ViewState& state) const;
};

} // namespace stallview
