#pragma once

#include "core/panels/panel_builder.h"

namespace stallview::darshan {

/// Keeps the first, largest or smallest rows of a table that may be far too long to build.
class TopRows {
public:
    enum class Order : std::uint8_t { AsGiven, Largest, Smallest };
    struct LinkedRow {
        std::vector<Value> cells;
        Link link;
    };

    TopRows(Order order, std::size_t limit) : m_order(order), m_limit(limit) {}

    /// Calls `make` only if the row is among the best so far. Rows without a score come last,
    /// and ties keep their order.
    template <class Make>
    void offer(std::optional<double> score, Make&& make) {
        const Place place = placeOf(score);
        if (m_kept.size() < m_limit || place < m_kept.front().first)
            keep(place, make());
    }

    /// Adds the table, after a paragraph if it is empty or was cut.
    void appendTo(PanelBuilder& panel, std::string key, std::string title,
                  std::vector<Column> columns) &&;

private:
    using Place = std::pair<double, std::size_t>; // lower is better

    [[nodiscard]] Place placeOf(std::optional<double> score) noexcept;
    void keep(Place place, LinkedRow row);

    Order m_order;
    std::size_t m_limit;
    std::size_t m_offered = 0;
    std::vector<std::pair<Place, LinkedRow>> m_kept; // a heap, worst first
};

} // namespace stallview::darshan
