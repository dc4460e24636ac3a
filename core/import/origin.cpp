#include "core/import/origin.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <filesystem>

namespace stallview {
namespace {

namespace fs = std::filesystem;

/// "905-algo-1" becomes "algo-1-905", so that the processes of a host sort together.
std::string hostFirst(const std::string& node) {
    const std::size_t dash = node.rfind("-algo");
    return dash == std::string::npos ? node : node.substr(dash + 1) + "-" + node.substr(0, dash);
}

/// START of the first NODE_START_END.metadata in `folder`.
std::optional<Nanos> startInFolder(const fs::path& folder) {
    std::optional<Nanos> start;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        const std::string stem = entry->path().stem();
        const std::string front = stem.substr(0, stem.rfind('_'));
        if (entry->path().extension() != ".metadata" || front.find('_') == std::string::npos)
            continue;
        const std::optional<Nanos> found = parseScaled(front.substr(front.rfind('_') + 1), 3);
        if (found && (!start || *found < *start))
            start = found;
    }
    return start;
}

/// SageMaker Debugger writes ENDTIME_NODE_KIND.json somewhere under a folder called pevents.
bool isSmdebugPath(const std::string& whole, const std::string& name) {
    const std::size_t digits = name.find_first_not_of("0123456789");
    return whole.find("/pevents/") != std::string::npos && digits > 0 &&
           digits != std::string::npos && name[digits] == '_';
}

} // namespace

Origin originOf(const std::string& path) {
    std::error_code error;
    const std::string whole = fs::absolute(path, error).lexically_normal();
    const std::string name = validUtf8(fs::path(path).filename().string());
    Origin origin;

    const std::size_t first = name.find('_');
    const std::size_t extension = name.find(".json");
    if (isSmdebugPath(whole, name) && extension != std::string::npos && first < extension) {
        const std::size_t second = std::min(name.find('_', first + 1), extension);
        origin.node = hostFirst(name.substr(first + 1, second - first - 1));
        if (second < extension)
            origin.kind = name.substr(second + 1, extension - second - 1);
        origin.isSmdebug = true;
    } else if (name.find(".trace.json") != std::string::npos &&
               name.find(".pt.trace.json") == std::string::npos) {
        origin.node = hostFirst(name.substr(0, name.find('.')));
        if (const std::size_t plugins = whole.rfind("/plugins/"); plugins != std::string::npos)
            origin.timeBase = startInFolder(whole.substr(0, plugins + 1));
    }
    return origin;
}

} // namespace stallview
