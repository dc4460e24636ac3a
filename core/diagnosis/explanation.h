#pragma once

#include "core/analysis/stall_set.h"
#include "core/model/finding.h"

namespace stallview {

/// The part of one stall that has one cause.
struct Cause {
    TimeRange range;  ///< inside the stall
    std::string kind; ///< the class of cause, such as "host" or "serialised"
    std::string name; ///< the blamed slice's, module's or file's own; may be empty
    Evidence evidence = Evidence::Coincident;
    SliceId slice = 0; ///< the slice that is blamed, if there is one
};

struct Explanation {
    /// Disjoint and in order of time. What they leave uncovered is unexplained.
    std::vector<Cause> causes;
    /// Set only on request: a sentence with numbers, worded to match the evidence.
    std::string sentence;
    /// Set only on request: the slices to highlight, most to blame first, at most a few dozen.
    std::vector<SliceRef> blamed;
};

/// A format's reasoning about the stalls of one trace. Any thread may call it.
class Explainer {
public:
    enum class Detail : std::uint8_t { CausesOnly, Full };

    virtual ~Explainer() = default;
    [[nodiscard]] virtual Explanation explain(const Stall& stall, Detail detail) const = 0;
    /// What the indexes know of a slice beyond its own record, as titles and values: a kernel's
    /// operator and step, for example.
    [[nodiscard]] virtual std::vector<std::pair<std::string, std::string>>
    originOf(SliceRef /*slice*/) const {
        return {};
    }
};

} // namespace stallview
