#include "tests/support/paths.h"

#include <filesystem>

namespace stallview::test {

std::string sourcePath(const std::string& relative) {
    return SOURCE_DIR "/" + relative;
}

std::string sharedPath(const std::string& relative) {
    return sourcePath("../shared/" + relative);
}

bool hasShared() {
    return std::filesystem::is_directory(sharedPath("samples"));
}

std::string buildPath(const std::string& relative) {
    return BINARY_DIR "/" + relative;
}

} // namespace stallview::test
