#include "widgets/print/section_markup.h"

#include "core/base/text.h"
#include "core/report/column_format.h"
#include "core/report/section_table.h"
#include "widgets/common/links.h"
#include "widgets/common/qt_text.h"
#include "widgets/tables/column_widths.h"

#include <QFontInfo>
#include <QFontMetricsF>
#include <algorithm>

namespace stallview {
namespace {

constexpr int kFactGap = 14;
constexpr int kCellPadding = 5;
constexpr std::size_t kMostFindingsShown = 200;

Hue hueOf(Finding::Severity severity) noexcept {
    return severity == Finding::Severity::Problem   ? Hue::Crimson
           : severity == Finding::Severity::Warning ? Hue::Orange
                                                    : Hue::SkyBlue;
}

QString coloured(const QString& markup, const QColor& colour) {
    return "<span style='color:" + colour.name() + "'>" + markup + "</span>";
}

QString factsMarkup(const Facts& facts, const MarkupLook& look) {
    const std::size_t count = facts.entries.size();
    const auto fitting = static_cast<std::size_t>(
        std::max(0.0, (look.width + 2 * kFactGap) / factWidth(facts, look)));
    const std::size_t columns = std::max<std::size_t>(1, std::min(fitting, (count + 3) / 4));
    const std::size_t rows = (count + columns - 1) / columns;
    const QString rule = look.onPaper ? "border-bottom:1px solid " + look.theme.grid.name() : "";
    QString markup =
        look.onPaper
            ? "<table cellspacing=0 width='100%' style='border-collapse:collapse; margin:4px 0'>"
            : "<table cellspacing=0>";
    for (std::size_t row = 0; row < rows; ++row) {
        markup += "<tr>";
        for (std::size_t i = row; i < count; i += rows) {
            const auto& [column, value] = facts.entries[i];
            markup +=
                QString("<td style='white-space:nowrap; padding:1px %1px 2px %2px; %5'>%3</td>"
                        "<td style='padding:1px 0 2px 0; %5'>%4</td>")
                    .arg(QString::number(kFactGap), QString::number(i == row ? 0 : 2 * kFactGap),
                         coloured(textMarkup(column.title), look.theme.mutedText),
                         textMarkup(factText(value, column.kind, look.origin)), rule);
        }
        markup += "</tr>";
    }
    return markup + "</table>";
}

QString findingMarkup(const Finding& finding, std::size_t index, const MarkupLook& look) {
    QString markup =
        "<span style='font-weight:600'>" + textMarkup(findingHeading(finding)) + "</span>";
    if (!look.onPaper && finding.link && leadsSomewhere(*finding.link)) {
        markup += QString(" &nbsp;<a href='finding:%1' style='color:%2'>%3</a>")
                      .arg(QString::number(index), look.theme.accent.name(), QObject::tr("Show"));
    }
    for (const std::string& text : {finding.detail, finding.advice}) {
        if (!text.empty())
            markup += "<br>" + textMarkup(text);
    }
    if (const std::string outcome = describeOutcome(finding); !outcome.empty())
        markup += "<br>" + coloured(textMarkup(outcome), look.theme.mutedText);
    return QString("<table cellspacing=0 width='100%' style='margin-top:%1px'><tr><td width=3 "
                   "style='font-size:1px' bgcolor='%2'></td><td "
                   "style='padding-left:8px'>%3</td></tr></table>")
        .arg(index > 0 || look.onPaper ? "8" : "0",
             look.theme.colour(hueOf(finding.severity)).name(), markup);
}

QString findingsMarkup(const Findings& findings, const MarkupLook& look) {
    const std::size_t count = findings.entries.size();
    const std::size_t shown = look.onPaper ? count : std::min(count, kMostFindingsShown);
    QString markup = noteMarkup(count == 0 ? "Nothing found." : "", look.theme);
    for (std::size_t i = 0; i < shown; ++i)
        markup += findingMarkup(findings.entries[i], i, look);
    if (shown < count)
        markup +=
            noteMarkup(std::to_string(count - shown) + " more are in the report.", look.theme);
    return markup;
}

/// Sets a table in the width of a page. Columns that do not fit go into further tables, each led
/// by the first column.
class PrintedTable {
public:
    PrintedTable(const Table& table, const MarkupLook& look)
        : m_table(table), m_look(look), m_metrics(look.font) {
        const std::vector<ColumnFormat> formats = columnFormats(table, look.origin);
        for (std::size_t i = 0; i < table.columns.size(); ++i) {
            const Column& column = table.columns[i];
            QStringList& texts =
                m_texts.emplace_back(displayName(column.title.empty() ? column.key : column.title));
            double widest = m_metrics.horizontalAdvance(texts.front()) * kBoldWidth;
            for (const auto& row : table.rows) {
                const std::string text = i < row.size() ? printedCell(row[i], formats[i]) : "";
                texts += displayName(elided(validUtf8(text), 400));
                widest = std::max(widest, m_metrics.horizontalAdvance(texts.back()));
            }
            m_widths.push_back(std::min(widest + 2 * kCellPadding + 3, look.width * 0.7));
        }
        narrowText(m_widths, table, look.width, look.width / 5);
    }

    [[nodiscard]] QString markup() const {
        QString all;
        std::vector<std::size_t> band{0};
        double used = m_widths[0];
        for (std::size_t next = 1; next < m_widths.size(); ++next) {
            if (m_texts[next].count(QString()) == m_texts[next].size() - 1)
                continue;
            if (band.size() > 1 && used + m_widths[next] > m_look.width) {
                all += bandMarkup(std::exchange(band, {0}), std::exchange(used, m_widths[0]));
            }
            band.push_back(next);
            used += m_widths[next];
        }
        return all + bandMarkup(band, used);
    }

private:
    static constexpr double kBoldWidth = 1.1;
    static constexpr double kMostLines = 1.8;

    [[nodiscard]] QString bandMarkup(const std::vector<std::size_t>& band, double used) const {
        const double extra =
            std::clamp((m_look.width - used) / static_cast<double>(band.size()), 0.0, 70.0);
        QString text =
            "<table cellspacing=0 style='border-collapse:collapse; margin:4px 0 8px 0'><thead>";
        for (qsizetype row = 0; row < m_texts[0].size(); ++row) {
            text += "<tr>";
            for (const std::size_t i : band) {
                const double room = m_widths[i] - 2 * kCellPadding;
                const int indent = i > 0 ? static_cast<int>(extra / 2) : 0;
                text +=
                    QString("<td width=%1 align=%2 style='padding:2px %3px 2px %4px; "
                            "font-weight:%5; border-bottom:1px solid %6'>%7</td>")
                        .arg(QString::number(static_cast<int>(m_widths[i] + extra)),
                             m_table.columns[i].kind == ColumnKind::Text ? "left" : "right",
                             QString::number(kCellPadding), QString::number(kCellPadding + indent),
                             row == 0 ? "600" : "400",
                             (row == 0 ? m_look.theme.mutedText : m_look.theme.grid).name(),
                             m_metrics
                                 .elidedText(m_texts[i][row], Qt::ElideMiddle, room * kMostLines)
                                 .toHtmlEscaped());
            }
            text += row == 0 ? "</tr></thead>" : "</tr>";
        }
        return text + "</table>";
    }

    const Table& m_table;
    const MarkupLook& m_look;
    QFontMetricsF m_metrics;
    std::vector<QStringList> m_texts; // by column; the title comes first
    std::vector<double> m_widths;
};

struct MarkupWriter {
    const Section* section;
    const MarkupLook* look;

    QString operator()(const Paragraph& paragraph) const {
        if (isVerdict(*section)) {
            return QString("<p style='font-size:%1px'>%2</p>")
                .arg(QString::number(QFontInfo(look->font).pixelSize() + 2),
                     textMarkup(paragraph.text));
        }
        return section->title.empty() ? noteMarkup(paragraph.text, look->theme)
                                      : "<p>" + textMarkup(paragraph.text) + "</p>";
    }
    QString operator()(const Facts& facts) const { return factsMarkup(facts, *look); }
    QString operator()(const Findings& findings) const { return findingsMarkup(findings, *look); }
    QString operator()(const Table& table) const {
        return table.rows.empty() || table.columns.empty() ? noteMarkup("None.", look->theme)
                                                           : PrintedTable(table, *look).markup();
    }
    QString operator()(const ChartContent auto&) const {
        return noteMarkup("Nothing to plot.", look->theme);
    }
};

} // namespace

QString textMarkup(std::string_view text) {
    QStringList lines = toQt(elided(validUtf8(text), 4000)).split('\n');
    for (QString& line : lines)
        line = displayName(line.toStdString()).toHtmlEscaped();
    return lines.join("<br>");
}

QString noteMarkup(std::string_view text, const Theme& theme) {
    return text.empty() ? QString() : "<p>" + coloured(textMarkup(text), theme.mutedText) + "</p>";
}

QString sectionMarkup(const Section& section, const MarkupLook& look) {
    return std::visit(MarkupWriter{&section, &look}, section.content);
}

int factWidth(const Facts& facts, const MarkupLook& look) {
    const QFontMetrics metrics(look.font);
    int titles = 0;
    int values = 0;
    for (const auto& [column, value] : facts.entries) {
        titles = std::max(titles, metrics.horizontalAdvance(displayName(column.title)));
        values = std::max(values, metrics.horizontalAdvance(
                                      displayName(factText(value, column.kind, look.origin))));
    }
    return titles + std::min(values, metrics.height() * 18) + 3 * kFactGap;
}

} // namespace stallview
