#pragma once

#include "app/commands/command.h"
#include "widgets/figure/page.h"

// The -o, --size and --dpi of the commands that draw.
namespace stallview {

/// Throws UsageError for a bad name, size or resolution, so that no one waits for a load first.
void checkFigureOptions(const Arguments& arguments, const std::string& path);

/// `natural` with the size and resolution asked for. Throws Error if `path` is an image that
/// would take more than --max-memory.
[[nodiscard]] Page pageOf(const Arguments& arguments, const std::string& path, const Page& natural);

} // namespace stallview
