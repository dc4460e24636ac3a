#include "core/import/producers/producer.h"

namespace stallview {

/// CMake's --profiling-format=google-trace. Its category was "cmake" until version 3.26.
Producer cmakeProducer() {
    using enum SliceRole;
    return {
        "CMake",
        "cmake",
        {
            {"cmake|script",
             "execute_process|try_compile|try_run|find_(package|library|path|file|program)|file|"
             "project|enable_language",
             state::Running, BuildCommand},
        },
    };
}

} // namespace stallview
