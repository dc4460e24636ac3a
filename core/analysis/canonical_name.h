#pragma once

#include <string>
#include <string_view>

namespace stallview {

/// A slice's name without what changes between runs and instances: step, instance and line numbers,
/// addresses and temporary folders. "model.py(52): forward" becomes "model.py: forward", and
/// "nn.Module: Linear_12" becomes "nn.Module: Linear". Costs a few microseconds, so cache it.
[[nodiscard]] std::string canonicalName(std::string_view name);

/// Returns "Step *" for "Step 190". A number inside a word, as in "conv2", stays.
[[nodiscard]] std::string withoutNumbers(std::string name);

/// So many names that differ only in a number are one piece of code again and again. Fewer may be
/// the stages of a program.
inline constexpr std::size_t kFewestInstances = 32;

} // namespace stallview
