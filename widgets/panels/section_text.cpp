#include "widgets/panels/section_text.h"

#include <QScrollBar>
#include <algorithm>
#include <cmath>

namespace stallview {

SectionText::SectionText(QWidget* parent) : QTextBrowser(parent) {
    setFrameShape(NoFrame);
    setOpenLinks(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAutoFillBackground(false);
    document()->setDocumentMargin(0);
    m_ruler.setDocumentMargin(0);
    document()->setDefaultStyleSheet("p {margin:0}");
    m_ruler.setDefaultStyleSheet(document()->defaultStyleSheet());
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
    // Tab stops only where there is something to do.
    setFocusPolicy(std::holds_alternative<Paragraph>(m_section->content) ? Qt::ClickFocus
                                                                         : Qt::StrongFocus);
    refresh();
}

int SectionText::widthFor(int height) const {
    const auto* facts = std::get_if<Facts>(&m_section->content);
    const int step = facts ? factWidth(*facts, lookAt(0)) : fontMetrics().height() * 12;
    int steps = facts ? 1 : 2;
    while (steps < 3 && heightFor(steps * step) > height)
        ++steps;
    return steps * step;
}

int SectionText::heightFor(int width) const {
    if (const QString wanted = sectionMarkup(*m_section, lookAt(width)); wanted != m_rulerMarkup) {
        m_ruler.setDefaultFont(font());
        m_ruler.setHtml(wanted);
        m_rulerMarkup = wanted;
    }
    m_ruler.setTextWidth(width);
    return static_cast<int>(std::ceil(m_ruler.size().height()));
}

MarkupLook SectionText::lookAt(int width) const {
    return {CurrentTheme::get(), font(), 1.0 * width, m_origin, false};
}

void SectionText::refresh() {
    if (const QString wanted = sectionMarkup(*m_section, lookAt(width()));
        wanted != m_shownMarkup) {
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
