#include "core/import/pairing.h"

#include "core/base/error.h"
#include "core/base/sorting.h"

#include <unordered_map>
#include <utility>

namespace stallview {
namespace {

Slice sliceBetween(const Mark& begin, const Mark& end) {
    return {begin.time, end.time - begin.time, begin.label,
            begin.id,   begin.arguments,       end.arguments};
}

bool isPlacedBefore(const PlacedMark& a, const PlacedMark& b) {
    return a.position < b.position;
}

[[gnu::noinline]] void sortByPosition(std::vector<PlacedMark>& marks, std::size_t knownSorted,
                                      const Job& job) {
    sortRecords(marks, job, isPlacedBefore, knownSorted);
}

[[gnu::noinline]] void sortByKey(std::vector<std::pair<std::uint64_t, std::uint32_t>>& places,
                                 const Job& job) {
    sortRecords(places, job, [](const auto& a, const auto& b) { return a.first < b.first; });
}

} // namespace

/// A stack of open begins in which the innermost of any name is found in constant time. Nearly all
/// ends close the top one, so names are indexed only once an end asks for another.
class OpenBegins {
public:
    enum class Mismatch : std::uint8_t { ClosesInnermost, IsDropped };

    OpenBegins(const std::vector<Label>& labels, Mismatch mismatch)
        : m_labels(labels), m_mismatch(mismatch) {}

    void push(const Mark& begin, std::uint32_t position) {
        Entry& entry = m_stack.emplace_back();
        entry.mark = &begin;
        entry.position = position;
    }

    /// Calls `pair` with the end's begin and its position, or returns false.
    template <class Pair>
    bool close(const Mark& end, const Pair& pair) {
        const std::size_t depth = partnerOf(m_labels[end.label].name);
        if (depth == 0)
            return false;
        Entry& entry = m_stack[depth - 1];
        pair(*std::exchange(entry.mark, nullptr), entry.position);
        if (entry.innermostOfName != nullptr)
            *entry.innermostOfName = entry.outerOfName;
        while (!m_stack.empty() && m_stack.back().mark == nullptr)
            m_stack.pop_back();
        m_indexed = std::min(m_indexed, m_stack.size());
        return true;
    }

    [[gnu::noinline]] void drainInto(std::vector<PlacedMark>& open) {
        for (const Entry& entry : m_stack) {
            if (entry.mark != nullptr)
                open.push_back({*entry.mark, entry.position});
            if (entry.innermostOfName != nullptr)
                *entry.innermostOfName = 0;
        }
        m_stack.clear();
        m_indexed = 0;
    }

private:
    // Depths count from 1; 0 is none.
    struct Entry {
        const Mark* mark = nullptr; // null once closed
        std::uint32_t position = 0;
        std::uint32_t outerOfName = 0;
        std::uint32_t* innermostOfName = nullptr; // null until indexed
    };

    [[nodiscard]] std::size_t partnerOf(StringId name) {
        if (m_stack.empty() || name == 0 || name == m_labels[m_stack.back().mark->label].name)
            return m_stack.size();
        return innermostOf(name);
    }

    [[gnu::noinline]] std::size_t innermostOf(StringId name) {
        while (m_indexed < m_stack.size()) {
            Entry& entry = m_stack[m_indexed++];
            entry.innermostOfName = &m_innermost[m_labels[entry.mark->label].name];
            entry.outerOfName =
                std::exchange(*entry.innermostOfName, static_cast<std::uint32_t>(m_indexed));
        }
        const auto found = m_innermost.find(name);
        if (found != m_innermost.end() && found->second != 0)
            return found->second;
        return m_mismatch == Mismatch::ClosesInnermost ? m_stack.size() : 0;
    }

    const std::vector<Label>& m_labels;
    Mismatch m_mismatch;
    std::vector<Entry> m_stack;
    std::size_t m_indexed = 0; // that many of the outermost are in m_innermost
    std::unordered_map<StringId, std::uint32_t> m_innermost;
};

template <class Marks>
void Pairing<Marks>::update(TraceBuilder& builder, const Job& job) {
    if (m_marks.size() <= m_updated)
        return;
    if (m_marks.size() >= INT32_MAX)
        throw Error("it has more than the limit of 2 billion begin and end events");
    const auto isEarlier = [](const Mark& a, const Mark& b) { return a.isBefore(b); };
    auto restart = static_cast<std::uint32_t>(m_updated);
    const std::size_t sorted = std::min(m_firstLate, m_marks.size());
    if (const auto late = m_marks.begin() + static_cast<std::ptrdiff_t>(sorted);
        late != m_marks.end())
        restart = static_cast<std::uint32_t>(
            std::upper_bound(m_marks.begin(), m_marks.begin() + restart,
                             *std::min_element(late, m_marks.end(), isEarlier), isEarlier) -
            m_marks.begin());
    undoFrom(restart, builder, job);
    sortRecords(m_marks, job, isEarlier, sorted);
    m_firstLate = SIZE_MAX;
    pairFrom(restart, builder, job);
    m_updated = m_marks.size();
}

template <class Marks>
void Pairing<Marks>::undoFrom(std::uint32_t position, TraceBuilder& builder, const Job& job) {
    const PlacedMark limit{{}, position};
    for (std::vector<PlacedMark>* unpaired : {&m_open, &m_dropped})
        unpaired->erase(std::lower_bound(unpaired->begin(), unpaired->end(), limit, isPlacedBefore),
                        unpaired->end());
    for (std::size_t i = position; i < m_updated; ++i) {
        Mark& end = m_marks[i];
        if (end.id != 0 || (end.link & ~Mark::kLeads) == 0)
            continue;
        const std::uint32_t partner = (end.link & ~Mark::kLeads) - 1;
        end.link &= Mark::kLeads;
        const Mark& begin = m_marks[partner];
        builder.withdrawSlice(begin.link, sliceBetween(begin, end));
        if (partner < position)
            m_open.push_back({begin, partner});
    }
    sortByPosition(m_open, 0, job);
}

template <class Marks>
[[gnu::flatten]] void Pairing<Marks>::pairFrom(std::uint32_t position, TraceBuilder& builder,
                                               const Job& job) {
    constexpr bool kIsAsync = std::is_same_v<Marks, AsyncMark>;
    OpenBegins stack(builder.labels(), kIsAsync ? OpenBegins::Mismatch::IsDropped
                                                : OpenBegins::Mismatch::ClosesInnermost);
    Checkpoints checkpoints(job);
    const auto visit = [&](Mark& mark, std::uint32_t at) {
        checkpoints.step();
        if (mark.id != 0) {
            stack.push(mark, at);
            return;
        }
        const auto pair = [&](const Mark& begin, std::uint32_t beginAt) {
            builder.addSlice(begin.link, sliceBetween(begin, mark));
            mark.link |= beginAt + 1;
        };
        if (!stack.close(mark, pair))
            m_dropped.push_back({mark, at});
    };
    const std::vector<PlacedMark> wereOpen = std::exchange(m_open, {});
    const auto forEachPosition = [&](const auto& action) {
        for (const PlacedMark& begin : wereOpen)
            action(m_marks[begin.position], begin.position);
        std::uint32_t at = position;
        for (auto mark = m_marks.begin() + position; mark != m_marks.end(); ++mark)
            action(*mark, at++);
    };

    if constexpr (kIsAsync) {
        std::vector<std::pair<std::uint64_t, std::uint32_t>> byKey;
        forEachPosition(
            [&](const AsyncMark& mark, std::uint32_t at) { byKey.emplace_back(mark.key, at); });
        sortByKey(byKey, job);
        const std::size_t droppedBefore = m_dropped.size();
        for (std::size_t i = 0; i < byKey.size(); ++i) {
            visit(m_marks[byKey[i].second], byKey[i].second);
            if (i + 1 == byKey.size() || byKey[i + 1].first != byKey[i].first)
                stack.drainInto(m_open);
        }
        sortByPosition(m_open, 0, job);
        sortByPosition(m_dropped, droppedBefore, job);
    } else {
        forEachPosition(visit);
        stack.drainInto(m_open);
    }
}

template class Pairing<Mark>;
template class Pairing<AsyncMark>;

} // namespace stallview
