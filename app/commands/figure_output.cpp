#include "app/commands/figure_output.h"

#include "app/commands/common_options.h"
#include "core/base/error.h"
#include "core/base/units.h"

namespace stallview {

void checkFigureOptions(const Arguments& arguments, const std::string& path) {
    static_cast<void>(pageFormatOf(path));
    static_cast<void>(withSize({}, arguments.value("size"), arguments.value("dpi")));
}

Page pageOf(const Arguments& arguments, const std::string& path, const Page& natural) {
    Page page = withSize(natural, arguments.value("size"), arguments.value("dpi"));
    const QSizeF pixels = page.size * page.scale();
    const auto bytes = static_cast<std::uint64_t>(4 * pixels.width() * pixels.height());
    const std::uint64_t limit = jobOf(arguments).memoryLimit;
    if (pageFormatOf(path) == PageFormat::Png && limit > 0 && bytes > limit)
        throw Error("a figure of that size needs " + formatBytes(bytes) +
                    ", more than --max-memory; lower its size or resolution");
    return page;
}

} // namespace stallview
