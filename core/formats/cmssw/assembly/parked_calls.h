#pragma once

#include "core/formats/cmssw/step.h"
#include "core/model/slice.h"

#include <map>
#include <tuple>

namespace stallview::cmssw {

struct OpenCall {
    Step step;
    LabelId label = 0;
    SliceId id = 0;
    ArgumentRef arguments = 0;
    bool holdsThread = false;
    bool overtaken = false; ///< an acquire whose module has already started
};

/// A lane's open calls are searched one by one for each step, which is quickest for the usual few.
/// When thousands are open, the older ones are parked here until a step may concern them.
class ParkedCalls {
public:
    [[nodiscard]] bool empty() const noexcept { return m_calls.empty(); }
    [[nodiscard]] static bool isCrowded(const std::vector<OpenCall>& open) noexcept {
        return open.size() > 2 * kMostOfAKind;
    }

    /// Takes all but the newest calls out of `open`, which is oldest first.
    void parkOldest(std::vector<OpenCall>& open) {
        const auto kept = open.end() - kMostOfAKind;
        for (auto call = open.begin(); call != kept; ++call)
            m_calls[keyOf(call->step)].push_back(*call);
        open.erase(open.begin(), kept);
    }

    /// Puts back the newest calls that `step` may pair with.
    void fetchFor(const Step& step, std::vector<OpenCall>& open) {
        const auto found = m_calls.find(keyOf(step));
        if (found == m_calls.end())
            return;
        std::vector<OpenCall>& calls = found->second;
        const auto first = calls.end() - std::min(std::ssize(calls), kMostOfAKind);
        open.insert(open.begin(), first, calls.end());
        calls.erase(first, calls.end());
        if (calls.empty())
            m_calls.erase(found);
    }

    /// Returns the parked calls and those in `open`, oldest first.
    [[nodiscard]] std::vector<OpenCall> togetherWith(std::vector<OpenCall> open) const {
        for (const auto& entry : m_calls)
            open.insert(open.end(), entry.second.begin(), entry.second.end());
        std::sort(open.begin(), open.end(),
                  [](const auto& a, const auto& b) { return a.id < b.id; });
        return open;
    }

private:
    static constexpr std::ptrdiff_t kMostOfAKind = 40;
    using Key = std::tuple<std::uint32_t, std::uint32_t, Phase, bool>;

    static Key keyOf(const Step& step) noexcept {
        const bool isSpan = step.action == Action::Span;
        return {isSpan ? 0 : step.subject, step.slot, step.phase, isSpan};
    }

    std::map<Key, std::vector<OpenCall>> m_calls; // each oldest first
};

} // namespace stallview::cmssw
