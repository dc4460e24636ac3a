#include "core/load/demo.h"

#include "core/base/error.h"
#include "core/formats/registry.h"

#include <cstring>
#include <filesystem>

namespace stallview {
namespace {

class DemoFolder {
public:
    DemoFolder() : m_path(std::filesystem::temp_directory_path() / "stallview-demo-XXXXXX") {
        if (mkdtemp(m_path.data()) == nullptr)
            throw Error("cannot make a folder for the demo in " + m_path + ": " +
                        std::strerror(errno));
    }
    DemoFolder(const DemoFolder&) = delete;
    DemoFolder& operator=(const DemoFolder&) = delete;
    ~DemoFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(m_path, ignored);
    }

    [[nodiscard]] const std::string& path() const { return m_path; }

private:
    std::string m_path;
};

std::optional<Demo> demoOf(std::string_view formatId) {
    for (const Format* format : allFormats()) {
        if (format->id() == formatId)
            return format->demo();
    }
    return std::nullopt;
}

[[noreturn]] void refuseDemo(std::string_view formatId) {
    std::string known;
    for (const Format* format : allFormats()) {
        if (format->demo())
            known.append(known.empty() ? "" : ", ").append(format->id());
    }
    throw UsageError("there is no demo \"" + std::string(formatId) + "\"; choose from " + known);
}

} // namespace

std::string demoTitle(std::string_view formatId) {
    const std::optional<Demo> demo = demoOf(formatId);
    return demo ? demo->title : std::string(formatId);
}

TracePtr loadDemo(std::string_view formatId, const Job& job) {
    const std::optional<Demo> demo = demoOf(formatId);
    if (!demo)
        refuseDemo(formatId);
    const DemoFolder folder;
    Trace trace = *loadTrace({.paths = {demo->write(folder.path())}}, job);
    for (Source& source : trace.sources) {
        if (source.path.starts_with(folder.path()))
            source.path.replace(0, folder.path().size(), "demo");
    }
    return std::make_shared<const Trace>(std::move(trace));
}

} // namespace stallview
