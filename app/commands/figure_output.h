#pragma once

#include "app/commands/command.h"
#include "core/base/job.h"
#include "widgets/figure/page.h"

namespace stallview {

/// The -o, --size and --dpi of a command that draws.
struct FigureOutput {
    std::optional<std::string> path;
    std::optional<std::string> size;
    std::optional<std::string> dpi;

    void addTo(Command& command, const std::string& pathHelp);

    /// Throws UsageError for a bad name, size or resolution, so that no one waits for a load first.
    void check() const;

    /// `natural` with the size and resolution asked for. Throws Error if `target` is an image that
    /// would take more than the job's memory limit.
    [[nodiscard]] Page page(const std::string& target, const Page& natural, const Job& job) const;
};

} // namespace stallview
