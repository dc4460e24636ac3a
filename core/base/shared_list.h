#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace stallview {

/// A list that grows at its end, and whose copies share all but its last few items. So a snapshot
/// of a long one is cheap.
template <class Item, std::size_t PageItems>
class SharedList {
public:
    [[nodiscard]] std::size_t size() const noexcept {
        return m_fullPages.size() * PageItems + m_lastPage.size();
    }

    [[nodiscard]] const Item& operator[](std::size_t index) const noexcept {
        const std::size_t page = index / PageItems;
        return (page < m_fullPages.size() ? *m_fullPages[page] : m_lastPage)[index % PageItems];
    }

    void append(Item item) {
        if (m_lastPage.size() == PageItems)
            m_fullPages.push_back(std::make_shared<const Page>(std::exchange(m_lastPage, {})));
        m_lastPage.push_back(std::move(item));
    }

    /// Copies of the list keep the old item.
    void replace(std::size_t index, Item item) {
        const std::size_t page = index / PageItems;
        if (page == m_fullPages.size()) {
            m_lastPage[index % PageItems] = std::move(item);
            return;
        }
        auto changed = std::make_shared<Page>(*m_fullPages[page]);
        (*changed)[index % PageItems] = std::move(item);
        m_fullPages[page] = std::move(changed);
    }

private:
    using Page = std::vector<Item>;

    std::vector<std::shared_ptr<const Page>> m_fullPages;
    Page m_lastPage;
};

} // namespace stallview
