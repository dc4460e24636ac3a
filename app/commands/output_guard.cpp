#include "app/commands/output_guard.h"

#include "core/base/error.h"
#include "core/io/output_file.h"
#include "core/load/file_list.h"
#include "widgets/common/file_content.h"

#include <filesystem>
#include <fmt/format.h>

namespace stallview {

void addForceOption(Command& command, CommonOptions& options) {
    command.flag("--force",
                 "Write even over an input, or over a trace that\nStallview did not write",
                 options.force);
}

void guardOutput(const CommonOptions& options, const std::string& path,
                 std::vector<std::string> furtherInputs) {
    const std::string target = path == "-" ? "/dev/stdout" : path;
    if (std::error_code ignored;
        options.force || !std::filesystem::is_regular_file(target, ignored))
        return;
    std::vector<std::string> inputs = std::move(furtherInputs);
    inputs.insert(inputs.end(), options.request.paths.begin(), options.request.paths.end());
    // A stream is added to, and never replaced.
    const FileContent content =
        target == "/dev/stdout" ? FileContent::NoTrace : contentOfFile(target, options.job);
    // Of the files in a folder, only the traces are inputs.
    if (content == FileContent::OwnTrace) {
        for (ListedFile& file : listFiles(inputs, options.job))
            inputs.push_back(std::move(file.path));
    }
    const char* reason = isAmongInputs(target, inputs) ? "one of the inputs"
                         : content == FileContent::OtherTrace
                             ? "a trace that Stallview did not write"
                             : nullptr;
    if (reason != nullptr)
        throw Error(fmt::format("cannot write {}: it is {}; choose another name, or add --force",
                                path, reason));
}

} // namespace stallview
