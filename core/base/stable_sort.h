#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace stallview {

/// Records that can be compared and swapped by their places.
class Sortable {
public:
    [[nodiscard]] virtual bool less(std::size_t a, std::size_t b) const = 0;
    virtual void swap(std::size_t a, std::size_t b) = 0;

    void sort(std::size_t count);

protected:
    ~Sortable() = default;
};

/// A stable sort that is compiled only once. Each use of std::stable_sort adds about a third of a
/// second to the build, so keep that one for lists with an entry for each slice.
template <class Records, class Less, class Key = std::identity>
void stableSort(Records& records, const Less& less, const Key& key = {}) {
    struct Adapter final : Sortable {
        Adapter(Records& all, const Less& order, const Key& keyOf)
            : list(all), isLess(order), project(keyOf) {}

        [[nodiscard]] bool less(std::size_t a, std::size_t b) const override {
            return isLess(std::invoke(project, list[a]), std::invoke(project, list[b]));
        }
        void swap(std::size_t a, std::size_t b) override { std::swap(list[a], list[b]); }

        Records& list;
        const Less& isLess;
        const Key& project;
    };
    Adapter(records, less, key).sort(records.size());
}

} // namespace stallview
