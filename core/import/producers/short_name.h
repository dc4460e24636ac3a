#pragma once

#include <string>
#include <string_view>

namespace stallview {

/// What tells a C++ or Python name from others, for a label or a sentence.
/// "void at::native::reduce_kernel<512, at::native::MeanOps<float>>(int)" becomes
/// "reduce_kernel<MeanOps>", and "torch/nn/linear.py(125): forward" becomes
/// "forward (linear.py:125)". Any other name stays as it is.
[[nodiscard]] std::string shortName(std::string_view name);

} // namespace stallview
