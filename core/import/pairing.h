#pragma once

#include "core/base/job.h"
#include "core/model/building/trace_builder.h"

#include <deque>

namespace stallview {

/// A begin event, or with no `id` an end event.
struct Mark {
    Nanos time = 0;
    LabelId label = 0;
    SliceId id = 0;
    ArgumentRef arguments = 0;
    /// A begin's lane. An end has kLeads here and, once it is paired, its begin's position plus 1.
    std::uint32_t link = 0;

    /// An end that follows an earlier event of its thread in the file. It goes before the marks of
    /// the same time, so that pairs which touch come out the same in any order.
    static constexpr std::uint32_t kLeads = 1U << 31;

    [[nodiscard]] bool leads() const noexcept { return (link & kLeads) != 0; }
    [[nodiscard]] bool isBefore(const Mark& other) const noexcept {
        return time != other.time ? time < other.time : leads() && !other.leads();
    }
};

struct AsyncMark : Mark {
    std::uint64_t key = 0;
};

/// A mark and its position among all, in order of time.
struct PlacedMark : Mark {
    std::uint32_t position = 0;
};

/// Pairs begins with ends in order of time, whatever their order in the file. An end closes the
/// innermost begin of its name. Failing that, a thread's end closes the innermost of any name; an
/// async end, which looks only within its key, is dropped.
template <class Marks>
class Pairing {
public:
    [[gnu::always_inline, gnu::flatten]] void add(Marks mark) {
        m_lastLeads = std::is_same_v<Marks, Mark> && mark.id == 0 &&
                      (m_lastTime < mark.time || (m_lastTime == mark.time && m_lastLeads));
        m_lastTime = mark.time;
        mark.link |= m_lastLeads ? Mark::kLeads : 0;
        if (m_firstLate == SIZE_MAX && !m_marks.empty() && mark.isBefore(m_marks.back()))
            m_firstLate = m_marks.size();
        // Copied whole, the mark would wait for the stores that have just made it.
        Marks& added = m_marks.emplace_back();
        added.time = mark.time;
        added.label = mark.label;
        added.id = mark.id;
        added.arguments = mark.arguments;
        added.link = mark.link;
        if constexpr (std::is_same_v<Marks, AsyncMark>)
            added.key = mark.key;
    }

    /// Adds the new pairs to the builder. Those made before are withdrawn and made again from the
    /// earliest new mark on. Threads may update pairings of different lanes at once.
    void update(TraceBuilder& builder, const Job& job);
    /// Frees the marks. After it, add none.
    void release() { m_marks = {}; }

    // Both in order of time.
    [[nodiscard]] const std::vector<PlacedMark>& openBegins() const noexcept { return m_open; }
    [[nodiscard]] const std::vector<PlacedMark>& droppedEnds() const noexcept { return m_dropped; }

private:
    void undoFrom(std::uint32_t position, TraceBuilder& builder, const Job& job);
    void pairFrom(std::uint32_t position, TraceBuilder& builder, const Job& job);

    std::deque<Marks> m_marks;
    // Of the last mark in the file.
    Nanos m_lastTime = kEndless;
    bool m_lastLeads = false;
    std::size_t m_firstLate = SIZE_MAX; // the first mark that is out of order
    std::size_t m_updated = 0;          // that many are sorted and have been paired
    std::vector<PlacedMark> m_open;
    std::vector<PlacedMark> m_dropped;
};

extern template class Pairing<Mark>;
extern template class Pairing<AsyncMark>;

} // namespace stallview
