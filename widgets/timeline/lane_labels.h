#pragma once

#include "widgets/timeline/lane_viewport.h"

class QFontMetrics;
class QPainter;

namespace stallview {

/// The column of names at the left of the lanes. Lengths are logical pixels.
struct LaneLabels {
    const ViewState& state;
    const LaneViewport& viewport;
    int width = 0;
    double scale = 1;
    std::optional<Track> current; ///< the one that the keyboard acts on

    void paint(QPainter& painter) const;
    /// The names of open groups, which may run on into the plot up to `right`.
    void paintOpenHeaders(QPainter& painter, int right) const;

    /// Enough for most of the trace's lane names.
    [[nodiscard]] static int widthFor(const Trace& trace, const QFontMetrics& metrics);
};

/// Whether a click on the track's label opens or closes anything.
[[nodiscard]] bool canExpand(const Trace& trace, const Track& track);

} // namespace stallview
