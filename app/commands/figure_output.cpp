#include "app/commands/figure_output.h"

#include "core/base/error.h"
#include "core/base/units.h"

namespace stallview {

void FigureOutput::addTo(Command& command, const std::string& pathHelp) {
    command.option({"-o,--output", "OUT", pathHelp}, path);
    command.option({"--size", "WxH", "In pixels (1600x900), or in mm or in (175x90mm)"}, size);
    command.option({"--dpi", "N",
                    "A PNG's resolution, or a vector figure's finest detail\n"
                    "(default: 300, or 96 with a size in pixels)"},
                   dpi);
}

void FigureOutput::check() const {
    static_cast<void>(pageFormatOf(path.value_or("")));
    static_cast<void>(withSize({}, size, dpi));
}

Page FigureOutput::page(const std::string& target, const Page& natural, const Job& job) const {
    Page sized = withSize(natural, size, dpi);
    const QSizeF pixels = sized.size * sized.scale();
    const auto bytes = static_cast<std::uint64_t>(4 * pixels.width() * pixels.height());
    if (pageFormatOf(target) == PageFormat::Png && job.memoryLimit > 0 && bytes > job.memoryLimit)
        throw Error("a figure of that size needs " + formatBytes(bytes) +
                    ", more than --max-memory; lower its size or resolution");
    return sized;
}

} // namespace stallview
