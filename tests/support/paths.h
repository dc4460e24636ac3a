#pragma once

#include <string>

namespace stallview::test {

/// A file of the project, by its path from the root.
[[nodiscard]] std::string sourcePath(const std::string& relative);
/// A file in ../shared, which a checkout may not have: see REQUIRE_SHARED.
[[nodiscard]] std::string sharedPath(const std::string& relative);
[[nodiscard]] bool hasShared();
[[nodiscard]] std::string buildPath(const std::string& relative);

} // namespace stallview::test

#define REQUIRE_SHARED()                                                                           \
    if (!stallview::test::hasShared())                                                             \
    QSKIP("needs the samples in ../shared")
