#include "widgets/print/print_strips.h"

#include "core/base/text.h"
#include "core/report/section_table.h"
#include "core/write/table_writer.h"
#include "widgets/charts/chart.h"
#include "widgets/common/qt_text.h"
#include "widgets/tables/column_widths.h"

#include <QPainter>
#include <QPicture>
#include <QTextLayout>
#include <algorithm>
#include <numeric>

namespace stallview {
namespace {

constexpr double kPrintedCellPadding = 5;

QFont heavier(QFont font) {
    font.setWeight(QFont::DemiBold);
    return font;
}

QStringList wrappedLines(const QString& text, const QFont& font, double width) {
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    QTextLayout layout(text, font);
    layout.setTextOption(option);
    QStringList lines;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines += text.mid(line.textStart(), line.textLength());
    }
    layout.endLayout();
    return lines;
}

struct PrintedCell {
    QString text;
    double width = 0;
    bool right = false;
    bool muted = false;
    double indent = 0; ///< of left-aligned text, to part it from a number before it
};

/// Text that is too wide wraps, up to three lines.
Strip rowStrip(std::vector<PrintedCell> cells, const QFont& font, double lineHeight,
               const Theme& theme, const QColor& rule) {
    const QFontMetricsF metrics(font);
    std::vector<QStringList> texts;
    qsizetype lines = 1;
    for (const PrintedCell& cell : cells) {
        const double room = cell.width - cell.indent - 2 * kPrintedCellPadding + 0.5;
        texts.push_back(
            metrics.horizontalAdvance(cell.text) <= room
                ? QStringList{cell.text}
                : wrappedLines(metrics.elidedText(cell.text, Qt::ElideMiddle, room * 2.7), font,
                               room));
        lines = std::max(lines, texts.back().size());
    }
    const double height = static_cast<double>(lines) * lineHeight + 3;
    return {height, [=, cells = std::move(cells), texts = std::move(texts)](QPainter& painter) {
                painter.setFont(font);
                double x = 0;
                for (std::size_t i = 0; i < cells.size(); ++i) {
                    painter.setPen(cells[i].muted ? theme.mutedText : theme.text);
                    QRectF line(x + cells[i].indent + kPrintedCellPadding, 1.5,
                                cells[i].width - cells[i].indent - 2 * kPrintedCellPadding,
                                lineHeight);
                    const int side = cells[i].right ? Qt::AlignRight : Qt::AlignLeft;
                    for (const QString& text : texts[i]) {
                        painter.drawText(line, side | Qt::AlignVCenter | Qt::TextDontClip, text);
                        line.translate(0, lineHeight);
                    }
                    x += cells[i].width;
                }
                painter.setPen(QPen(rule, 0.6));
                painter.drawLine(QLineF(0, height, x, height));
            }};
}

PagePainter recordedChart(Chart& chart, QSize size, const ChartLook& look) {
    QPicture picture;
    chart.draw(picture, size, look, {0, 0, 1, 1});
    return [bytes = QByteArray(picture.data(), picture.size())](QPainter& painter) {
        QPicture copy; // playing moves a position that copies of a picture share
        copy.setData(bytes.data(), static_cast<uint>(bytes.size()));
        // Undoes the scaling from the screen's resolution to the device's that play() applies.
        painter.scale(1.0 * copy.logicalDpiX() / painter.device()->logicalDpiX(),
                      1.0 * copy.logicalDpiY() / painter.device()->logicalDpiY());
        copy.play(&painter);
    };
}

} // namespace

int printFontSize(double pageWidth) {
    return std::max(10, qRound(pageWidth / 80));
}

Hue hueOf(Finding::Severity severity) noexcept {
    return severity == Finding::Severity::Problem   ? Hue::Crimson
           : severity == Finding::Severity::Warning ? Hue::Orange
                                                    : Hue::SkyBlue;
}

StripColumn::StripColumn(double width, int fontSize, double dpi, Nanos origin)
    : m_width(width), m_dpi(dpi), m_origin(origin), m_font(figureFont(fontSize)),
      m_lineHeight(fontSize * 1.36) {}

void StripColumn::addGap(double lines) {
    m_strips.push_back(
        {lines * m_lineHeight, {}, !m_strips.empty() && m_strips.back().keepWithNext});
}

void StripColumn::addLines(const QString& text, const QFont& font, const QColor& colour,
                           double indent, bool keepWithNext) {
    const QRectF box(indent, 0, m_width - indent, font.pixelSize() * 1.36);
    for (const QString& line : wrappedLines(text, font, box.width())) {
        m_strips.push_back({box.height(),
                            [=](QPainter& painter) {
                                painter.setFont(font);
                                painter.setPen(colour);
                                painter.drawText(box, Qt::AlignVCenter | Qt::TextDontClip, line);
                            },
                            keepWithNext});
    }
}

void StripColumn::addHeading(const QString& text, double scale, bool ruled) {
    addLines(text, heavier(figureFont(qRound(m_font.pixelSize() * scale))), m_theme.text, 0, true);
    if (ruled) {
        m_strips.push_back({4,
                            [rule = QRectF(0, 2, m_width, 1), colour = m_theme.border](
                                QPainter& painter) { painter.fillRect(rule, colour); },
                            true});
    }
    addGap(0.25);
}

void StripColumn::addText(const QString& text, bool muted, double indent) {
    for (const QString& paragraph : text.split('\n')) {
        addLines(displayName(paragraph.toStdString()), m_font,
                 muted ? m_theme.mutedText : m_theme.text, indent, false);
    }
}

void StripColumn::addContent(const Section& section, double chartHeight) {
    if (const auto* paragraph = std::get_if<Paragraph>(&section.content)) {
        addText(toQt(paragraph->text), section.title.empty());
    } else if (const auto* facts = std::get_if<Facts>(&section.content)) {
        addFacts(*facts);
    } else if (const auto* findings = std::get_if<Findings>(&section.content)) {
        addFindings(*findings);
    } else if (const auto* table = std::get_if<Table>(&section.content)) {
        addTable(*table);
    } else if (const auto chart = Chart::make(section)) {
        const double height = chartHeight > 0 ? chartHeight : chartHeightOf(section);
        const QSize size(static_cast<int>(m_width), static_cast<int>(height));
        m_strips.push_back(
            {height, recordedChart(*chart, size, {m_theme, m_font, m_dpi / 96, true})});
    } else {
        addText(QObject::tr("Nothing to plot."), true);
    }
}

void StripColumn::addFacts(const Facts& facts) {
    const QFontMetricsF metrics(m_font);
    std::vector<PrintedCell> cells;
    double widths[2] = {0, 0};
    for (const auto& [column, value] : facts.entries) {
        cells.push_back({.text = displayName(column.title), .muted = true});
        cells.push_back({.text = displayName(factText(value, column.kind, m_origin))});
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
        widths[i % 2] = std::max(widths[i % 2], metrics.horizontalAdvance(cells[i].text) +
                                                    4 * kPrintedCellPadding);
    }
    // Two abreast where they fit, to be read downward.
    const std::size_t count = facts.entries.size();
    const bool two = count > 3 && widths[0] + widths[1] <= m_width / 2;
    widths[0] = std::min(widths[0], m_width * 0.45);
    widths[1] = m_width / (two ? 2 : 1) - widths[0];
    const std::size_t rows = two ? (count + 1) / 2 : count;
    for (std::size_t row = 0; row < rows; ++row) {
        std::vector<PrintedCell> line;
        for (std::size_t entry = row; entry < count; entry += rows) {
            for (std::size_t part = 0; part < 2; ++part) {
                line.push_back(cells[2 * entry + part]);
                line.back().width = widths[part];
            }
        }
        m_strips.push_back(rowStrip(std::move(line), m_font, m_lineHeight, m_theme, m_theme.grid));
    }
}

void StripColumn::addFindings(const Findings& findings) {
    if (findings.entries.empty())
        addText(QObject::tr("Nothing found."), true);
    for (const Finding& finding : findings.entries) {
        const std::size_t first = m_strips.size();
        addLines(displayName(findingHeading(finding)), heavier(m_font), m_theme.text, 9, true);
        addText(toQt(finding.detail), false, 9);
        for (std::size_t i = first; i < m_strips.size(); ++i) {
            m_strips[i].paint =
                [text = m_strips[i].paint, bar = QRectF(0, 0, 3, m_strips[i].height + 0.5),
                 colour = m_theme.colour(hueOf(finding.severity))](QPainter& painter) {
                    painter.fillRect(bar, colour);
                    text(painter);
                };
        }
        addGap(0.5);
    }
}

void StripColumn::addTable(const Table& table) {
    if (table.rows.empty() || table.columns.empty())
        return addText(QObject::tr("None."), true);
    const QFontMetricsF metrics(m_font);
    const QFontMetricsF titleMetrics(heavier(m_font));
    std::vector<QStringList> texts; // by column; the title comes first
    std::vector<double> widths;
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const Column& column = table.columns[i];
        texts.emplace_back(displayName(column.title.empty() ? column.key : column.title));
        double widest = titleMetrics.horizontalAdvance(texts[i].front());
        for (const auto& row : table.rows) {
            const std::string text =
                i < row.size() ? displayText(row[i], column.kind, m_origin) : "";
            texts[i] += displayName(elided(validUtf8(text), 400));
            widest = std::max(widest, metrics.horizontalAdvance(texts[i].back()));
        }
        widths.push_back(std::min(widest + 2 * kPrintedCellPadding, m_width * 0.7));
    }
    narrowText(widths, table, m_width, m_width / 5);

    const std::size_t firstStrip = m_strips.size();
    // Columns that still do not fit go into further tables, each led by the first column.
    for (std::size_t next = 1; next < widths.size() || next == 1;) {
        std::vector<std::size_t> band{0};
        double used = widths[0];
        for (; next < widths.size() && (band.size() == 1 || used + widths[next] <= m_width);
             ++next) {
            const bool blank = std::all_of(texts[next].begin() + 1, texts[next].end(),
                                           [](const QString& text) { return text.isEmpty(); });
            if (!blank) {
                band.push_back(next);
                used += widths[next];
            }
        }
        if (band.size() == 1 && m_strips.size() > firstStrip)
            break;
        const double extra = std::min((m_width - used) / static_cast<double>(band.size()), 70.0);
        std::shared_ptr<const Strip> header;
        for (qsizetype row = 0; row < texts[0].size(); ++row) {
            std::vector<PrintedCell> cells;
            cells.reserve(band.size());
            for (const std::size_t i : band)
                cells.push_back({.text = texts[i][row],
                                 .width = widths[i] + extra,
                                 .right = table.columns[i].kind != ColumnKind::Text,
                                 .indent = i > 0 ? extra / 2 : 0});
            Strip strip =
                rowStrip(std::move(cells), header ? m_font : heavier(m_font), m_lineHeight, m_theme,
                         header ? m_theme.grid : m_theme.mutedText);
            strip.keepWithNext = row < 2 && row + 1 < texts[0].size();
            strip.header = header;
            if (!header)
                header = std::make_shared<const Strip>(strip);
            m_strips.push_back(std::move(strip));
        }
        if (next >= widths.size())
            break;
        addGap(0.8);
    }
}

double StripColumn::height() const noexcept {
    return std::accumulate(m_strips.begin(), m_strips.end(), 0.0,
                           [](double sum, const Strip& strip) { return sum + strip.height; });
}

double StripColumn::chartHeightOf(const Section& section) const {
    const auto chart = Chart::make(section);
    return chart ? chart->heightFor(static_cast<int>(m_width), QFontMetrics(m_font)) : 0;
}

PagePainter StripColumn::painter(QPointF corner, double height) const {
    return [strips = m_strips, corner, height](QPainter& painter) {
        double y = 0;
        for (const Strip& strip : strips) {
            if (y + strip.height > height + 0.5)
                break;
            strip.paintAt(painter, corner + QPointF(0, y));
            y += strip.height;
        }
    };
}

void Strip::paintAt(QPainter& painter, QPointF corner) const {
    if (!paint)
        return;
    painter.save();
    painter.translate(corner);
    paint(painter);
    painter.restore();
}

} // namespace stallview
