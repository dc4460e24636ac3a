#include "core/report/report_html.h"

#include "core/base/text.h"
#include "core/report/column_format.h"
#include "core/report/section_table.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr std::string_view kReportStyle = R"css(
:root{color-scheme:light dark;--page:#fff;--raised:#f5f6f8;--rule:#dfe2e7;--text:#1c2026;
--muted:#5b6470;--accent:#0066a3}
@media screen and (prefers-color-scheme:dark){:root{--page:#181b20;--raised:#21252c;
--rule:#363c46;--text:#e4e7eb;--muted:#9aa3af;--accent:#6cbcf0}}
body{max-width:920px;margin:0 auto;padding:32px 20px 64px;background:var(--page);
color:var(--text);font:15px/1.45 Inter,system-ui,sans-serif}
h1{margin:0;font-size:26px;overflow-wrap:anywhere}
h2{margin:40px 0 10px;padding-bottom:4px;border-bottom:1px solid var(--rule);font-size:20px}
h3{margin:24px 0 8px;font-size:15px}
h1,h2,h3,th,b{font-weight:600}
p{margin:8px 0;white-space:pre-line;overflow-wrap:anywhere}
a{color:var(--accent)}
nav{display:flex;flex-wrap:wrap;gap:4px 18px;margin-top:14px}
nav a{text-decoration:none}
.verdict{font-size:18px}
.note,dt{color:var(--muted)}
dl{columns:340px;column-gap:36px;margin:8px 0}
dl div{display:flex;gap:16px;padding:3px 0;border-bottom:1px solid var(--rule);break-inside:avoid}
dd{flex:1;margin:0;text-align:right;overflow-wrap:anywhere}
.table{max-height:640px;overflow:auto}
table{min-width:50%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:3px 10px;text-align:left;vertical-align:top}
th{position:sticky;top:0;background:var(--raised)}
td{border-bottom:1px solid var(--rule)}
.number{text-align:right}
td.number,td.short{white-space:nowrap}
td.long{min-width:220px;overflow-wrap:anywhere}
tbody tr:hover{background:var(--raised)}
.finding{margin:8px 0;padding:7px 12px;border-left:4px solid #56b4e9;background:var(--raised)}
.finding p{margin:2px 0 0}
.warning{border-color:#e69f00}
.problem{border-color:#c8283c}
svg{display:block;width:100%;max-width:880px;height:auto;margin:0 0 10px}
figure{max-width:880px;margin:0;padding-top:8px;border-radius:6px;
background:#fff;overflow:hidden}
svg text{font-family:'Liberation Sans',Arial,Helvetica,sans-serif}
@media print{nav{display:none}.table{max-height:none}h2,h3{break-after:avoid}}
)css";

std::string htmlText(std::string_view text) {
    std::string markup;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        markup +=
            (start > 0 ? "\n" : "") + escapedMarkup(printable(text.substr(start, end - start)));
        start = end + 1;
    }
    return markup;
}

std::string htmlNote(std::string_view text) {
    return text.empty() ? "" : "<p class=\"note\">" + htmlText(text) + "</p>\n";
}

std::string htmlFacts(const Facts& facts, Nanos origin) {
    std::string html = "<dl>\n";
    for (const auto& [column, value] : facts.entries) {
        html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", htmlText(column.title),
                            htmlText(factText(value, column.kind, origin)));
    }
    return html + "</dl>\n";
}

std::string htmlFindings(const Findings& findings, const Report& report) {
    std::string html = findings.entries.empty() ? htmlNote("Nothing found.") : "";
    for (const Finding& finding : findings.entries) {
        html += fmt::format("<div class=\"finding {}\"><b>{}</b>", severityName(finding.severity),
                            htmlText(findingHeading(finding)));
        for (const ReportPanel& panel : report.panels) {
            if (finding.link && finding.link->panel == panel.key)
                html += fmt::format(" <a href=\"#{}\">{}</a>", htmlText(panel.key),
                                    htmlText(panel.title));
        }
        for (const std::string& text : {finding.detail, finding.advice}) {
            if (!text.empty())
                html += fmt::format("<p>{}</p>", htmlText(text));
        }
        html += htmlNote(describeOutcome(finding)) + "</div>\n";
    }
    return html;
}

std::string htmlTable(const Table& table, Nanos origin) {
    if (table.rows.empty())
        return htmlNote("None.");
    std::string html = "<div class=\"table\" tabindex=\"0\"><table>\n<thead><tr>";
    for (const Column& column : table.columns) {
        html +=
            fmt::format("<th{}>{}</th>", column.kind == ColumnKind::Text ? "" : " class=\"number\"",
                        htmlText(column.title));
    }
    html += "</tr></thead>\n<tbody>\n";
    const std::vector<ColumnFormat> formats = columnFormats(table, origin);
    for (const auto& row : table.rows) {
        html += "<tr>";
        for (std::size_t i = 0; i < std::min(row.size(), table.columns.size()); ++i) {
            const ColumnKind kind = table.columns[i].kind;
            const std::string text = printedCell(row[i], formats[i]);
            const auto* name = std::get_if<std::string>(&row[i]);
            html += fmt::format(
                "<td class=\"{}\"{}>{}</td>",
                kind != ColumnKind::Text ? "number"
                : text.size() > 28       ? "long"
                                         : "short",
                name && *name != text ? fmt::format(" title=\"{}\"", htmlText(*name)) : "",
                htmlText(text));
        }
        html += "</tr>\n";
    }
    return html + "</tbody></table></div>\n";
}

struct HtmlWriter {
    const Section* section;
    const Report* report;
    const HtmlCharts* charts;

    std::string operator()(const Paragraph& paragraph) const {
        if (isVerdict(*section))
            return "<p class=\"verdict\">" + htmlText(paragraph.text) + "</p>\n";
        return section->title.empty() ? htmlNote(paragraph.text)
                                      : "<p>" + htmlText(paragraph.text) + "</p>\n";
    }
    std::string operator()(const Facts& facts) const { return htmlFacts(facts, report->origin); }
    std::string operator()(const Findings& findings) const {
        return htmlFindings(findings, *report);
    }
    std::string operator()(const Table& table) const { return htmlTable(table, report->origin); }
    std::string operator()(const ChartContent auto&) const { return charts->svg(*section); }
};

std::string htmlHeading(std::string_view title) {
    return title.empty() ? "" : "<h3>" + htmlText(title) + "</h3>\n";
}

} // namespace

std::string toHtml(const Report& report, const HtmlCharts& charts) {
    std::string html = fmt::format(R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{0}</title>
<style>{1}@media screen and (prefers-color-scheme:dark){{{2}}}
</style>
</head>
<body>
<h1>{0}</h1>
)html",
                                   htmlText(report.title), kReportStyle, charts.darkRules);
    html += htmlNote(report.subtitle);
    if (report.panels.size() > 2) {
        html += "<nav>";
        for (const ReportPanel& panel : report.panels)
            html +=
                fmt::format("<a href=\"#{}\">{}</a> ", htmlText(panel.key), htmlText(panel.title));
        html += "</nav>\n";
    }
    for (const ReportPanel& panel : report.panels) {
        html += fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n", htmlText(panel.key),
                            htmlText(panel.title));
        html += htmlNote(describeSettings(panel.controls)) + htmlNote(panel.error);
        for (const Section& section : panel.sections) {
            if (&section == verdictFindings(report)) {
                for (const auto& [title, svg] : charts.timelines)
                    html += fmt::format("{}<figure>{}</figure>\n", htmlHeading(title), svg);
            }
            html += htmlHeading(section.title);
            html += std::visit(HtmlWriter{&section, &report, &charts}, section.content);
        }
        html += "</section>\n";
    }
    return html + "</body>\n</html>\n";
}

} // namespace stallview
