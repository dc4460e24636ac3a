#include "core/formats/chrome/pairing.h"

#include "core/formats/chrome/sorting.h"

#include <tuple>
#include <unordered_map>

namespace stallview::chrome {
namespace {

/// A stack of open begins in which the innermost of any name is found in constant time.
class OpenBegins {
public:
    enum class Mismatch : std::uint8_t { ClosesInnermost, IsDropped };

    OpenBegins(TraceBuilder& builder, Mismatch mismatch)
        : m_builder(builder), m_labels(builder.labels()), m_mismatch(mismatch) {}

    void add(const Mark& mark) {
        const StringId name = m_labels[mark.label].name;
        if (mark.id != 0) {
            std::size_t& innermost = m_innermost[name];
            m_stack.push_back({mark, innermost, &innermost});
            innermost = m_stack.size();
            return;
        }
        const std::size_t position = partnerOf(name);
        if (position == 0) {
            m_unpaired.ends.push_back(mark);
            return;
        }
        Entry& entry = m_stack[position - 1];
        m_builder.addSlice(entry.mark.lane,
                           {entry.mark.time, mark.time - entry.mark.time, entry.mark.label,
                            entry.mark.id, entry.mark.arguments, mark.arguments});
        *entry.innermostOfName = entry.outerOfName;
        entry.innermostOfName = nullptr;
        while (!m_stack.empty() && m_stack.back().innermostOfName == nullptr)
            m_stack.pop_back();
    }

    /// Gives up on what is open, and returns all that is unpaired so far.
    Unpaired& close() {
        for (const Entry& entry : m_stack) {
            if (entry.innermostOfName != nullptr) {
                m_unpaired.begins.push_back(entry.mark);
                *entry.innermostOfName = 0;
            }
        }
        m_stack.clear();
        return m_unpaired;
    }

private:
    // Positions count from 1; 0 is none.
    struct Entry {
        Mark mark;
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

    TraceBuilder& m_builder;
    const std::vector<Label>& m_labels;
    Mismatch m_mismatch;
    std::vector<Entry> m_stack;
    std::unordered_map<StringId, std::size_t> m_innermost;
    Unpaired m_unpaired;
};

} // namespace

Unpaired pairThreadMarks(std::deque<Mark>& marks, TraceBuilder& builder, const Job& job) {
    sortRecords(marks, job, [](const Mark& a, const Mark& b) { return a.time < b.time; });
    OpenBegins open(builder, OpenBegins::Mismatch::ClosesInnermost);
    Pacer pacer(job);
    for (const Mark& mark : marks) {
        pacer.step();
        open.add(mark);
    }
    return std::move(open.close());
}

Unpaired pairAsyncMarks(std::deque<AsyncMark>& marks, TraceBuilder& builder, const Job& job) {
    sortRecords(marks, job, [](const AsyncMark& a, const AsyncMark& b) {
        return std::tie(a.key, a.time) < std::tie(b.key, b.time);
    });
    OpenBegins open(builder, OpenBegins::Mismatch::IsDropped);
    Pacer pacer(job);
    std::uint64_t key = 0;
    for (const AsyncMark& mark : marks) {
        pacer.step();
        if (mark.key != key)
            open.close();
        key = mark.key;
        open.add(mark);
    }
    return std::move(open.close());
}

} // namespace stallview::chrome
