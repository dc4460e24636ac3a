#include "widgets/print/report_document.h"

#include "core/report/report_html.h"
#include "widgets/common/qt_text.h"
#include "widgets/print/section_figure.h"

#include <QRegularExpression>
#include <algorithm>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr double kReportDpi = 192;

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
std::string darkChartRules() {
    const Theme light = Theme::make(false);
    const Theme dark = Theme::make(true);
    std::string rules = "svg g[fill='#ffffff']{fill:none}";
    for (const auto colour :
         {&Theme::background, &Theme::grid, &Theme::border, &Theme::text, &Theme::mutedText}) {
        const std::string from = (light.*colour).name().toStdString();
        const std::string to = (dark.*colour).name().toStdString();
        rules += fmt::format("svg g[stroke='{}']{{stroke:{}}}", from, to);
        if (colour == &Theme::text || colour == &Theme::mutedText)
            rules += fmt::format("svg text[fill='{}']{{fill:{}}}", from, to);
    }
    return rules;
}

} // namespace

std::string reportAsHtml(const Report& report) {
    const auto chartAsSvg = [](const Section& section) {
        return pictureAsSvg(chartPicture(section, 880, {1, 620}, 13, kReportDpi));
    };
    return toHtml(report, {chartAsSvg, darkChartRules()});
}

QByteArray reportAsPdf(const Report& report) {
    const QSizeF area = PrintedDocument::kPrintedArea.size();
    PrintedDocument document(area.width(), 11, report.origin);
    document.addHeading(report.title, 1);
    document.addNote(report.subtitle);
    for (const ReportPanel& panel : report.panels) {
        document.addHeading(panel.title, 2);
        document.addNote(describeSettings(panel.controls));
        document.addNote(panel.error);
        for (const Section& section : panel.sections) {
            document.addHeading(section.title, 3);
            Picture chart =
                chartPicture(section, area.width(), {1, area.height() / 2}, 11, kReportDpi);
            chart.paint ? document.addPicture(std::move(chart)) : document.addText(section);
        }
    }
    return document.asPdf(displayName(report.title), {});
}

} // namespace stallview
