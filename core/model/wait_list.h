#pragma once

#include "core/model/row.h"

#include <functional>

namespace stallview {

/// A lane's waits in order of start. Unlike slices in a row, they may overlap.
class WaitList {
public:
    WaitList() = default;
    /// Takes slices made by toStored().
    explicit WaitList(Row stored) : m_stored(std::move(stored)) {}
    [[nodiscard]] static Slice toStored(const Wait& wait) noexcept {
        return {wait.start, wait.duration, wait.label, wait.slice, wait.cause, 0};
    }

    [[nodiscard]] std::size_t size() const noexcept { return m_stored.size(); }
    [[nodiscard]] bool empty() const noexcept { return m_stored.empty(); }
    [[nodiscard]] Wait at(std::size_t index) const noexcept;
    [[nodiscard]] std::size_t firstStartingFrom(Nanos time) const noexcept {
        return m_stored.firstStartingFrom(time);
    }

    /// Visits, with its index, each wait of `shortest` or more that touches `range`. Skips the
    /// blocks that hold none.
    void forEach(TimeRange range, Nanos shortest,
                 const std::function<void(const Wait&, std::size_t)>& visit) const;

    [[nodiscard]] const Row& stored() const& noexcept { return m_stored; }
    [[nodiscard]] Row stored() && noexcept { return std::move(m_stored); }
    void shiftBy(Shift shift) noexcept { m_stored.shiftBy(shift); }

private:
    Row m_stored;
};

} // namespace stallview
