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
    int slack = 0;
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

        std::vector<CardRow> rows = chooseRows(columnsOf(first, last, height), height);
        if (rows.size() > rowsInSight(height)) // they will be lower, to let the next one peek in
            rows = chooseRows(columnsOf(first, last, height - 2 * m_line), height);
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

    [[nodiscard]] std::size_t rowsInSight(int height) const {
        return static_cast<std::size_t>(std::max(1, height / (kGoodRowLines * m_line)));
    }
    /// The card that takes up the difference between a column's content and its row.
    [[nodiscard]] std::size_t elasticOf(const CardColumn& column) const {
        std::size_t card = column.last - 1;
        while (isNote(card))
            --card;
        return card;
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
            columns.push_back({card, card + 1, width, std::min(m_cards[card].slack, width / 2)});
        }
        return columns;
    }

    /// Fills each row to `budget`.
    [[nodiscard]] std::vector<CardRow> wrap(const std::vector<CardColumn>& columns, int budget,
                                            bool squeeze) const {
        std::vector<CardRow> rows;
        int used = 0;
        for (const CardColumn& column : columns) {
            const int width = column.width - (squeeze ? column.slack : 0);
            if (rows.empty() || used + width > budget) {
                rows.emplace_back();
                used = 0;
            }
            rows.back().push_back(column);
            used += width + m_gap;
        }
        return rows;
    }

    [[nodiscard]] std::vector<CardRow> chooseRows(const std::vector<CardColumn>& columns,
                                                  int height) const {
        // A squeezed row beats one that has to be scrolled to.
        std::vector<CardRow> rows = wrap(columns, m_room.width(), true);
        // Then even the rows out, and use as many as are in sight.
        const std::size_t most = std::max(rowsInSight(height), rows.size());
        for (int budget = m_room.width(); budget > m_room.width() / 2; budget -= m_line) {
            auto evener = wrap(columns, budget, false);
            const bool fillsTheFirst =
                rowsInSight(height) > 1 || evener.empty() || evener[0].size() >= rows[0].size();
            if (evener.size() <= most && fillsTheFirst)
                rows = std::move(evener);
        }
        for (CardRow& row : rows)
            shareWidth(row);
        return rows;
    }

    /// Charts gain most from spare room, and a lack is taken from those with slack.
    void shareWidth(CardRow& row) const {
        std::int64_t spare = m_room.width() + m_gap;
        for (const CardColumn& column : row)
            spare -= column.width + m_gap;
        const auto weightOf = [this, lacking = spare < 0](const CardColumn& column) {
            return lacking ? column.slack : column.width * (fills(column.first) ? 3 : 1);
        };
        std::int64_t weights = 0;
        for (const CardColumn& column : row)
            weights += weightOf(column);
        for (CardColumn& column : row) {
            const int weight = weightOf(column);
            const std::int64_t share = weight > 0 ? spare * weight / weights : 0;
            column.width += static_cast<int>(share);
            spare -= share;
            weights -= weight;
        }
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
        for (std::size_t i = 0; i < rows.size(); ++i) {
            heights[i] = std::min(heights[i], limit);
            for (const CardColumn& column : rows[i]) {
                const int elastic = m_cards[elasticOf(column)].heightFor(column.width);
                heights[i] =
                    std::max(heights[i], contentHeight(column) - std::max(0, elastic - 5 * m_line));
            }
        }
        return heights;
    }

    void placeColumn(const CardColumn& column, const QRect& area) {
        const int spare = area.height() - contentHeight(column);
        int y = area.top();
        for (std::size_t card = column.first; card < column.last; ++card) {
            const int height =
                m_cards[card].heightFor(column.width) + (card == elasticOf(column) ? spare : 0);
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
