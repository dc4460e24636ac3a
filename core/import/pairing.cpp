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

} // namespace

/// A stack of open begins in which the innermost of any name is found in constant time.
class OpenBegins {
public:
    enum class Mismatch : std::uint8_t { ClosesInnermost, IsDropped };

    OpenBegins(const std::vector<Label>& labels, Mismatch mismatch)
        : m_labels(labels), m_mismatch(mismatch) {}

    void push(const PlacedMark& begin) {
        std::size_t& innermost = m_innermost[m_labels[begin.label].name];
        m_stack.push_back({begin, innermost, &innermost});
        innermost = m_stack.size();
    }

    std::optional<PlacedMark> takePartner(const Mark& end) {
        const std::size_t depth = partnerOf(m_labels[end.label].name);
        if (depth == 0)
            return {};
        Entry& entry = m_stack[depth - 1];
        const PlacedMark begin = entry.mark;
        *entry.innermostOfName = entry.outerOfName;
        entry.innermostOfName = nullptr;
        while (!m_stack.empty() && m_stack.back().innermostOfName == nullptr)
            m_stack.pop_back();
        return begin;
    }

    void drainInto(std::vector<PlacedMark>& open) {
        for (const Entry& entry : m_stack) {
            if (entry.innermostOfName != nullptr) {
                open.push_back(entry.mark);
                *entry.innermostOfName = 0;
            }
        }
        m_stack.clear();
    }

private:
    // Depths count from 1; 0 is none.
    struct Entry {
        PlacedMark mark;
        std::size_t outerOfName = 0;
        std::size_t* innermostOfName = nullptr; // null once closed
    };

    [[nodiscard]] std::size_t partnerOf(StringId name) const {
        if (m_stack.empty() || name == 0 || name == m_labels[m_stack.back().mark.label].name)
            return m_stack.size();
        const auto found = m_innermost.find(name);
        if (found != m_innermost.end() && found->second != 0)
            return found->second;
        return m_mismatch == Mismatch::ClosesInnermost ? m_stack.size() : 0;
    }

    const std::vector<Label>& m_labels;
    Mismatch m_mismatch;
    std::vector<Entry> m_stack;
    std::unordered_map<StringId, std::size_t> m_innermost;
};

template <class Marks>
void Pairing<Marks>::update(TraceBuilder& builder, const Job& job) {
    if (m_marks.size() <= m_updated)
        return;
    if (m_marks.size() >= INT32_MAX)
        throw Error("it has more than the limit of 2 billion begin and end events");
    const auto isEarlier = [](const Mark& a, const Mark& b) {
        return a.time != b.time ? a.time < b.time : a.leads > b.leads;
    };
    const auto firstNew = m_marks.begin() + static_cast<std::ptrdiff_t>(m_updated);
    const auto restart = static_cast<std::uint32_t>(
        std::upper_bound(m_marks.begin(), firstNew,
                         *std::min_element(firstNew, m_marks.end(), isEarlier), isEarlier) -
        m_marks.begin());
    undoFrom(restart, builder);
    sortRecords(m_marks, job, isEarlier, restart);
    pairFrom(restart, builder, job);
    m_updated = m_marks.size();
}

template <class Marks>
void Pairing<Marks>::undoFrom(std::uint32_t position, TraceBuilder& builder) {
    const PlacedMark limit{{}, position};
    for (std::vector<PlacedMark>* unpaired : {&m_open, &m_dropped})
        unpaired->erase(std::lower_bound(unpaired->begin(), unpaired->end(), limit, isPlacedBefore),
                        unpaired->end());
    for (std::size_t i = position; i < m_updated; ++i) {
        Mark& end = m_marks[i];
        if (end.id != 0 || end.link == 0)
            continue;
        const std::uint32_t partner = end.link - 1;
        end.link = 0;
        const Mark& begin = m_marks[partner];
        builder.withdrawSlice(begin.link, sliceBetween(begin, end));
        if (partner < position)
            m_open.push_back({begin, partner});
    }
    std::sort(m_open.begin(), m_open.end(), isPlacedBefore);
}

template <class Marks>
void Pairing<Marks>::pairFrom(std::uint32_t position, TraceBuilder& builder, const Job& job) {
    constexpr bool kIsAsync = std::is_same_v<Marks, AsyncMark>;
    OpenBegins stack(builder.labels(), kIsAsync ? OpenBegins::Mismatch::IsDropped
                                                : OpenBegins::Mismatch::ClosesInnermost);
    Checkpoints checkpoints(job);
    const auto visit = [&](std::uint32_t at) {
        checkpoints.step();
        Mark& mark = m_marks[at];
        if (mark.id != 0) {
            stack.push({mark, at});
        } else if (const std::optional<PlacedMark> begin = stack.takePartner(mark)) {
            builder.addSlice(begin->link, sliceBetween(*begin, mark));
            mark.link = begin->position + 1;
        } else {
            m_dropped.push_back({mark, at});
        }
    };
    const std::vector<PlacedMark> wereOpen = std::exchange(m_open, {});
    const auto forEachPosition = [&](const auto& action) {
        for (const PlacedMark& begin : wereOpen)
            action(begin.position);
        for (std::uint32_t at = position; at < m_marks.size(); ++at)
            action(at);
    };

    if constexpr (kIsAsync) {
        std::vector<std::pair<std::uint64_t, std::uint32_t>> byKey;
        forEachPosition([&](std::uint32_t at) { byKey.emplace_back(m_marks[at].key, at); });
        sortRecords(byKey, job, [](const auto& a, const auto& b) { return a.first < b.first; });
        const std::size_t droppedBefore = m_dropped.size();
        for (std::size_t i = 0; i < byKey.size(); ++i) {
            visit(byKey[i].second);
            if (i + 1 == byKey.size() || byKey[i + 1].first != byKey[i].first)
                stack.drainInto(m_open);
        }
        sortRecords(m_open, job, isPlacedBefore);
        sortRecords(m_dropped, job, isPlacedBefore, droppedBefore);
    } else {
        forEachPosition(visit);
        stack.drainInto(m_open);
    }
}

template class Pairing<Mark>;
template class Pairing<AsyncMark>;

} // namespace stallview
