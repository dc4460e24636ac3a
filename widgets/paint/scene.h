#pragma once

#include "core/analysis/search.h"
#include "widgets/paint/slice_colours.h"

namespace stallview {

/// What stands out while the rest is dimmed.
struct Emphasis {
    const SearchHits* hits = nullptr;
    bool onlyHits = false;              ///< the rest is hidden and not dimmed
    const StallMarks* stalls = nullptr; ///< the other stalls are dimmed
    std::optional<StringId> name;       ///< slices of other names are dimmed
};

/// All that decides how a stretch of a trace looks. It refers to things, so it lives for a frame.
struct Scene {
    const AnalysedTrace& data;
    const Theme& theme;
    PixelGrid grid;
    ColourMode colourMode = ColourMode::ByState;
    bool showStalls = true;
    Emphasis emphasis;
    std::span<const AnalysedPtr> results; ///< each a trace of one lane, for Track::Kind::Result
};

} // namespace stallview
