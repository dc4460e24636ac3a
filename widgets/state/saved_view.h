#pragma once

#include "core/analysis/lane_identity.h"
#include "core/load/loader.h"
#include "widgets/state/view_state.h"

namespace stallview {

/// What a view file holds: enough to open the same files and show them the same way.
struct SavedView {
    static constexpr int kVersion = 1;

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
