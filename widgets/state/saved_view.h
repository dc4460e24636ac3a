#pragma once

#include "core/analysis/lane_identity.h"
#include "core/load/loader.h"
#include "widgets/state/view_state.h"

namespace stallview {

/// A selection by its time, lanes and name, which outlast ids.
struct SavedSelection {
    /// In the order of Selection's alternatives.
    enum class Kind : std::uint8_t { None, Slice, Stall, Range, Moment };

    Kind kind = Kind::None;
    TimeRange range;           ///< from the trace's start
    std::vector<LaneId> lanes; ///< indices into SavedView::lanes
    std::string name;          ///< of the slice or stall; with no selection, the highlighted name
    bool isExample = false;    ///< see Area
};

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
    SavedSelection selection;

    [[nodiscard]] static SavedView capture(const ViewState& state, const LoadRequest& request,
                                           Palette palette);

    /// With the trace's own lane ids. Lanes that it no longer has are left out.
    [[nodiscard]] Arrangement arrangementFor(const Trace& trace) const;
    [[nodiscard]] std::vector<Marker> markersFor(const Trace& trace) const;
    [[nodiscard]] std::optional<TimeRange> rangeFor(const Trace& trace) const;
    /// Empty if the trace no longer has it.
    [[nodiscard]] Selection selectionFor(const AnalysedTrace& data) const;
    /// The name that was highlighted with nothing selected.
    [[nodiscard]] std::optional<std::string> highlight() const;
    /// Sets all but the threshold, which is better set before the trace is analysed.
    void applyTo(ViewState& state) const;
};

} // namespace stallview
