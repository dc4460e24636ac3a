#pragma once

#include <QSizeF>
#include <QString>
#include <functional>
#include <span>

class QImage;
class QPainter;

namespace stallview {

enum class PageFormat : std::uint8_t { Pdf, Svg, Png };

/// By the extension. Throws UsageError that names the three.
[[nodiscard]] PageFormat pageFormatOf(const std::string& path);

/// The sheet that a figure is drawn on. Lengths are logical pixels, 96 to the inch.
struct Page {
    QSizeF size{960, 540};
    /// Pixels to the inch of a PNG, and the finest detail that a vector figure keeps.
    double dpi = 300;
    QString title;       ///< metadata only
    QString description; ///< metadata only

    [[nodiscard]] double scale() const noexcept { return dpi / 96; }
};

/// Applies --size and --dpi to `page`. "1600x900" is pixels, at 96 dpi unless `dpi` is given;
/// "175x90mm" and "7x4in" are real sizes. Throws UsageError, also past the limits on a figure.
[[nodiscard]] Page withSize(Page page, const std::optional<std::string>& size,
                            const std::optional<std::string>& dpi);

/// Paints on a white page, in logical pixels from the top left.
using PagePainter = std::function<void(QPainter&)>;

// These run on any thread that `paint` may run on, and throw Error.
[[nodiscard]] QImage renderImage(const Page& page, const PagePainter& paint);
[[nodiscard]] QByteArray renderPage(const Page& page, PageFormat format, const PagePainter& paint);
/// Writes the file whole or not at all, and never over one of `inputs`.
void writePage(const std::string& path, const Page& page, const PagePainter& paint,
               std::span<const std::string> inputs = {});

} // namespace stallview
