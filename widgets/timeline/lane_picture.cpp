#include "widgets/timeline/lane_picture.h"

#include "widgets/paint/raster_canvas.h"
#include "widgets/paint/track_painter.h"

#include <algorithm>
#include <utility>

namespace stallview {

std::optional<LanePicture> LanePicture::draft(const AnalysedTrace& data) const {
    constexpr std::ptrdiff_t kMostLanesInAFrame = 96;
    constexpr std::ptrdiff_t kLanesInADraft = 64;
    const auto isThinLane = [](const PlacedTrack& placed) {
        return placed.metrics.packed() && !placed.pinned &&
               placed.track.kind == Track::Kind::Lane && !placed.track.expanded;
    };
    const std::ptrdiff_t lanes = std::ranges::count_if(tracks, isThinLane);
    if (lanes <= kMostLanesInAFrame)
        return {};
    const std::ptrdiff_t runLength = (lanes + kLanesInADraft - 1) / kLanesInADraft;
    LanePicture rough = *this;
    rough.tracks.clear();
    std::ptrdiff_t inRun = 0;
    for (const PlacedTrack& placed : tracks) {
        inRun = isThinLane(placed) ? inRun % runLength + 1 : 0;
        if (inRun <= 1) {
            rough.tracks.push_back(placed);
            continue;
        }
        Track& shown = rough.tracks.back().track;
        if (data.marks.lanes[placed.track.id].time > data.marks.lanes[shown.id].time)
            shown.id = placed.track.id;
        shown.stretch += placed.track.height;
        shown.height += placed.track.height;
    }
    return rough;
}

std::vector<DrawnSlice> LanePicture::paint(QImage& image, const Scene& scene, GlyphCache& glyphs,
                                           const Job& job) const {
    RasterCanvas canvas(image, scale, glyphs);
    std::vector<DrawnSlice> visible;
    for (const bool pinned : {false, true}) {
        // The pinned lanes cover whatever has scrolled up under them.
        canvas.strip(0, pinned ? pinnedHeight : image.height(), gridLine);
        std::optional<TrackPainter> painter;
        for (const PlacedTrack& placed : tracks) {
            if (placed.pinned != pinned)
                continue;
            if (job.stop.stop_requested())
                return {};
            if (!painter)
                painter.emplace(canvas, scene, placed.metrics);
            if (!placed.metrics.packed())
                canvas.fill(QRect(0, placed.track.bottom() - 1, image.width(), 1),
                            scene.theme.grid.rgb());
            painter->paint(placed.track, placed.track.top, placed.visible);
        }
        for (const DrawnSlice& drawn : painter ? painter->takeDrawn() : std::vector<DrawnSlice>{}) {
            if (pinned || drawn.rect.top() >= coveredHeight)
                visible.push_back(drawn);
        }
    }
    return visible;
}

} // namespace stallview
