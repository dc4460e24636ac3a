#include "widgets/print/section_figure.h"

#include "widgets/charts/chart.h"
#include "widgets/common/qt_text.h"

#include <QPicture>
#include <algorithm>
#include <cmath>

namespace stallview {
namespace {

constexpr double kFigureMargin = 6;
/// The room under a picture that its line of text takes.
constexpr double kPictureDescent = 8;

/// With a `room` of 0, a chart gets the height that suits it.
PrintedDocument figureDocument(const Section& section, const Page& page, double room) {
    // A low page cannot afford the text that its width suggests.
    const int fontSize = printFontSize(std::min(page.size.width(), page.size.height() * 2.5));
    const double width = page.size.width() - 2 * kFigureMargin;
    PrintedDocument document(width, fontSize);
    document.addHeading(section.title, 3);
    const double left = std::max(1.0, room - document.height() - kPictureDescent);
    const auto heights = room > 0 ? std::pair(left, left) : std::pair(1.0, 4 * width);
    if (Picture chart = chartPicture(section, width, heights, fontSize, page.dpi); chart.paint)
        document.addPicture(std::move(chart));
    else
        document.addText(section);
    return document;
}

} // namespace

Picture chartPicture(const Section& section, double width, std::pair<double, double> heights,
                     int fontSize, double dpi) {
    const auto chart =
        Chart::make(section, {Theme::make(false), figureFont(fontSize), dpi / 96, true});
    if (!chart)
        return {};
    const int across = qFloor(width);
    const QSize size(across, qFloor(std::clamp<double>(chart->heightFor(across), heights.first,
                                                       heights.second)));
    QPicture recording;
    QCPPainter recorder(&recording);
    recorder.setRenderHint(QPainter::LosslessImageRendering);
    recorder.setModes(QCPPainter::pmVectorized | QCPPainter::pmNonCosmetic);
    chart->toPainter(&recorder, size.width(), size.height());
    recorder.end();
    return {size, [bytes = QByteArray(recording.data(), recording.size())](QPainter& painter) {
                QPicture copy; // Playing moves a position that the copies of a picture share.
                copy.setData(bytes.data(), static_cast<uint>(bytes.size()));
                // This undoes the scaling from the screen's resolution that play() applies.
                painter.scale(1.0 * copy.logicalDpiX() / painter.device()->logicalDpiX(),
                              1.0 * copy.logicalDpiY() / painter.device()->logicalDpiY());
                copy.play(&painter);
            }};
}

Page sectionPage(const Section& section, double width) {
    Page page{.size = {width, width}, .title = displayName(section.title)};
    page.size.setHeight(
        std::ceil(figureDocument(section, page, 0).height() + kPictureDescent + 2 * kFigureMargin));
    return page;
}

PagePainter sectionFigure(const Section& section, const Page& page) {
    const double room = page.size.height() - 2 * kFigureMargin;
    return figureDocument(section, page, room).painter({kFigureMargin, kFigureMargin}, room);
}

} // namespace stallview
