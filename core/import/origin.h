#pragma once

#include "core/base/time.h"

#include <optional>
#include <string>

namespace stallview {

/// What a file's place says about it. SageMaker Debugger and TensorFlow put facts in paths.
struct Origin {
    std::string node;
    std::string kind; ///< smdebug's, such as "pythontimeline"
    bool isSmdebug = false;
    std::optional<Nanos> timeBase;
};

/// For a TensorFlow 2 profile it also looks for smdebug's start time beside the `plugins` folder.
[[nodiscard]] Origin originOf(const std::string& path);

} // namespace stallview
