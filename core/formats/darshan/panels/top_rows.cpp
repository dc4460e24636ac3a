#include "core/formats/darshan/panels/top_rows.h"

#include "core/base/units.h"
#include "core/panels/cells.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

constexpr auto kByPlace = [](const auto& a, const auto& b) { return a.first < b.first; };

} // namespace

TopRows::Place TopRows::placeOf(std::optional<double> score) noexcept {
    if (m_order == Order::AsGiven || !score || std::isnan(*score))
        return {HUGE_VAL, m_offered++};
    return {m_order == Order::Largest ? -*score : *score, m_offered++};
}

void TopRows::keep(Place place, LinkedRow row) {
    if (m_kept.size() == m_limit) {
        std::pop_heap(m_kept.begin(), m_kept.end(), kByPlace);
        m_kept.pop_back();
    }
    m_kept.emplace_back(place, std::move(row));
    std::push_heap(m_kept.begin(), m_kept.end(), kByPlace);
}

void TopRows::appendTo(PanelBuilder& panel, std::string key, std::string title,
                       std::vector<Column> columns) && {
    static constexpr const char* kWhich[] = {"first", "largest", "smallest"};
    if (m_offered == 0)
        panel.addParagraph(key + "_note", "Nothing matches the filters.");
    else if (m_offered > m_kept.size())
        panel.addParagraph(key + "_note",
                           fmt::format("The {} {} of {}.", kWhich[static_cast<int>(m_order)],
                                       formatCount(std::ssize(m_kept)),
                                       formatCount(m_offered, "row")));

    std::sort_heap(m_kept.begin(), m_kept.end(), kByPlace);
    Table table{std::move(columns)};
    std::vector<Link> links;
    links.reserve(m_kept.size());
    for (auto& entry : m_kept) {
        table.rows.push_back(std::move(entry.second.cells));
        links.push_back(std::move(entry.second.link));
    }
    table.link = linksTo(std::move(links));
    panel.add(std::move(key), std::move(title), std::move(table));
}

} // namespace stallview::darshan
