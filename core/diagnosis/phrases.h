#pragma once

#include "core/model/trace.h"

// Pieces of the sentences in explanations, findings and verdicts.
namespace stallview {

/// Returns a name from the trace, shortened and in quotation marks.
[[nodiscard]] std::string mention(std::string_view name);
[[nodiscard]] inline std::string mention(const Trace& trace, LabelId label) {
    return mention(trace.name(label));
}
/// Returns `part` of `whole` as a whole percentage, such as "93%" or "under 1%".
[[nodiscard]] std::string percentOf(Nanos part, Nanos whole);
/// Returns "a", "a and b" or "a, b and c".
[[nodiscard]] std::string listed(const std::vector<std::string>& items);

} // namespace stallview
