#include "widgets/panels/card_layout.h"

#include <algorithm>

namespace stallview {
namespace {

constexpr int kLeastRowLines = 10;
constexpr int kGoodRowLines = 18;

/// Cards on top of each other.
struct CardColumn {
    std::size_t first = 0;
    std::size_t last = 0; ///< one past
    int width = 0;
};
using CardRow = std::vector<CardColumn>;

class CardArranger {
public:
    CardArranger(const std::vector<CardSize>& cards, QSize room, int line, int gap)
        : m_cards(cards), m_room(room), m_line(line), m_gap(gap), m_places(cards.size()) {}

    std::vector<QRect> run() && {
        std::size_t first = 0;
        std::size_t last = m_cards.size();
        int y = 0;
        for (; first < last && isNote(first); ++first)
            y = placeAcross(first, y);
        int height = m_room.height() - y;
        for (; last > first && isNote(last - 1); --last)
            height -= m_cards[last - 1].heightFor(m_room.width()) + m_gap;

        const std::vector<CardRow> rows = chooseRows(columnsOf(first, last, height), height);
        const std::vector<int> heights = heightsOf(rows, height);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            int x = 0;
            for (const CardColumn& column : rows[i]) {
                placeColumn(column, {x, y, column.width, heights[i]});
                x += column.width + m_gap;
            }
            y += heights[i] + m_gap;
        }
        for (; last < m_cards.size(); ++last)
            y = placeAcross(last, y);
        return std::move(m_places);
    }

private:
    [[nodiscard]] bool isNote(std::size_t card) const {
        return m_cards[card].kind == CardSize::Kind::Note;
    }
    [[nodiscard]] bool fills(std::size_t card) const {
        return m_cards[card].kind == CardSize::Kind::Fills;
    }

    int placeAcross(std::size_t card, int y) {
        m_places[card] = {0, y, m_room.width(), m_cards[card].heightFor(m_room.width())};
        return y + m_places[card].height() + m_gap;
    }

    [[nodiscard]] int contentHeight(const CardColumn& column) const {
        int height = -m_gap;
        for (std::size_t card = column.first; card < column.last; ++card)
            height += m_cards[card].heightFor(column.width) + m_gap;
        return height;
    }

    [[nodiscard]] std::vector<CardColumn> columnsOf(std::size_t first, std::size_t last,
                                                    int height) const {
        const int rowHeight = cardRowHeight({m_room.width(), height}, m_line);
        std::vector<CardColumn> columns;
        for (std::size_t card = first; card < last; ++card) {
            const int width = std::clamp(m_cards[card].width, 1, std::max(1, m_room.width()));
            if (isNote(card)) {
                columns.back().last = card + 1;
                continue;
            }
            if (!columns.empty() && !fills(card) && !fills(columns.back().first)) {
                const CardColumn joined{columns.back().first, card + 1,
                                        std::max(columns.back().width, width)};
                if (contentHeight(joined) <= rowHeight) {
                    columns.back() = joined;
                    continue;
                }
            }
            columns.push_back({card, card + 1, width});
        }
        return columns;
    }

    /// Fills each row to `budget`.
    [[nodiscard]] static std::vector<CardRow> wrap(const std::vector<CardColumn>& columns,
                                                   int budget) {
        std::vector<CardRow> rows;
        int used = 0;
        for (const CardColumn& column : columns) {
            if (rows.empty() || used + column.width > budget) {
                rows.emplace_back();
                used = 0;
            }
            rows.back().push_back(column);
            used += column.width;
        }
        return rows;
    }

    [[nodiscard]] std::vector<CardRow> chooseRows(const std::vector<CardColumn>& columns,
                                                  int height) const {
        // A squeezed row beats one that has to be scrolled to.
        const auto inSight =
            static_cast<std::size_t>(std::max(1, height / (kGoodRowLines * m_line)));
        std::vector<CardRow> rows = wrap(columns, m_room.width());
        if (rows.size() > inSight) {
            if (auto squeezed = wrap(columns, m_room.width() * 6 / 5);
                squeezed.size() < rows.size())
                rows = std::move(squeezed);
        }
        // Then even them out, and use as many as are in sight.
        const std::size_t most = std::max(inSight, rows.size());
        for (int budget = m_room.width(); budget > m_room.width() / 2; budget -= m_line) {
            if (auto evener = wrap(columns, budget); evener.size() <= most)
                rows = std::move(evener);
        }
        for (CardRow& row : rows) {
            std::int64_t wanted = 0;
            for (const CardColumn& column : row)
                wanted += column.width;
            std::int64_t left = m_room.width() - m_gap * static_cast<int>(row.size() - 1);
            for (CardColumn& column : row) {
                const int wish = column.width;
                column.width = static_cast<int>(left * wish / wanted);
                left -= column.width;
                wanted -= wish;
            }
        }
        return rows;
    }

    [[nodiscard]] std::vector<int> heightsOf(const std::vector<CardRow>& rows, int height) const {
        const int count = static_cast<int>(rows.size());
        std::vector<int> heights;
        for (const CardRow& row : rows) {
            int wanted = 0;
            for (const CardColumn& column : row) {
                wanted = std::max(
                    {wanted, contentHeight(column),
                     fills(column.first) ? std::max(column.width, 2 * kGoodRowLines * m_line) : 0});
            }
            heights.push_back(wanted);
        }
        // The highest limit at which all rows fit.
        int limit = height;
        const auto total = [&] {
            int sum = m_gap * (count - 1);
            for (const int wanted : heights)
                sum += std::min(wanted, limit);
            return sum;
        };
        while (limit > 0 && total() > height)
            --limit;
        // If that is too low, the next row peeks in from below.
        if (limit < (count == 1 ? kLeastRowLines / 2 : kLeastRowLines + 2) * m_line)
            limit = std::clamp(height - m_gap - 3 * m_line / 2, kLeastRowLines * m_line,
                               kGoodRowLines * m_line);
        for (int& wanted : heights)
            wanted = std::min(wanted, limit);
        return heights;
    }

    void placeColumn(const CardColumn& column, const QRect& area) {
        // The last card that is no note takes up the difference.
        std::size_t elastic = column.last - 1;
        while (isNote(elastic))
            --elastic;
        const int spare = area.height() - contentHeight(column);
        int y = area.top();
        for (std::size_t card = column.first; card < column.last; ++card) {
            int height = m_cards[card].heightFor(column.width);
            if (card == elastic)
                height = std::max(height + spare, std::min(height, 3 * m_line));
            height = std::clamp(area.bottom() + 1 - y, 0, std::max(0, height));
            m_places[card] = {area.left(), y, area.width(), height};
            y += height + m_gap;
        }
    }

    const std::vector<CardSize>& m_cards;
    QSize m_room;
    int m_line;
    int m_gap;
    std::vector<QRect> m_places;
};

} // namespace

int cardRowHeight(QSize room, int line) {
    const int rows = std::max(1, room.height() / (kGoodRowLines * line));
    return std::max(room.height() / rows, kLeastRowLines * line);
}

std::vector<QRect> arrangeCards(const std::vector<CardSize>& cards, QSize room, int line, int gap) {
    return CardArranger(cards, room, line, gap).run();
}

} // namespace stallview
