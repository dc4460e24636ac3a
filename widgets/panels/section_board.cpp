#include "widgets/panels/section_board.h"

#include "widgets/common/theme.h"
#include "widgets/panels/section_card.h"

#include <QPainter>
#include <QScrollBar>
#include <algorithm>
#include <utility>

namespace stallview {

SectionBoard::SectionBoard(QWidget* parent) : QScrollArea(parent) {
    setWidget(new QWidget);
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
    constexpr int kGap = 6;
    const int line = fontMetrics().height();
    QSize room = size() - QSize(2 * kGap, 2 * kGap);
    std::vector<CardSize> wishes;
    wishes.reserve(m_cards.size());
    for (const SectionCard* card : m_cards)
        wishes.push_back(card->wish(cardRowHeight(room, line)));

    std::vector<QRect> places;
    const auto arrangedHeight = [&] {
        places = arrangeCards(wishes, room, line, kGap);
        int height = 0;
        for (const QRect& place : places)
            height = std::max(height, place.bottom() + 1);
        return height;
    };
    int height = arrangedHeight();
    if (height > room.height()) {
        room.rwidth() -= verticalScrollBar()->sizeHint().width();
        height = arrangedHeight();
    }
    for (std::size_t i = 0; i < m_cards.size(); ++i)
        m_cards[i]->setGeometry(places[i].translated(kGap, kGap));
    widget()->resize(room.width() + 2 * kGap, height + 2 * kGap);
}

void SectionBoard::resizeEvent(QResizeEvent* event) {
    QScrollArea::resizeEvent(event);
    arrange();
}

void SectionBoard::paintEvent(QPaintEvent*) {
    QPainter(viewport()).fillRect(viewport()->rect(), CurrentTheme::get().raised);
}

} // namespace stallview
