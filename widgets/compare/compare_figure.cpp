#include "widgets/compare/compare_figure.h"

#include "core/compare/compare_table.h"
#include "core/compare/compare_text.h"
#include "core/report/report.h"
#include "widgets/common/qt_text.h"
#include "widgets/print/printed_document.h"

#include <QPainter>
#include <algorithm>
#include <cmath>
#include <filesystem>

namespace stallview {
namespace {

constexpr double kCompareMargin = 8;
constexpr std::size_t kFigureRows = 10;

/// Returns the rows whose cost changed most in either direction, in the comparison's order.
Comparison largestChanges(const Comparison& comparison, std::size_t count) {
    // The rows are in order of their change, so the largest are at the two ends.
    const std::vector<ComparedName>& rows = comparison.rows;
    auto front = rows.begin();
    auto back = rows.end();
    for (; count > 0 && front != back; --count) {
        if (std::abs(front->cost.difference()) >= std::abs((back - 1)->cost.difference()))
            ++front;
        else
            --back;
    }
    Comparison largest{.rows = {rows.begin(), front}};
    largest.rows.insert(largest.rows.end(), back, rows.end());
    return largest;
}

PrintedDocument changesColumn(const Comparison& comparison, const Page& page, std::size_t rows) {
    static constexpr std::string_view kWide[] = {"name",       "verdict",    "cost_change_ns",
                                                 "a_total_ns", "b_total_ns", "total_change",
                                                 "a_count",    "b_count"};
    static constexpr std::string_view kNarrow[] = {"name", "cost_change_ns", "total_change"};
    const double width = page.size.width();
    PrintedDocument column(width - 2 * kCompareMargin, printFontSize(width));
    column.addHeading(describeHeadline(comparison), 3);
    column.addNote(describeCauses(comparison) + ' ' + describeScope(comparison));
    if (rows > 0) {
        const Table table = withSignedChanges(comparisonTable(largestChanges(comparison, rows)));
        column.addText(
            {"", "", width < 640 ? withColumns(table, kNarrow) : withColumns(table, kWide)});
    }
    return column;
}

FigureOptions titledOptions(const ComparedTimelines& runs, std::size_t index) {
    FigureOptions options = runs[index].options;
    options.title = runTitles(*runs[0].trace, *runs[1].trace)[index];
    return options;
}

} // namespace

std::array<QString, 2> runTitles(const Trace& a, const Trace& b) {
    const bool alike = traceTitle(a) == traceTitle(b);
    const auto titleOf = [alike](const Trace& trace) {
        const std::filesystem::path path = trace.sources.empty() ? "" : trace.sources.front().path;
        const std::filesystem::path folder = alike ? path.parent_path().filename() : "";
        return displayName((folder / traceTitle(trace)).string());
    };
    return {"A: " + titleOf(a), "B: " + titleOf(b)};
}

ComparedTimelines wholeTimelines(const TracePtr& a, const TracePtr& b, Nanos threshold) {
    const Nanos before =
        std::max({a->start() - a->extent().begin, b->start() - b->extent().begin, Nanos{0}});
    const Nanos after =
        std::max({a->extent().end - a->start(), b->extent().end - b->start(), Nanos{1}});
    const auto whole = [&](const TracePtr& trace) {
        const TimeRange range{std::max(-kTimeLimit, saturatingAdd(trace->start(), -before)),
                              std::min(kTimeLimit, saturatingAdd(trace->start(), after))};
        return ComparedTimeline{trace, {.range = range, .threshold = threshold}};
    };
    return {whole(a), whole(b)};
}

Page comparisonPage(const ComparedTimelines& runs, const Comparison& comparison, double width) {
    const auto titles = runTitles(*runs[0].trace, *runs[1].trace);
    Page page{.size = {width, 0}, .title = titles[0] + "; " + titles[1]};
    double timeline = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Page own = figurePage(*runs[i].trace, titledOptions(runs, i), width);
        timeline = std::max(timeline, std::min(own.size.height(), std::max(300.0, width / 2)));
        page.description += (i == 0 ? "A: " : " B: ") + own.description;
    }
    page.size.setHeight(std::ceil(
        2 * timeline + changesColumn(comparison, page, kFigureRows).height() + 2 * kCompareMargin));
    return page;
}

PagePainter comparisonFigure(const ComparedTimelines& runs, const Comparison& comparison,
                             const Page& page, const Job& job) {
    std::size_t rows = kFigureRows;
    while (rows > 0 && changesColumn(comparison, page, rows).height() > page.size.height() * 0.42)
        --rows;
    const PrintedDocument changes = changesColumn(comparison, page, rows);
    Page part = page;
    part.size.setHeight(
        std::max(1.0, (page.size.height() - changes.height() - 2 * kCompareMargin) / 2));

    std::vector<PagePainter> parts;
    for (std::size_t i = 0; i < runs.size(); ++i)
        parts.push_back(timelineFigure(runs[i].trace, titledOptions(runs, i), part, job));
    parts.push_back(changes.painter({kCompareMargin, kCompareMargin}, changes.height()));
    return [parts = std::move(parts), step = part.size.height()](QPainter& painter) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            painter.save();
            painter.translate(0, step * static_cast<double>(i));
            parts[i](painter);
            painter.restore();
        }
    };
}

} // namespace stallview
