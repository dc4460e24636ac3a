#include "widgets/panels/section_text.h"

#include "core/base/text.h"
#include "core/report/section_table.h"
#include "widgets/common/links.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/print/print_strips.h"

#include <QScrollBar>
#include <algorithm>
#include <cmath>

namespace stallview {
namespace {

constexpr int kFactGap = 14;
constexpr std::size_t kMostFindingsShown = 200;

QString asMarkup(std::string_view text) {
    QStringList lines = toQt(elided(validUtf8(text), 4000)).split('\n');
    for (QString& line : lines)
        line = displayName(line.toStdString()).toHtmlEscaped();
    return lines.join("<br>");
}

QString muted(const QString& markup) {
    return "<span style='color:" + CurrentTheme::get().mutedText.name() + "'>" + markup + "</span>";
}

QString factsMarkup(const Facts& facts, std::size_t columns, Nanos origin) {
    const std::size_t rows = (facts.entries.size() + columns - 1) / columns;
    QString markup = "<table cellspacing=0 cellpadding=0>";
    for (std::size_t row = 0; row < rows; ++row) {
        markup += "<tr>";
        for (std::size_t i = row; i < facts.entries.size(); i += rows) {
            const auto& [column, value] = facts.entries[i];
            markup += QString("<td style='white-space:nowrap; padding:1px %1px 2px %2px'>")
                          .arg(kFactGap)
                          .arg(i == row ? 0 : 2 * kFactGap) +
                      muted(asMarkup(column.title)) + "</td><td style='padding:1px 0 2px 0'>" +
                      asMarkup(factText(value, column.kind, origin)) + "</td>";
        }
        markup += "</tr>";
    }
    return markup + "</table>";
}

QString findingsMarkup(const Findings& findings) {
    if (findings.entries.empty())
        return muted(QObject::tr("Nothing found."));
    const Theme& theme = CurrentTheme::get();
    QString markup = "<table cellspacing=0 cellpadding=0 width='100%'>";
    for (std::size_t i = 0; i < std::min(findings.entries.size(), kMostFindingsShown); ++i) {
        const Finding& finding = findings.entries[i];
        if (i > 0)
            markup += "<tr><td colspan=2 style='font-size:6px'></td></tr>";
        markup += "<tr><td width=3 style='font-size:1px' bgcolor='" +
                  theme.colour(hueOf(finding.severity)).name() +
                  "'></td><td style='padding-left:8px'><span style='font-weight:600'>" +
                  asMarkup(findingHeading(finding)) + "</span>";
        if (finding.link && leadsSomewhere(*finding.link)) {
            markup += QString(" &nbsp;<a href='finding:%1' style='color:%2'>%3</a>")
                          .arg(QString::number(i), theme.accent.name(), QObject::tr("Show"));
        }
        if (!finding.detail.empty())
            markup += "<br>" + asMarkup(finding.detail);
        markup += "</td></tr>";
    }
    markup += "</table>";
    if (findings.entries.size() > kMostFindingsShown) {
        markup += muted(QObject::tr("%1 more are in the report.")
                            .arg(findings.entries.size() - kMostFindingsShown));
    }
    return markup;
}

} // namespace

SectionText::SectionText(QWidget* parent) : QTextBrowser(parent) {
    setFrameShape(NoFrame);
    setOpenLinks(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAutoFillBackground(false);
    document()->setDocumentMargin(0);
    m_ruler.setDocumentMargin(0);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &SectionText::refresh);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
        const auto* findings = std::get_if<Findings>(&m_section->content);
        const std::size_t index = url.path().toULong();
        if (findings && index < findings->entries.size())
            emit linkActivated(findings->entries[index].link.value_or(Link{}));
    });
}

void SectionText::setSection(std::shared_ptr<const Section> section, Nanos origin) {
    m_section = std::move(section);
    m_origin = origin;
    int titles = 0;
    int values = 0;
    if (const auto* facts = std::get_if<Facts>(&m_section->content)) {
        const QFontMetrics metrics = fontMetrics();
        for (const auto& [column, value] : facts->entries) {
            titles = std::max(titles, metrics.horizontalAdvance(displayName(column.title)));
            values = std::max(values, metrics.horizontalAdvance(
                                          displayName(factText(value, column.kind, origin))));
        }
    }
    m_factWidth = titles + std::min(values, fontMetrics().height() * 18) + 3 * kFactGap + 4;
    // Tab stops only where there is something to do.
    setFocusPolicy(std::holds_alternative<Paragraph>(m_section->content) ? Qt::ClickFocus
                                                                         : Qt::StrongFocus);
    refresh();
}

int SectionText::widthFor(int height) const {
    const int line = fontMetrics().height();
    if (showsFacts()) {
        int width = m_factWidth - 2 * kFactGap;
        for (int columns = 1; columns < 3 && heightFor(width) > height; ++columns)
            width += m_factWidth;
        return width;
    }
    return heightFor(line * 24) <= height ? line * 24 : line * 36;
}

int SectionText::heightFor(int width) const {
    if (const QString wanted = markup(factColumnsFor(width)); wanted != m_rulerMarkup) {
        m_ruler.setDefaultFont(font());
        m_ruler.setHtml(wanted);
        m_rulerMarkup = wanted;
    }
    m_ruler.setTextWidth(width);
    return static_cast<int>(std::ceil(m_ruler.size().height()));
}

int SectionText::factColumnsFor(int width) const {
    const auto* facts = std::get_if<Facts>(&m_section->content);
    const int most = facts ? static_cast<int>(facts->entries.size() + 3) / 4 : 1;
    return std::clamp((width + 2 * kFactGap) / m_factWidth, 1, std::max(1, most));
}

QString SectionText::markup(int factColumns) const {
    if (const auto* facts = std::get_if<Facts>(&m_section->content))
        return factsMarkup(*facts, static_cast<std::size_t>(factColumns), m_origin);
    if (const auto* findings = std::get_if<Findings>(&m_section->content))
        return findingsMarkup(*findings);
    const auto* paragraph = std::get_if<Paragraph>(&m_section->content);
    const QString text = paragraph ? asMarkup(paragraph->text) : QString();
    return m_section->title.empty() ? muted(text) : text;
}

void SectionText::refresh() {
    if (const QString wanted = markup(factColumnsFor(width())); wanted != m_shownMarkup) {
        m_shownMarkup = wanted;
        const int scrolled = verticalScrollBar()->value();
        setHtml(wanted);
        verticalScrollBar()->setValue(scrolled);
    }
}

void SectionText::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    refresh();
}

} // namespace stallview
