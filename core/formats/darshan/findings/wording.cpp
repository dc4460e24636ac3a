#include "core/formats/darshan/findings/wording.h"

#include <algorithm>

namespace stallview::darshan {
namespace {

bool isAsciiDigit(char c) {
    return c >= '0' && c <= '9';
}
bool isAsciiLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

} // namespace

std::string_view layerName(const LayerUse& layer) {
    const ModuleId id = layer.module->id;
    return isDxt(id)                                                   ? layerOf(id)
           : id == ModuleId::H5F || id == ModuleId::H5D                ? "HDF5"
           : id == ModuleId::PnetcdfFile || id == ModuleId::PnetcdfVar ? "PnetCDF"
                                                                       : layer.module->name();
}

std::string baseName(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    // An anonymised name is only a number, which would not read as a file.
    return std::string(std::all_of(name.begin(), name.end(), isAsciiDigit) ? path : name);
}

std::string folderArgument(const FileUse& file) {
    const std::string_view path = file.name;
    const std::size_t slash = path.rfind('/');
    if (!path.starts_with('/') || slash <= file.mount.size())
        return "FOLDER";
    const std::string_view folder = path.substr(0, slash);
    const bool isPlain = std::all_of(folder.begin(), folder.end(), [](char c) {
        return isAsciiDigit(c) || isAsciiLetter(c) || c == '/' || c == '.' || c == '-' || c == '_';
    });
    return isPlain ? std::string(folder) : "FOLDER";
}

std::string filePattern(std::string_view path) {
    const std::size_t start = path.rfind('/') + 1;
    std::string pattern(path.substr(0, start));
    for (std::size_t i = start; i < path.size(); ++i) {
        const bool isInExtension = i >= start + 2 && path[i - 2] == '.' &&
                                   isAsciiLetter(path[i - 1]) && i + 1 == path.size();
        if (!isAsciiDigit(path[i]) || isInExtension)
            pattern += path[i];
        else if (i == start || !isAsciiDigit(path[i - 1]))
            pattern += '*';
    }
    return pattern;
}

} // namespace stallview::darshan
