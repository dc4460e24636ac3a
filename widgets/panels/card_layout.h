#pragma once

#include <QRect>
#include <functional>
#include <vector>

namespace stallview {

/// The room that one section would like.
struct CardSize {
    enum class Kind : std::uint8_t {
        Note,    ///< a remark on its neighbours, which never gets a column of its own
        Scrolls, ///< text or a table: no taller than its content
        Fills,   ///< a chart: as tall as its row
    };

    Kind kind = Kind::Scrolls;
    int width = 0;
    std::function<int(int width)> heightFor; ///< all of its content; a chart's least
    int slack = 0;                           ///< how much of its width it can do without
};

/// The height that a row of cards aims for in `room`. `line` is the height of a line of text.
[[nodiscard]] int cardRowHeight(QSize room, int line);

/// Places cards in reading order: side by side, short ones on top of each other, and in further
/// rows when the width is used up. Rows that do not fit in `room` go below it.
[[nodiscard]] std::vector<QRect> arrangeCards(const std::vector<CardSize>& cards, QSize room,
                                              int line, int gap);

} // namespace stallview
