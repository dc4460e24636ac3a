#include "widgets/figure/page.h"

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/version.h"
#include "core/io/output_file.h"
#include "widgets/common/qt_text.h"

#include <QBuffer>
#include <QImage>
#include <QImageWriter>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <cmath>

namespace stallview {
namespace {

constexpr int kLogicalDpi = 96;

QString creatorName() {
    return "Stallview " + toQt(version());
}

QSizeF pixelSize(const Page& page) {
    return {std::round(page.size.width() * page.scale()),
            std::round(page.size.height() * page.scale())};
}

void checkLimits(const Page& page) {
    const QSizeF pixels = pixelSize(page);
    if (std::max(pixels.width(), pixels.height()) > 32'000 ||
        pixels.width() * pixels.height() > 400e6)
        throw UsageError("a figure is limited to 32,000 pixels a side and 400 million in all; "
                         "lower its size or resolution");
    if (std::min(page.size.width(), page.size.height()) < 48)
        throw UsageError(
            "a figure must be at least half an inch (48 pixels at 96 dpi) on each side");
}

void paintOn(QPaintDevice& device, const Page& page, double scale, const PagePainter& paint) {
    QPainter painter;
    if (!painter.begin(&device))
        throw Error("cannot draw the figure");
    painter.scale(scale, scale);
    painter.setRenderHint(QPainter::TextAntialiasing);
    painter.fillRect(QRectF({}, page.size), Qt::white);
    paint(painter);
}

void writePdf(QIODevice& out, const Page& page, const PagePainter& paint) {
    QPdfWriter writer(&out);
    writer.setResolution(kLogicalDpi);
    writer.setPageSize(
        QPageSize(page.size * 72 / kLogicalDpi, QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    writer.setTitle(page.title);
    // Qt offers no field for a subject.
    writer.setCreator(page.description.isEmpty() ? creatorName()
                                                 : creatorName() + "; " + page.description);
    paintOn(writer, page, 1, paint);
}

void writeSvg(QIODevice& out, const Page& page, const PagePainter& paint) {
    QSvgGenerator generator;
    generator.setOutputDevice(&out);
    generator.setResolution(kLogicalDpi);
    generator.setSize(page.size.toSize());
    generator.setViewBox(QRectF({}, page.size));
    // Only some versions of Qt escape these two, so they hold nothing that needs it.
    const auto inert = [](QString text) {
        return text.replace('<', u'‹').replace('>', u'›').replace('&', u'＆').replace('"', u'”');
    };
    generator.setTitle(inert(displayName(page.title.toStdString())));
    generator.setDescription(
        inert(displayName((creatorName() + "; " + page.description).toStdString())));
    paintOn(generator, page, 1, paint);
}

void writePng(QIODevice& out, const Page& page, const PagePainter& paint) {
    QImageWriter writer(&out, "png");
    writer.setText("Title", page.title);
    writer.setText("Description", page.description);
    writer.setText("Software", creatorName());
    if (!writer.write(renderImage(page, paint)))
        throw Error("cannot encode the figure: " + writer.errorString().toStdString());
}

double positiveNumber(std::string_view text) {
    return std::max(0.0, static_cast<double>(parseScaled(trimmed(text), 3).value_or(0)) / 1000);
}

/// Removes a unit from the end of `text` and returns how many of it make an inch; 0 for pixels.
std::optional<double> takeLengthUnit(std::string& text) {
    for (const auto& [name, perInch] :
         {std::pair{"mm", 25.4}, {"cm", 2.54}, {"in", 1.0}, {"px", 0.0}}) {
        if (text.ends_with(name)) {
            text.resize(text.size() - 2);
            return perInch;
        }
    }
    return {};
}

} // namespace

PageFormat pageFormatOf(const std::string& path) {
    const std::string name = asciiLower(path);
    if (name.ends_with(".pdf"))
        return PageFormat::Pdf;
    if (name.ends_with(".svg"))
        return PageFormat::Svg;
    if (name.ends_with(".png"))
        return PageFormat::Png;
    throw UsageError(path + ": a figure's name must end in .pdf, .svg or .png");
}

Page withSize(Page page, const std::optional<std::string>& size,
              const std::optional<std::string>& dpi) {
    if (dpi) {
        page.dpi = positiveNumber(*dpi);
        if (page.dpi < 10 || page.dpi > 9600)
            throw UsageError("--dpi takes a number from 10 to 9600, not \"" + *dpi + "\"");
    }
    if (size) {
        std::string width = asciiLower(*size);
        const double perInch = takeLengthUnit(width).value_or(0);
        const std::size_t cross = width.rfind('x');
        const double height =
            cross == std::string::npos ? 0 : positiveNumber(width.substr(cross + 1));
        width.resize(std::min(cross, width.size()));
        const bool sameUnit = takeLengthUnit(width).value_or(perInch) == perInch;
        if (!sameUnit || height == 0 || positiveNumber(width) == 0)
            throw UsageError("\"" + *size +
                             "\" is not a size: give one such as 1600x900, 175x90mm or 7x4in");
        if (perInch == 0 && !dpi)
            page.dpi = kLogicalDpi;
        page.size = QSizeF(positiveNumber(width), height) * kLogicalDpi /
                    (perInch > 0 ? perInch : page.dpi);
    }
    checkLimits(page);
    return page;
}

QImage renderImage(const Page& page, const PagePainter& paint) {
    checkLimits(page);
    // Under a cgroup's cap the allocation would succeed, and filling it would end the process.
    const QSize size = pixelSize(page).toSize();
    const std::uint64_t bytes = std::uint64_t{4} * size.width() * size.height();
    QImage image =
        hasRoomFor(bytes, defaultMemoryLimit()) ? QImage(size, QImage::Format_RGB32) : QImage();
    if (image.isNull())
        throw Error("a figure of that size needs " + formatBytes(bytes) +
                    ", and there is not that much memory; lower its size or resolution");
    image.fill(Qt::white);
    const auto setResolution = [&image](double dotsPerInch) {
        image.setDotsPerMeterX(qRound(dotsPerInch / 0.0254));
        image.setDotsPerMeterY(qRound(dotsPerInch / 0.0254));
    };
    setResolution(kLogicalDpi);
    paintOn(image, page, page.scale(), paint);
    setResolution(page.dpi);
    return image;
}

QByteArray renderPage(const Page& page, PageFormat format, const PagePainter& paint) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    (format == PageFormat::Pdf   ? writePdf
     : format == PageFormat::Svg ? writeSvg
                                 : writePng)(buffer, page, paint);
    return buffer.data();
}

void writePage(const std::string& path, const Page& page, const PagePainter& paint,
               std::span<const std::string> inputs) {
    const PageFormat format = pageFormatOf(path);
    OutputFile file(path, inputs);
    const QByteArray bytes = renderPage(page, format, paint);
    file.write({bytes.data(), static_cast<std::size_t>(bytes.size())});
    file.commit();
}

} // namespace stallview
