#include "widgets/panels/section_card.h"

#include "core/base/units.h"
#include "core/report/section_table.h"
#include "widgets/charts/chart_view.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/panels/section_text.h"
#include "widgets/tables/table_view.h"

#include <QPainter>
#include <QStyle>
#include <algorithm>

namespace stallview {
namespace {

constexpr int kCardInset = 9;

bool isNoteSection(const Section& section) {
    return section.title.empty() && std::holds_alternative<Paragraph>(section.content);
}

} // namespace

SectionCard::SectionCard(const Section& model, QWidget* parent)
    : QWidget(parent), m_key(model.key), m_contentKind(model.content.index()),
      m_isNote(isNoteSection(model)) {
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
    if (isChart(model)) {
        m_body = m_chart = new ChartView(this);
        connect(m_chart, &ChartView::linkActivated, this, &SectionCard::linkActivated);
    } else if (std::holds_alternative<Table>(model.content)) {
        m_body = m_table = new TableView(this);
        m_table->setEmptyText(tr("None."));
        connect(m_table, &TableView::linkActivated, this, &SectionCard::linkActivated);
    } else {
        m_body = m_text = new SectionText(this);
        connect(m_text, &SectionText::linkActivated, this, &SectionCard::linkActivated);
    }
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, [this] { update(); });
}

bool SectionCard::suits(const Section& section) const {
    return section.key == m_key && section.content.index() == m_contentKind &&
           isNoteSection(section) == m_isNote;
}

void SectionCard::setSection(const std::shared_ptr<const Section>& section, Nanos origin) {
    m_title = displayName(section->title);
    if (m_chart)
        m_chart->setSection(section);
    else if (m_table)
        m_table->setTable({section, &std::get<Table>(section->content)}, origin);
    else
        m_text->setSection(section, origin);
    m_body->setAccessibleName(m_title);
    m_body->setGeometry(rect() - padding());
    updateGeometry();
    update();
}

QMargins SectionCard::padding() const {
    if (m_isNote)
        return {2, 0, 2, 0};
    const int title = m_title.isEmpty() ? 0 : fontMetrics().height() + 4;
    if (m_table)
        return {1, title > 0 ? title + 7 : 1, 1, 3};
    return m_chart ? QMargins(4, title + 4, 3, 3) : QMargins(kCardInset, title + 7, 4, 7);
}

int SectionCard::widthFor(int height) const {
    const QSize margins = QSize(0, 0).grownBy(padding());
    const int line = fontMetrics().height();
    const int bar = style()->pixelMetric(QStyle::PM_ScrollBarExtent);
    const int content = m_chart   ? m_chart->sizeHint().width()
                        : m_table ? m_table->contentSize().width() - m_table->slack() / 2 + bar
                                  : m_text->widthFor(height - margins.height()) + bar;
    const int title =
        std::clamp(fontMetrics().horizontalAdvance(m_title) + 3 * line, 12 * line, 24 * line);
    return std::max(title, content + margins.width());
}

int SectionCard::fullHeight(int width) const {
    const QSize margins = QSize(0, 0).grownBy(padding());
    const int inner = width - margins.width();
    if (!m_table)
        return margins.height() + (m_chart ? m_chart->heightFor(inner) : m_text->heightFor(inner));
    const bool scrolls = inner < m_table->contentSize().width();
    return margins.height() + m_table->contentSize().height() +
           (scrolls ? style()->pixelMetric(QStyle::PM_ScrollBarExtent) : 0);
}

void SectionCard::limitHeight(int height) {
    m_heightLimit = height;
    updateGeometry();
}

int SectionCard::heightForWidth(int width) const {
    const int least = m_chart ? m_chart->minimumSizeHint().grownBy(padding()).height() : 0;
    return m_isNote ? fullHeight(width)
                    : std::max(least, std::min(fullHeight(width), m_heightLimit));
}

void SectionCard::resizeEvent(QResizeEvent*) {
    m_body->setGeometry(rect() - padding());
}

void SectionCard::paintEvent(QPaintEvent*) {
    if (m_isNote)
        return;
    const Theme& theme = CurrentTheme::get();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme.grid);
    painter.setBrush(theme.background);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    if (m_title.isEmpty())
        return;

    QRect line(kCardInset, 6, width() - 2 * kCardInset, fontMetrics().height());
    if (m_table && m_table->contentSize().height() > m_table->height()) {
        const QString count =
            toQt(formatCount(std::uint64_t{m_table->table()->rows.size()}, "row"));
        painter.setPen(theme.mutedText);
        painter.drawText(line, Qt::AlignRight, count);
        line.adjust(0, 0, -fontMetrics().horizontalAdvance(count) - kCardInset, 0);
    }
    QFont heading = font();
    heading.setWeight(QFont::DemiBold);
    painter.setFont(heading);
    painter.setPen(theme.text);
    painter.drawText(line, Qt::AlignLeft,
                     painter.fontMetrics().elidedText(m_title, Qt::ElideRight, line.width()));
}

} // namespace stallview
