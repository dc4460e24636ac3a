#include "widgets/panels/section_board.h"

#include "widgets/charts/chart_view.h"
#include "widgets/common/theme.h"
#include "widgets/panels/section_card.h"

#include <QBoxLayout>
#include <QPainter>
#include <algorithm>
#include <utility>

namespace stallview {
namespace {

constexpr int kCardGap = 6;
/// Rows share the height until they are this many lines high. Then the board scrolls.
constexpr int kLeastRowLines = 14;

struct CardRow {
    std::vector<std::pair<SectionCard*, int>> cards; ///< with the width that each wishes for
    int width = 0;
};

/// Puts cards side by side while they fit. A note has a row to itself.
std::vector<CardRow> wrapCards(const std::vector<SectionCard*>& cards, QSize room) {
    std::vector<CardRow> rows;
    for (SectionCard* card : cards) {
        const int width =
            card->isNote() ? room.width() : std::min(room.width(), card->widthFor(room.height()));
        // A slightly squeezed row beats one that has to be scrolled to.
        if (rows.empty() || rows.back().width + width > room.width() * 21 / 20)
            rows.emplace_back();
        rows.back().cards.emplace_back(card, width);
        rows.back().width += width + kCardGap;
    }
    return rows;
}

} // namespace

SectionBoard::SectionBoard(QWidget* parent) : QScrollArea(parent) {
    setWidget(new QWidget);
    setWidgetResizable(true);
    widget()->setAutoFillBackground(false);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this,
            [this] { viewport()->update(); });
}

void SectionBoard::setContent(const std::shared_ptr<const PanelContent>& content, Nanos origin) {
    std::vector<SectionCard*> old = std::exchange(m_cards, {});
    for (std::size_t i = 0; content && i < content->sections.size(); ++i) {
        const Section& section = content->sections[i];
        const auto kept = std::find_if(old.begin(), old.end(),
                                       [&](SectionCard* card) { return card->suits(section); });
        if (kept == old.end()) {
            m_cards.push_back(new SectionCard(section, widget()));
            connect(m_cards.back(), &SectionCard::linkActivated, this,
                    &SectionBoard::linkActivated);
            if (auto* chart = qobject_cast<ChartView*>(m_cards.back()->view())) {
                connect(chart, &ChartView::cursorMoved, this, [this, chart](QPoint position) {
                    ensureVisible(0, chart->mapTo(widget(), position).y(), 0, 20);
                });
            }
        } else {
            m_cards.push_back(*kept);
            old.erase(kept);
        }
        m_cards.back()->setSection({content, &section}, origin);
    }
    for (SectionCard* card : old) {
        // One of them may be delivering the click that led here.
        card->hide();
        card->deleteLater();
    }
    arrange();
    for (SectionCard* card : m_cards)
        card->show();
}

std::vector<QWidget*> SectionBoard::views() const {
    std::vector<QWidget*> all;
    all.reserve(m_cards.size());
    for (const SectionCard* card : m_cards)
        all.push_back(card->view());
    return all;
}

void SectionBoard::arrange() {
    const int line = fontMetrics().height();
    const QSize room = (size() - QSize(2, 2) * kCardGap).expandedTo({line, 5 * line});
    const std::vector<CardRow> rows = wrapCards(m_cards, room);
    int framedRows = 0;
    int shared = room.height();
    for (const CardRow& row : rows) {
        const SectionCard* first = row.cards.front().first;
        framedRows += first->isNote() ? 0 : 1;
        shared -= first->isNote() ? first->fullHeight(room.width()) + kCardGap : 0;
    }
    const int limit = std::max((shared + kCardGap) / std::max(1, framedRows) - kCardGap,
                               std::min(kLeastRowLines * line, room.height()));

    delete widget()->layout();
    auto* column = new QVBoxLayout(widget());
    column->setContentsMargins(kCardGap, kCardGap, kCardGap, kCardGap);
    column->setSpacing(kCardGap);
    for (const CardRow& row : rows) {
        auto* across = new QHBoxLayout;
        bool wantsMore = false;
        for (const auto& [card, width] : row.cards) {
            card->limitHeight(limit);
            across->addWidget(card, width);
            wantsMore |=
                !card->isNote() && card->fullHeight(room.width() * width / row.width) > limit;
        }
        column->addLayout(across, wantsMore ? 1 : 0);
    }
    column->addStretch();
}

void SectionBoard::resizeEvent(QResizeEvent* event) {
    QScrollArea::resizeEvent(event);
    arrange();
}

void SectionBoard::paintEvent(QPaintEvent*) {
    QPainter(viewport()).fillRect(viewport()->rect(), CurrentTheme::get().raised);
}

} // namespace stallview
