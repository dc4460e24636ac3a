#include "widgets/print/report_document.h"

#include "core/base/error.h"
#include "core/base/version.h"
#include "core/report/report_html.h"
#include "widgets/common/qt_text.h"
#include "widgets/print/print_strips.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <algorithm>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr QSizeF kA4(210 / 25.4 * 96, 297 / 25.4 * 96);
constexpr QRectF kPrintedArea(60, 56, kA4.width() - 120, kA4.height() - 124);
constexpr double kReportDpi = 192;

std::string chartAsSvg(const Section& section) {
    constexpr double kWidth = 880;
    StripColumn column(kWidth, 13, kReportDpi);
    const double natural = column.chartHeightOf(section);
    const bool isMap = std::holds_alternative<HeatMap>(section.content);
    column.addContent(section, isMap ? std::min(natural, 620.0) : natural);
    const Page page{.size = {kWidth, column.height()}, .dpi = kReportDpi};
    QString svg =
        QString::fromUtf8(renderPage(page, PageFormat::Svg, column.painter({}, column.height())));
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

std::vector<Strip> stripsOf(const Report& report) {
    StripColumn column(kPrintedArea.width(), 11, kReportDpi, report.origin);
    column.addHeading(displayName(report.title), 1.9);
    column.addText(toQt(report.subtitle), true);
    for (const ReportPanel& panel : report.panels) {
        column.addGap(1.2);
        column.addHeading(displayName(panel.title), 1.4, true);
        if (const std::string settings = describeSettings(panel.controls); !settings.empty())
            column.addText(toQt(settings), true);
        if (!panel.error.empty())
            column.addText(toQt(panel.error));
        for (const Section& section : panel.sections) {
            column.addGap(section.title.empty() ? 0.3 : 0.8);
            if (!section.title.empty())
                column.addHeading(displayName(section.title), 1.1);
            const bool isMap = std::holds_alternative<HeatMap>(section.content);
            column.addContent(section, std::min(column.chartHeightOf(section),
                                                kPrintedArea.height() * (isMap ? 0.42 : 0.9)));
        }
    }
    return column.strips();
}

std::vector<std::vector<const Strip*>> paginate(const std::vector<Strip>& strips) {
    std::vector<std::vector<const Strip*>> pages(1);
    double used = 0;
    for (std::size_t i = 0; i < strips.size(); ++i) {
        double needed = strips[i].height;
        for (std::size_t k = i; strips[k].keepWithNext && k + 1 < strips.size(); ++k)
            needed += strips[k + 1].height;
        if (needed > kPrintedArea.height())
            needed = strips[i].height;
        if (used > 0 && used + needed > kPrintedArea.height()) {
            if (!strips[i].paint)
                continue; // a gap starts no page
            pages.emplace_back();
            used = 0;
            if (strips[i].header) {
                pages.back().push_back(strips[i].header.get());
                used = strips[i].header->height;
            }
        }
        pages.back().push_back(&strips[i]);
        used += strips[i].height;
    }
    return pages;
}

void paintFooter(QPainter& painter, const QString& title, std::size_t page, std::size_t pages) {
    const QRectF line(kPrintedArea.left(), kPrintedArea.bottom() + 20, kPrintedArea.width(), 16);
    painter.setFont(figureFont(10));
    painter.setPen(Theme::make(false).mutedText);
    painter.drawText(
        line, Qt::AlignLeft,
        QFontMetricsF(figureFont(10)).elidedText(title, Qt::ElideMiddle, line.width() * 0.7));
    painter.drawText(line, Qt::AlignRight, QObject::tr("Page %1 of %2").arg(page).arg(pages));
}

} // namespace

std::string reportAsHtml(const Report& report) {
    return toHtml(report, {chartAsSvg, darkChartRules()});
}

QByteArray reportAsPdf(const Report& report) {
    const std::vector<Strip> strips = stripsOf(report);
    const auto pages = paginate(strips);

    QByteArray bytes;
    QBuffer buffer(&bytes);
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(displayName(report.title));
    writer.setCreator("Stallview " + toQt(version()));
    writer.setResolution(96);
    writer.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {}});
    QPainter painter;
    if (!painter.begin(&writer))
        throw Error("Cannot start a PDF.");
    painter.setRenderHint(QPainter::LosslessImageRendering);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        if (page > 0)
            writer.newPage();
        QPointF corner = kPrintedArea.topLeft();
        for (const Strip* strip : pages[page]) {
            strip->paintAt(painter, corner);
            corner.ry() += strip->height;
        }
        paintFooter(painter, displayName(report.title), page + 1, pages.size());
    }
    painter.end();
    return bytes;
}

} // namespace stallview
