#include "widgets/paint/row_painter.h"
#include "core/import/producers/short_name.h"

#include <map>
#include <utility>

namespace stallview {
namespace {

/// shortName(), remembered from frame to frame. The result is good until the next call.
std::string_view labelText(std::string_view name) {
    constexpr std::size_t kMostRemembered = 4096;
    constexpr std::size_t kLongestShortened = 16384;
    thread_local std::map<std::string, std::string, std::less<>> known;
    if (name.size() > kLongestShortened)
        return name;
    if (const auto found = known.find(name); found != known.end())
        return found->second;
    if (known.size() == kMostRemembered)
        known.clear();
    return known.emplace(name, shortName(name)).first->second;
}

double dimmingOf(const Emphasis& emphasis) {
    return emphasis.hits != nullptr ? 0.78 : 0.55;
}

} // namespace

RowPainter::RowPainter(Canvas& canvas, const Scene& scene)
    : m_canvas(canvas), m_scene(scene),
      m_dimming(scene.emphasis.hits != nullptr || scene.emphasis.name),
      m_full(scene.data, scene.theme, scene.colourMode),
      m_dimmed(scene.data, scene.theme, scene.colourMode, dimmingOf(scene.emphasis)),
      m_coverage(scene.grid), m_pixels(scene.grid.width()), m_edges(scene.grid.width()) {}

std::pair<int, int> RowPainter::columnsOf(TimeRange range) const noexcept {
    const PixelGrid& grid = m_scene.grid;
    const int left = std::min(qRound(grid.clampedX(range.begin)), grid.width() - 1);
    return {left, std::max(left + 1, qRound(grid.clampedX(range.end)))};
}

void RowPainter::colourMergedColumns() {
    std::array<std::pair<StateId, const float*>, kMaxStates> used;
    std::size_t count = 0;
    for (StateId state = 0; state < kMaxStates; ++state) {
        if ((m_coverage.usedStates() >> state & 1U) != 0)
            used[count++] = {state, m_coverage.shares(state).data()};
    }
    if (count == 0 || m_scene.emphasis.onlyHits) {
        std::fill(m_pixels.begin(), m_pixels.end(), 0);
        return;
    }
    const SliceColours& palette = colours();
    for (std::size_t x = 0; x < m_pixels.size(); ++x) {
        float total = used[0].second[x];
        float most = total;
        StateId dominant = used[0].first;
        for (std::size_t i = 1; i < count; ++i) {
            const float share = used[i].second[x];
            total += share;
            dominant = share > most ? used[i].first : dominant;
            most = std::max(most, share);
        }
        const QRgb colour =
            palette.merged(dominant, m_coverage.label(x), total, m_tellsKernelsApart && total > 0);
        m_pixels[x] = total > 0 ? colour : 0;
    }
}

void RowPainter::colourHits(const Row& row, const SearchHits::OfRow& hits) {
    const PixelGrid& grid = m_scene.grid;
    const IndexRange visible = row.touching(grid.range());
    for (auto index = hits.from(visible.first); index && *index < visible.last;) {
        const int column =
            std::min(static_cast<int>(grid.clampedX(row.start(*index))), grid.width() - 1);
        m_pixels[column] = m_full.merged(row.state(*index), row.label(*index), 1);
        // One hit is enough for a column.
        const Nanos nextColumn = grid.timeAt(column + 1);
        const bool crowded = *index + 8 < visible.last && row.start(*index + 8) < nextColumn;
        index = hits.from(crowded ? row.firstStartingFrom(nextColumn) : *index + 1);
    }
}

void RowPainter::paintSlices(const Row& row, Part where, const SearchHits::OfRow* hits, bool isBand,
                             const std::function<bool(const Slice&)>& hatched) {
    const Trace& trace = *m_scene.data.trace;
    const Emphasis& emphasis = m_scene.emphasis;
    m_coverage.clear();
    m_coverage.add(row, Coverage::WideSlices |
                            (m_full.byName() || m_tellsKernelsApart ? Coverage::Labels : 0));
    if (m_coverage.usedStates() == 0 && m_coverage.wideSlices().empty())
        return;
    colourMergedColumns();
    if (hits != nullptr)
        colourHits(row, *hits);

    const int hairline = m_canvas.pixels(0.75);
    const bool roomy = where.height >= 8 * hairline;
    bool anyEdge = false;
    m_wide.clear();
    for (const std::uint32_t index : m_coverage.wideSlices()) {
        const Slice slice{row.start(index), row.duration(index), row.label(index)};
        bool standsOut = !m_dimming || trace.labels[slice.label].name == emphasis.name;
        if (emphasis.hits != nullptr)
            standsOut = isBand ? emphasis.hits->matchesName(slice.label)
                               : hits != nullptr && hits->contains(index);
        if (!standsOut && emphasis.onlyHits)
            continue;
        const SliceColours::Swatch& swatch =
            (standsOut ? m_full : m_dimmed).of(row.state(index), slice.label);
        const auto [left, right] = columnsOf(slice.range());
        std::fill(m_pixels.begin() + left, m_pixels.begin() + right, swatch.fill);
        if (!roomy || right - left < 5 * hairline)
            continue;
        // An edge at the end and along the bottom parts neighbours and outlines pale colours.
        if (!std::exchange(anyEdge, true))
            std::fill(m_edges.begin(), m_edges.end(), 0);
        std::fill(m_edges.begin() + left, m_edges.begin() + right, swatch.edge);
        if (slice.end() <= m_scene.grid.range().end)
            std::fill_n(m_pixels.begin() + right - hairline, hairline, swatch.edge);
        m_wide.push_back({slice, QRect(left, where.top, right - left, where.height), swatch});
    }
    m_canvas.strip(where.top, where.height, m_pixels);
    if (anyEdge)
        m_canvas.strip(where.bottom() - hairline, hairline, m_edges);
    for (const Wide& wide : m_wide) {
        decorate(wide, hatched && hatched(wide.slice));
        m_drawn.push_back({wide.rect, trace.labels[wide.slice.label].name});
    }
}

void RowPainter::markHits(LaneId lane, const SearchHits& hits, Part band) {
    std::fill(m_pixels.begin(), m_pixels.end(), 0);
    const std::vector<Row>& rows = m_scene.data.trace->lanes[lane].rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        if (const SearchHits::OfRow* found = hits.ofRow(lane, row))
            colourHits(rows[row], *found);
    }
    m_canvas.strip(band.top + band.height / 2, band.height - band.height / 2, m_pixels);
}

void RowPainter::decorate(const Wide& wide, bool hatched) {
    const Trace& trace = *m_scene.data.trace;
    const Label& label = trace.labels[wide.slice.label];
    const QRect& rect = wide.rect;
    const int unit = m_canvas.pixels(1);
    const QRgb background = m_scene.theme.background.rgb();
    QRect textRect = rect.adjusted(3 * unit, 0, -2 * unit, 0);
    std::string_view name;
    if (textRect.width() >= 8 * unit && rect.height() >= m_canvas.leastTextHeight())
        name = labelText(trace.strings[label.name]);
    // Paths differ at their ends, so one that does not fit loses its folders first.
    if (name.starts_with('/') && !name.ends_with('/') &&
        m_canvas.textWidth(name, textRect.width()) > textRect.width())
        name.remove_prefix(name.rfind('/') + 1);
    if (hatched) {
        // Around the name, which stays readable.
        const int nameWidth =
            textRect.width() < 16 * unit || rect.height() < m_canvas.leastTextHeight()
                ? 0
                : m_canvas.textWidth(name, textRect.width()) + 6 * unit;
        m_canvas.hatch(rect.adjusted(nameWidth, 0, 0, 0),
                       mixed(wide.swatch.fill, m_scene.theme.colour(Hue::Vermilion).rgb(),
                             m_dimming ? 0.45 : 0.9));
    }
    if (label.has(Label::Estimated)) {
        const QRgb ink = mixed(wide.swatch.fill, wide.swatch.text, 0.6);
        for (int x = rect.left(); x < rect.right(); x += 6 * unit) {
            for (const int y : {rect.top(), rect.bottom() + 1 - unit})
                m_canvas.fill(QRect(x, y, std::min(3 * unit, rect.right() - x), unit), ink);
        }
    }
    if (label.has(Label::Unfinished) && wide.slice.end() <= m_scene.grid.range().end) {
        const int tooth = std::max(2, rect.height() / 3);
        for (int y = 0; y < rect.height(); ++y) {
            const int depth =
                std::min(rect.width() / 2, std::abs(y % tooth * 2 - tooth) * 2 / 3 + unit);
            m_canvas.fill(QRect(rect.right() + 1 - depth, rect.top() + y, depth, 1), background);
        }
        textRect.setRight(textRect.right() - tooth);
    }
    if (!name.empty())
        m_canvas.text(textRect, name, wide.swatch.text);
}

void RowPainter::paintInstants(const Row& row, Part where, const SearchHits::OfRow* hits) {
    m_coverage.clear();
    m_coverage.add(row, m_full.byName() ? Coverage::Labels : 0);
    if (m_coverage.usedStates() == 0)
        return;
    colourMergedColumns();
    // An instant has no length to be a share of, so any is drawn in full.
    const QRgb ink =
        mixed(m_scene.theme.mutedText.rgb(), m_scene.theme.background.rgb(), m_dimming ? 0.75 : 0);
    const std::vector<State>& states = m_scene.data.trace->states;
    for (StateId state = 0; state < kMaxStates && !m_scene.emphasis.onlyHits; ++state) {
        if ((m_coverage.usedStates() >> state & 1U) == 0)
            continue;
        const std::span<const float> shares = m_coverage.shares(state);
        for (std::size_t x = 0; x < m_pixels.size(); ++x) {
            if (shares[x] > 0)
                m_pixels[x] = states[state].hue == Hue::Grey
                                  ? ink
                                  : colours().merged(state, m_coverage.label(x), 1);
        }
    }
    if (hits != nullptr)
        colourHits(row, *hits);

    // A stem under a head that is wider, so that a lone one can be seen and hit.
    const int reach = m_canvas.pixels(2);
    const int head = std::min(where.height, 2 * reach);
    m_canvas.strip(where.top + head, where.height - head, m_pixels);
    std::fill(m_edges.begin(), m_edges.end(), 0);
    const auto width = static_cast<int>(m_pixels.size());
    for (int x = 0; x < width; ++x) {
        if (m_pixels[x] != 0)
            std::fill(m_edges.begin() + std::max(0, x - reach),
                      m_edges.begin() + std::min(width, x + reach + 1), m_pixels[x]);
    }
    m_canvas.strip(where.top, head, m_edges);
}

} // namespace stallview
