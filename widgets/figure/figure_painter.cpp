#include "widgets/figure/figure_painter.h"

#include "widgets/common/qt_text.h"
#include "widgets/figure/focus_painter.h"
#include "widgets/paint/series_painter.h"
#include "widgets/paint/track_painter.h"
#include "widgets/paint/vector_canvas.h"

#include <QPainter>

namespace stallview {
namespace {

constexpr double kTick = FigureFrame::kTickLength;

class FigurePainter {
public:
    FigurePainter(QPainter& painter, const FigureFrame& frame)
        : m_painter(painter), m_frame(frame), m_trace(*frame.data->trace), m_metrics(frame.font),
          m_scene(frame.scene()), m_rule(std::max(0.6, 1 / frame.scale)) {
        painter.setFont(frame.font);
    }

    void paintHeading() {
        if (!m_frame.options.title.isEmpty()) {
            const QFontMetricsF metrics(m_frame.titleFont);
            const QString text =
                metrics.elidedText(displayName(m_frame.options.title.toStdString()), Qt::ElideRight,
                                   m_frame.title.width());
            m_painter.setFont(m_frame.titleFont);
            m_painter.setPen(Qt::black);
            m_painter.drawText(
                QPointF(m_frame.title.center().x() - metrics.horizontalAdvance(text) / 2,
                        m_frame.title.top() + metrics.ascent()),
                text);
            m_painter.setFont(m_frame.font);
        }
        if (m_frame.legend)
            m_frame.legend->paint(m_painter, m_frame.legendArea.topLeft(),
                                  m_frame.legendArea.width());
    }

    void paintLanes(const Job& job) {
        const QRectF& area = m_frame.lanes;
        const TrackLayout& layout = m_frame.layout;
        paintTimeGrid(area);
        {
            VectorCanvas canvas(m_painter, area.topLeft(), m_scene.grid.width(), m_frame.scale,
                                m_frame.sliceFont);
            TrackPainter painter(canvas, m_scene, layout.metrics());
            for (const Track& track : layout.tracks()) {
                job.checkpoint();
                painter.paint(track, track.top, {0, layout.height()});
            }
        }
        const double em = m_metrics.height();
        double freeFrom = area.top() - em / 2;
        for (const Track& track : layout.tracks()) {
            const double top = area.top() + track.top / m_frame.scale;
            const double height = track.height / m_frame.scale;
            if (track.kind == Track::Kind::Group) {
                write(displayName(m_trace.groups[track.id].name),
                      {area.left() + kTick, top + height / 2}, 0, area.width() - 2 * kTick);
                continue;
            }
            const LaneParts parts = partsOf(*m_frame.data, track, layout.metrics());
            const LaneParts::Part named = parts.band.height > 0 ? parts.band : parts.body();
            const double middle = top + (named.top + named.height / 2.0) / m_frame.scale;
            // Of lanes thinner than a line of text, as many as fit get a label.
            if (middle - em / 2 < freeFrom)
                continue;
            freeFrom = middle + em * 0.45;
            write(displayName(m_trace.lanes[track.id].name), {area.left() - 2 * kTick, middle}, 1,
                  area.left() - 2 * kTick - FigureFrame::kMargin + 1);
            line(area.left() - kTick, middle, area.left(), middle);
        }
        paintFrame(area);
    }

    void paintStackPlot() {
        const QRectF& area = m_frame.stack;
        const StackScale& axis = m_frame.stackAxis;
        paintTimeGrid(area);
        {
            VectorCanvas canvas(m_painter, area.topLeft(), m_scene.grid.width(), m_frame.scale,
                                m_frame.font);
            paintStack(canvas, m_scene, *m_frame.sample, axis,
                       {0, qRound(area.height() * m_frame.scale)});
        }
        double widest = 0;
        for (int i = 0; i * axis.step <= axis.lastTick * 1.001; ++i) {
            const double y = area.bottom() - i * axis.step / axis.top * area.height();
            line(area.left() - kTick, y, area.left(), y);
            widest = std::max(
                widest, write(QString::number(i * axis.step), {area.left() - 2 * kTick, y}, 1));
        }
        const double em = m_metrics.height();
        writeUpward(
            displayName(m_trace.stackTitle),
            std::max(FigureFrame::kMargin + em / 2, area.left() - 2 * kTick - widest - 0.8 * em));
        if (axis.seriesTop > 0) {
            widest = 0;
            for (const double share : {0.0, 1.0}) {
                const double y =
                    area.top() + (1 - share) * StackScale::kSeriesShare * area.height();
                line(area.right(), y, area.right() + kTick, y);
                widest =
                    std::max(widest, write(displayName(seriesValueText(share * axis.seriesTop, "")),
                                           {area.right() + 2 * kTick, y}, 0));
            }
            writeUpward(displayName(axis.seriesUnit), area.right() + 2 * kTick + widest + 0.8 * em);
        }
        paintFrame(area);
    }

    void paintTimeAxis() {
        const QRectF plot = m_frame.plot();
        const double em = m_metrics.height();
        double freeFrom = 0;
        for (const TimeTicks::Tick& tick : m_frame.ticks.ticks) {
            const double x = xOf(tick.time);
            const double half = m_metrics.horizontalAdvance(toQt(tick.label)) / 2;
            line(x, plot.bottom(), x, plot.bottom() + kTick);
            if (x - half >= freeFrom && x + half <= m_frame.pageSize.width() - 1) {
                write(toQt(tick.label), {x, plot.bottom() + kTick + 0.6 * em}, 0.5);
                freeFrom = x + half + em / 2;
            }
        }
        write(toQt(m_frame.ticks.title()), {plot.center().x(), plot.bottom() + kTick + 1.8 * em},
              0.5, plot.width());
    }

    void paintMarkers() {
        const double top = m_frame.options.showLanes ? m_frame.lanes.top() : m_frame.stack.top();
        std::vector<Marker> markers = m_frame.options.markers;
        std::erase_if(markers, [this](const Marker& marker) {
            return !marker.range.touches(m_scene.grid.range());
        });
        std::sort(markers.begin(), markers.end(),
                  [](const Marker& a, const Marker& b) { return a.range.begin < b.range.begin; });
        for (std::size_t i = 0; i < markers.size(); ++i) {
            const TimeRange range = markers[i].range;
            m_painter.setPen(QPen(Qt::black, m_rule, Qt::DashLine, Qt::FlatCap));
            for (const Nanos edge : {range.begin, range.end})
                m_painter.drawLine(
                    QLineF(xOf(edge), top - kTick, xOf(edge), m_frame.plot().bottom()));
            line(xOf(range.begin), top - kTick, xOf(range.end), top - kTick);
            const double until = i + 1 < markers.size() ? xOf(markers[i + 1].range.begin) - kTick
                                                        : m_frame.pageSize.width() - 1;
            write(displayName(markers[i].note),
                  {xOf(range.begin), top - kTick - m_metrics.height() / 2}, 0,
                  until - xOf(range.begin));
        }
    }

private:
    [[nodiscard]] double xOf(Nanos time) const {
        return m_frame.plot().left() + m_scene.grid.clampedX(time) / m_frame.scale;
    }

    void line(double x1, double y1, double x2, double y2, const QColor& colour = Qt::black) {
        m_painter.fillRect(
            QRectF(x1 - m_rule / 2, y1 - m_rule / 2, x2 - x1 + m_rule, y2 - y1 + m_rule), colour);
    }

    void paintTimeGrid(const QRectF& area) {
        for (const TimeTicks::Tick& tick : m_frame.ticks.ticks)
            line(xOf(tick.time), area.top(), xOf(tick.time), area.bottom(), m_frame.theme.grid);
    }

    void paintFrame(const QRectF& area) {
        const QRectF outer = area.adjusted(-m_rule / 2, -m_rule / 2, m_rule / 2, m_rule / 2);
        for (const double y : {outer.top(), outer.bottom()})
            line(outer.left(), y, outer.right(), y);
        for (const double x : {outer.left(), outer.right()})
            line(x, outer.top(), x, outer.bottom());
    }

    /// `anchor` is `align` of the way along the text, at half its height. Returns its width.
    double write(const QString& text, QPointF anchor, double align, double room = 1e6) {
        const QString shown = m_metrics.elidedText(text, Qt::ElideMiddle, room);
        const double width = m_metrics.horizontalAdvance(shown);
        m_painter.setPen(Qt::black);
        m_painter.drawText(
            anchor + QPointF(-align * width, m_metrics.ascent() - m_metrics.height() / 2), shown);
        return width;
    }

    /// A title beside the stack plot, on two lines if it has to be and there is room.
    void writeUpward(const QString& text, double x) {
        const double em = m_metrics.height();
        const double room = m_frame.stack.height() + 1.6 * em;
        const qsizetype space = text.indexOf(' ', text.size() / 3);
        const bool split =
            m_metrics.horizontalAdvance(text) > room && space > 0 && x - 1.5 * em >= 0;
        m_painter.save();
        m_painter.translate(x, m_frame.stack.center().y());
        m_painter.rotate(-90);
        if (split)
            write(text.left(space), {0, -em}, 0.5, room);
        write(split ? text.mid(space + 1) : text, {}, 0.5, room);
        m_painter.restore();
    }

    QPainter& m_painter;
    const FigureFrame& m_frame;
    const Trace& m_trace;
    QFontMetricsF m_metrics;
    Scene m_scene;
    double m_rule; // the width of lines
};

} // namespace

void paintFigure(QPainter& painter, const FigureFrame& frame, const Job& job) {
    painter.save();
    FigurePainter figure(painter, frame);
    figure.paintHeading();
    if (frame.options.showLanes)
        figure.paintLanes(job);
    if (frame.options.showStack)
        figure.paintStackPlot();
    figure.paintTimeAxis();
    figure.paintMarkers();
    if (!frame.caption.isEmpty()) {
        painter.setPen(Qt::black);
        painter.drawText(frame.caption, FigureFrame::kCaptionFlags | Qt::TextDontClip,
                         frame.options.caption);
    }
    if (frame.options.focus && frame.options.showLanes)
        paintFocus(painter, frame, *frame.options.focus);
    painter.restore();
}

} // namespace stallview
