#include "widgets/print/report_document.h"

#include "core/report/report_html.h"
#include "widgets/common/qt_text.h"
#include "widgets/print/report_timelines.h"
#include "widgets/print/section_figure.h"

#include <QRegularExpression>
#include <algorithm>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr double kReportDpi = 192;
constexpr double kHtmlWidth = 880;
constexpr int kPdfFontSize = 11;

std::string pictureAsSvg(const Picture& picture) {
    if (!picture.paint)
        return "<p class=\"note\">Nothing to plot.</p>\n";
    const Page page{.size = picture.size, .dpi = kReportDpi};
    QString svg = QString::fromUtf8(renderPage(page, PageFormat::Svg, picture.paint));
    // Inside HTML it needs no prolog, and a browser would show its title as a tooltip.
    svg.remove(0, svg.indexOf("<svg"));
    static const QRegularExpression metadata("<title>[^<]*</title>|<desc>[^<]*</desc>");
    // Qt opens a group for every change of pen, most of which stay empty.
    static const QRegularExpression emptyGroup(R"(<g [^<>]*>\s*</g>\s*)");
    return svg.remove(metadata).remove(emptyGroup).toStdString();
}

/// Charts are drawn in the light theme. These rules turn its greys into the dark theme's.
/// Timelines have too many colours for that, so they stay on white in a <figure>.
std::string darkChartRules() {
    const Theme light = Theme::make(false);
    const Theme dark = Theme::make(true);
    std::string rules = "section>svg g[fill='#ffffff']{fill:none}";
    for (const auto colour :
         {&Theme::background, &Theme::grid, &Theme::border, &Theme::text, &Theme::mutedText}) {
        const std::string from = (light.*colour).name().toStdString();
        const std::string to = (dark.*colour).name().toStdString();
        rules += fmt::format("section>svg g[stroke='{}']{{stroke:{}}}", from, to);
        if (colour == &Theme::text || colour == &Theme::mutedText)
            rules += fmt::format("section>svg text[fill='{}']{{fill:{}}}", from, to);
    }
    return rules;
}

std::string reportAsHtml(const Report& report, const ReportCharts& charts,
                         const std::vector<ReportTimeline>& timelines) {
    HtmlCharts drawn{[&](const Section& section) { return pictureAsSvg(charts.at(&section)); },
                     darkChartRules()};
    for (const ReportTimeline& timeline : timelines)
        drawn.timelines.emplace_back(timeline.title, pictureAsSvg(timeline.picture));
    return toHtml(report, drawn);
}

std::string reportAsPdf(const Report& report, const ReportCharts& charts,
                        const std::vector<ReportTimeline>& timelines, const Job& job) {
    PrintedDocument document(PrintedDocument::kPrintedArea.width(), kPdfFontSize, report.origin);
    const auto addTimelines = [&] {
        for (const ReportTimeline& timeline : timelines) {
            document.addHeading(timeline.title, 3);
            document.addPicture(timeline.picture);
        }
    };
    document.addHeading(report.title, 1);
    document.addNote(report.subtitle);
    for (const ReportPanel& panel : report.panels) {
        document.addHeading(panel.title, 2);
        document.addNote(describeSettings(panel.controls));
        document.addNote(panel.error);
        for (const Section& section : panel.sections) {
            if (&section == verdictFindings(report))
                addTimelines();
            document.addHeading(section.title, 3);
            const Picture& chart = charts.at(&section);
            chart.paint ? document.addPicture(chart) : document.addText(section);
        }
    }
    return document.asPdf(displayName(report.title), job).toStdString();
}

} // namespace

std::function<std::string(const Job&)> reportWriter(Report report, TracePtr trace,
                                                    ReportForm form) {
    const bool isHtml = form == ReportForm::Html;
    const QSizeF room = isHtml ? QSizeF(kHtmlWidth, 1240) : PrintedDocument::kPrintedArea.size();
    const auto shared = std::make_shared<const Report>(std::move(report));
    ReportCharts charts;
    const auto draw = [&](const Section& section) {
        // A map only gets smaller in less room, but other charts lose their labels.
        const double share = std::holds_alternative<HeatMap>(section.content) ? 0.44 : 0.9;
        charts[&section] = chartPicture(section, room.width(), {1, room.height() * share},
                                        isHtml ? 13 : kPdfFontSize, kReportDpi);
    };
    for (const ReportPanel& panel : shared->panels)
        std::ranges::for_each(panel.sections, draw);
    if (shared->exampleChart)
        draw(*shared->exampleChart);
    return [=, drawn = std::move(charts), source = std::move(trace)](const Job& job) {
        const auto timelines =
            reportTimelines(*shared, drawn, source, room.width(), kReportDpi, job);
        return isHtml ? reportAsHtml(*shared, drawn, timelines)
                      : reportAsPdf(*shared, drawn, timelines, job);
    };
}

} // namespace stallview
