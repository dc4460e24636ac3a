#include "widgets/paint/stall_painter.h"

#include "core/analysis/own_slice.h"
#include "core/base/text.h"
#include "core/import/producers/short_name.h"

#include <cmath>
#include <utility>

namespace stallview {

namespace {

/// Colours from none to all of some ink. A few steps keep a figure's paths few.
class InkTones {
public:
    InkTones(QRgb faintest, QRgb full) {
        for (std::size_t step = 0; step < kSteps; ++step)
            m_tones[step] = mixed(faintest, full, static_cast<double>(step) / (kSteps - 1));
    }
    /// 0, which paints nothing, for no share at all.
    [[nodiscard]] QRgb of(float share) const {
        const auto step = static_cast<std::size_t>(share * kSteps);
        return share > 0 ? m_tones[std::min(step, kSteps - 1)] : 0;
    }

private:
    static constexpr std::size_t kSteps = 8;
    std::array<QRgb, kSteps> m_tones{};
};

} // namespace

StallPainter::StallPainter(Canvas& canvas, const Scene& scene)
    : m_canvas(canvas), m_scene(scene), m_coverage(scene.grid), m_pixels(scene.grid.width()),
      m_ink(scene.grid.width()) {}

template <class Paint>
void StallPainter::inLayers(Paint paint) {
    if (!m_scene.showStalls)
        return;
    const Emphasis& emphasis = m_scene.emphasis;
    const bool dimmed = emphasis.stalls != nullptr || emphasis.hits != nullptr;
    paint(m_scene.data.marks, StallColours::make(m_scene.theme, dimmed ? 0.65 : 0));
    if (emphasis.stalls != nullptr)
        paint(*emphasis.stalls, StallColours::make(m_scene.theme));
}

void StallPainter::cover(const Row& row) {
    if (std::exchange(m_covered, &row) == &row)
        return;
    m_coverage.clear();
    m_coverage.add(row, Coverage::WideSlices);
}

QRect StallPainter::rectOf(TimeRange range, Part where) const {
    const int left = qRound(m_scene.grid.clampedX(range.begin));
    return {left, where.top, qRound(m_scene.grid.clampedX(range.end)) - left, where.height};
}

void StallPainter::paintBehind(LaneId lane, Part body) {
    inLayers([&](const StallMarks& marks, const StallColours& colours) {
        const Row& covered = marks.lanes[lane].covered;
        cover(covered);
        if (m_coverage.usedStates() == 0 && m_coverage.wideSlices().empty())
            return;
        const std::span<const float> shares = m_coverage.shares(0);
        const QRgb narrow = mixed(colours.tint, colours.lines, 0.4);
        const InkTones tones(mixed(m_scene.theme.background.rgb(), narrow, 0.08), narrow);
        for (std::size_t x = 0; x < m_pixels.size(); ++x)
            m_pixels[x] = tones.of(shares[x]);
        std::vector<QRect> hatched;
        for (const std::uint32_t index : m_coverage.wideSlices()) {
            const QRect rect = rectOf({covered.start(index), covered.end(index)}, body);
            const bool roomy = rect.width() >= m_canvas.pixels(5);
            std::fill_n(m_pixels.begin() + rect.left(), rect.width(),
                        roomy ? colours.tint : narrow);
            if (roomy)
                hatched.push_back(rect);
        }
        m_canvas.strip(body.top, body.height, m_pixels);
        for (const QRect& rect : hatched)
            m_canvas.hatch(rect, colours.lines);
    });
}

void StallPainter::paintNames(LaneId lane, Part where, const Row* occupied) {
    const AnalysedTrace& data = m_scene.data;
    const StallMarks::OfLane& marks = data.marks.lanes[lane];
    if (!m_scene.showStalls || marks.stalls.empty() || where.height < m_canvas.leastTextHeight())
        return;
    cover(marks.covered);
    const int padding = m_canvas.pixels(4);
    for (const std::uint32_t index : m_coverage.wideSlices()) {
        const TimeRange shown =
            TimeRange{marks.covered.start(index), marks.covered.end(index)}.clipped(
                m_scene.grid.range());
        if (rectOf(shown, where).width() < 15 * padding)
            continue;
        // The idle stretch around the middle, if there is one.
        const Nanos middle = shown.begin + shown.length() / 2;
        const std::optional<std::uint32_t> stall =
            longestStallIn(*data.stalls, marks, {middle, middle});
        TimeRange idle = shown;
        if (occupied != nullptr) {
            const std::size_t next = occupied->firstEndingAfter(middle);
            idle.begin = next > 0 ? std::max(idle.begin, occupied->end(next - 1)) : idle.begin;
            idle.end =
                next < occupied->size() ? std::min(idle.end, occupied->start(next)) : idle.end;
        }
        const QRect room = rectOf(idle, where).adjusted(2 * padding, 0, -2 * padding, 0);
        if (!stall || !idle.contains(middle) || room.width() < 20 * padding)
            continue;
        if (ownSliceOf(data.trace->lanes[lane], data.stalls->stalls[*stall]))
            continue; // the slice has its name on it
        const LabelId label = data.stalls->stalls[*stall].label;
        const bool dimmed =
            m_scene.emphasis.stalls != nullptr &&
            !longestStallIn(*data.stalls, m_scene.emphasis.stalls->lanes[lane], {middle, middle});
        const StallColours colours = StallColours::make(
            m_scene.theme, dimmed || m_scene.emphasis.hits != nullptr ? 0.65 : 0);
        // A bare name would read as if that slice were running.
        const std::string name = "stall: " + elided(shortName(data.trace->name(label)), 400);
        const int width =
            std::min(room.width(), m_canvas.textWidth(name, room.width()) + 2 * padding + 1);
        const QRect plate(room.left() + (room.width() - width) / 2, room.top(), width,
                          room.height());
        m_canvas.fill(plate, colours.tint);
        m_canvas.text(plate.adjusted(padding, 0, -padding, 0), name, colours.text);
    }
}

bool StallPainter::measureInk(const Row& row) {
    cover(row);
    if (m_coverage.usedStates() == 0 && m_coverage.wideSlices().empty())
        return false;
    std::ranges::copy(m_coverage.shares(0), m_ink.begin());
    const auto width = static_cast<int>(m_ink.size());
    const int pixel = m_canvas.pixels(1);
    const auto fill = [&](int left, int right) {
        left = std::max(0, std::min(left, width - pixel));
        std::fill(m_ink.begin() + left,
                  m_ink.begin() + std::min(width, std::max(right, left + pixel)), 1.0F);
    };
    for (const std::uint32_t index : m_coverage.wideSlices()) {
        const QRect rect = rectOf({row.start(index), row.end(index)}, {});
        fill(rect.left(), rect.right() + 1);
    }
    // A crowd is a stretch of marked columns with no clearing in it. A lone stall is a tiny one.
    const int clearing = m_canvas.pixels(4);
    for (int first = 0; first < width; ++first) {
        if (m_ink[first] <= 0)
            continue;
        int last = first;
        for (int x = first + 1; x < width && x <= last + clearing; ++x)
            last = m_ink[x] > 0 ? x : last;
        if (last - first <= 2 * pixel)
            fill(first, last + 1);
        first = last + clearing;
    }
    return true;
}

void StallPainter::paintRail(const std::function<const Row&(const StallMarks&)>& pick, Part rail) {
    inLayers([&](const StallMarks& marks, const StallColours& colours) {
        const Row& covered = pick(marks);
        if (!measureInk(covered))
            return;
        const InkTones tones(colours.tint, colours.solid);
        for (std::size_t x = 0; x < m_pixels.size(); ++x)
            m_pixels[x] = tones.of(m_ink[x]);
        m_canvas.strip(rail.top, rail.height, m_pixels);
        const int pixel = m_canvas.pixels(1);
        for (const std::uint32_t index : m_coverage.wideSlices()) {
            const QRect rect = rectOf({covered.start(index), covered.end(index)}, rail);
            if (rect.width() >= 8 * pixel && rail.height >= 4 * pixel)
                m_canvas.hatch(rect.adjusted(pixel, 0, -pixel, 0),
                               mixed(colours.solid, colours.tint, 0.45));
        }
    });
}

void StallPainter::paintOverBand(LaneId lane, Part band) {
    inLayers([&](const StallMarks& marks, const StallColours& colours) {
        if (!measureInk(marks.lanes[lane].covered))
            return;
        // What rounding takes from a column goes to the next, so one line of pixels is true too.
        // Starting nearly a pixel in credit makes the first stall show, however short it is.
        // It counts in integers, since each column waits for the one before.
        constexpr int kFractionBits = 16;
        constexpr std::int64_t kPixel = 1 << kFractionBits;
        const auto height = static_cast<float>(band.height);
        std::int64_t owed = kPixel - 1;
        for (float& ink : m_ink) {
            owed += static_cast<std::int64_t>(std::min(ink, 1.0F) * height * kPixel) +
                    (ink > 0 ? 1 : 0);
            ink = height -
                  static_cast<float>(std::min<std::int64_t>(band.height, owed >> kFractionBits));
            owed &= kPixel - 1;
        }
        const std::vector<float> tops(m_ink.size(), height);
        m_canvas.area(band.bottom(), m_ink, tops, colours.solid);
    });
}

} // namespace stallview
