#include "widgets/figure/timeline_figure.h"

#include "core/base/units.h"
#include "widgets/common/qt_text.h"
#include "widgets/figure/figure_frame.h"
#include "widgets/figure/figure_painter.h"

#include <cmath>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

QString figureDescription(const Trace& trace, const FigureOptions& options) {
    std::string files = std::filesystem::path(trace.sources.front().path).filename();
    if (trace.sources.size() > 1)
        files += " and " + formatCount(trace.sources.size() - 1, "more file");
    const TimeRange range = figureRange(trace, options);
    std::string text = fmt::format(
        "{}; {} to {}; stall threshold {}", files, formatExactDuration(range.begin - trace.start()),
        formatExactDuration(range.end - trace.start()), formatExactDuration(options.threshold));
    if (options.lanes && options.lanes->size() < trace.lanes.size())
        text += fmt::format("; {} of {} lanes", options.lanes->size(), trace.lanes.size());
    return displayName(text);
}

} // namespace

Page figurePage(const Trace& trace, const FigureOptions& options, double width) {
    return {.size = QSizeF(width, naturalFigureHeight(trace, options, width)),
            .title = options.title.isEmpty() ? "Timeline" : options.title,
            .description = figureDescription(trace, options)};
}

PagePainter timelineFigure(const TracePtr& trace, const FigureOptions& options, const Page& page,
                           const Job& job) {
    return timelineFigure(analyse(trace, options.threshold, options.showOffloaded, job), options,
                          page, job);
}

PagePainter timelineFigure(const AnalysedPtr& data, const FigureOptions& options, const Page& page,
                           const Job& job) {
    return [frame = std::make_shared<const FigureFrame>(data, options, page, job),
            job](QPainter& painter) { paintFigure(painter, *frame, job); };
}

Table figureNumbers(const AnalysedTrace& data, const FigureOptions& options, int columns,
                    const Job& job) {
    const Trace& trace = *data.trace;
    const PixelGrid grid(figureRange(trace, options), columns);
    const StackSample sample = StackSample::of(data, grid, job);
    Table table{
        {{"start_ns", "Start", ColumnKind::Duration}, {"end_ns", "End", ColumnKind::Duration}}};
    std::vector<std::span<const float>> layers;
    for (StateId state = 0; state < kMaxStates; ++state) {
        if ((data.activity->stack.usedStates() >> state & 1U) != 0) {
            table.columns.push_back(
                {trace.states[state].name, trace.states[state].name, ColumnKind::Real});
            layers.push_back(sample.work.shares(state));
        }
    }
    table.columns.push_back({"stalled", "Stalled", ColumnKind::Real});
    layers.push_back(sample.stalled.shares(0));
    for (int x = 0; x < grid.width(); ++x) {
        std::vector<Value>& row = table.rows.emplace_back();
        row = {grid.timeAt(x) - trace.start(), grid.timeAt(x + 1) - trace.start()};
        for (const std::span<const float> layer : layers)
            row.emplace_back(std::round(static_cast<double>(layer[x]) * 1e4) / 1e4);
    }
    return table;
}

} // namespace stallview
