#include "widgets/timeline/axis_bar.h"

#include "core/base/units.h"
#include "widgets/common/qt_text.h"
#include "widgets/state/navigation.h"

#include <QInputDialog>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>

namespace stallview {

AxisBar::AxisBar(ViewState& state, QWidget* parent)
    : TimeWidget(state, parent), m_filter(new QLineEdit(this)) {
    setFixedHeight(fontMetrics().height() * 2 + 9);
    setAccessibleName(tr("Time axis"));
    m_filter->setObjectName("laneFilter");
    m_filter->setPlaceholderText(tr("Filter lanes"));
    m_filter->setClearButtonEnabled(true);
    connect(m_filter, &QLineEdit::textChanged, this, [&state](const QString& text) {
        state.rearrange([&](Arrangement& arrangement) { arrangement.filter = text.toStdString(); });
    });
    connect(m_filter, &QLineEdit::returnPressed, this, [this] { setFocus(); });
    connect(&state, &ViewState::arrangementChanged, this, [this, &state] {
        if (m_filter->text() != toQt(state.arrangement().filter))
            m_filter->setText(toQt(state.arrangement().filter));
    });
}

void AxisBar::setTitle(const QString& title) {
    m_title = title;
    setAccessibleDescription(title);
    invalidate();
}

void AxisBar::renderPlot(QImage& image) {
    image.fill(CurrentTheme::get().background);
    // The picture is made again whenever the widget's size or its label width changes.
    const int boxHeight = m_filter->sizeHint().height();
    m_filter->setGeometry(8, (height() - boxHeight) / 2, labelWidth() - 16, boxHeight);
}

void AxisBar::paintTicks(QPainter& painter, const TimeTicks& axis) const {
    const Theme& theme = CurrentTheme::get();
    const QRect plot = plotRect();
    const QFontMetrics metrics = fontMetrics();
    painter.setPen(theme.text);
    for (const TimeTicks::Tick& tick : axis.ticks) {
        const int x = static_cast<int>(xOf(tick.time));
        painter.fillRect(x, height() - 6, 1, 5, theme.mutedText);
        const QString label = toQt(tick.label);
        const int length = metrics.horizontalAdvance(label);
        painter.drawText(std::max(plot.left(), std::min(x - length / 2, width() - length - 2)),
                         height() - 7 - metrics.descent(), label);
    }
}

void AxisBar::paintPill(QPainter& painter, QRectF rect, const QColor& fill,
                        const QString& text) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawRoundedRect(rect, 3, 3);
    painter.setPen(Theme::textOn(fill));
    painter.drawText(rect, Qt::AlignCenter,
                     fontMetrics().elidedText(text, Qt::ElideRight, qRound(rect.width()) - 6));
    painter.restore();
}

void AxisBar::paintFlags(QPainter& painter) const {
    for (const Marker& marker : state().markers()) {
        if (marker.range.touches(shownRange()))
            paintPill(painter, flagOf(marker), CurrentTheme::get().colour(Hue::Violet),
                      displayName(marker.note));
    }
}

void AxisBar::paintMeasure(QPainter& painter, TimeRange range) const {
    const QColor colour = CurrentTheme::get().accent;
    const QRect plot = plotRect();
    const double left = std::max<double>(plot.left(), std::round(xOf(range.begin)));
    const double right = std::min<double>(plot.right() + 1, std::round(xOf(range.end)));
    const double line = fontMetrics().height();
    painter.fillRect(QRectF(left, 2 + std::floor(line / 2), right - left, 1), colour);
    for (const Nanos edge : {range.begin, range.end}) {
        if (shownRange().touches({edge, edge}))
            painter.fillRect(
                QRectF(std::round(xOf(edge)) - (edge == range.end ? 1 : 0), 4, 1, line - 3),
                colour);
    }
    paintFlags(painter);
    const QString text = toQt(formatDuration(range.length()));
    const double length = fontMetrics().horizontalAdvance(text) + 12;
    double x = right - left >= length + 8 ? (left + right - length) / 2 : right + 4;
    if (x + length > width())
        x = left - length - 4;
    paintPill(painter, QRectF(std::round(x), 2, length, line + 1), colour, text);
}

QRectF AxisBar::flagOf(const Marker& marker) const {
    const double length =
        std::clamp(fontMetrics().horizontalAdvance(displayName(marker.note)) + 12, 14, 220);
    return {std::min(std::max<double>(labelWidth(), std::round(xOf(marker.range.begin))),
                     width() - length),
            2, length, fontMetrics().height() + 1.0};
}

std::optional<std::size_t> AxisBar::markerAt(QPointF position) const {
    const std::vector<Marker>& markers = state().markers();
    for (std::size_t index = markers.size(); index-- > 0;) {
        if (markers[index].range.touches(shownRange()) && flagOf(markers[index]).contains(position))
            return index;
    }
    return {};
}

void AxisBar::paintOver(QPainter& painter) {
    const Theme& theme = CurrentTheme::get();
    const QRect plot = plotRect();
    const TimeTicks axis = ticks();
    paintTicks(painter, axis);
    painter.fillRect(0, height() - 1, width(), 1, theme.border);
    painter.setPen(theme.mutedText);
    painter.drawText(plot.adjusted(0, 2, 0, 0), Qt::AlignRight | Qt::AlignTop, toQt(axis.title()));
    if (!m_title.isEmpty()) {
        QFont heavy = font();
        heavy.setWeight(QFont::DemiBold);
        const int room = plot.width() - fontMetrics().horizontalAdvance(toQt(axis.title())) - 12;
        painter.setFont(heavy);
        painter.setPen(theme.text);
        painter.drawText(plot.adjusted(0, 2, 0, 0), Qt::AlignLeft | Qt::AlignTop,
                         painter.fontMetrics().elidedText(m_title, Qt::ElideMiddle, room));
        painter.setFont(font());
    }
    paintTimeOverlays(painter, QRect(plot.left(), height() - 7, plot.width(), 7));
    const std::optional<TimeRange> selected = rangeOf(state().trace(), state().selection());
    if (selected && selected->length() > 0 && selected->touches(shownRange()))
        paintMeasure(painter, *selected);
    else
        paintFlags(painter);
}

void AxisBar::clicked(QPointF position) {
    if (const std::optional<std::size_t> index = markerAt(position)) {
        state().select(selectionOf(state().markers()[*index].range));
    } else if (position.x() >= labelWidth()) {
        clearSelection(state());
    }
}

void AxisBar::doubleClicked(QPointF position) {
    if (const std::optional<std::size_t> index = markerAt(position))
        askForNote(*index, state().markers()[*index]);
    else
        zoomToSelection(state());
}

QString AxisBar::toolTipAt(QPointF position) {
    const std::optional<std::size_t> index = markerAt(position);
    return index ? plainToolTip(toQt(state().markers()[*index].note)) : QString();
}

void AxisBar::askForNote(std::size_t index, const Marker& marker) {
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Marker"));
    dialog->setLabelText(tr("Note:"));
    dialog->setTextValue(toQt(marker.note));
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this, index, range = marker.range](const QString& note) {
                std::vector<Marker> markers = state().markers();
                markers.resize(std::max(markers.size(), index + 1));
                markers[index] = {range, note.toStdString()};
                state().setMarkers(std::move(markers));
            });
    dialog->open();
}

void AxisBar::addMarker() {
    const Nanos point =
        state().hoverTime().value_or(shownRange().begin + shownRange().length() / 2);
    askForNote(state().markers().size(),
               {rangeOf(state().trace(), state().selection()).value_or(TimeRange{point, point})});
}

void AxisBar::showMenu(QPointF position) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const std::optional<std::size_t> index = markerAt(position)) {
        const Marker marker = state().markers()[*index];
        menu->addAction(tr("Zoom to marker"), this,
                        [this, marker] { zoomTo(state(), marker.range); });
        menu->addAction(tr("Edit note…"), this,
                        [this, index, marker] { askForNote(*index, marker); });
        menu->addAction(tr("Remove marker"), this, [this, marker] {
            std::vector<Marker> markers = state().markers();
            std::erase(markers, marker);
            state().setMarkers(std::move(markers));
        });
    } else {
        const Nanos time = timeAt(position.x());
        menu->addAction(tr("Add marker here…"), this, [this, time] {
            askForNote(state().markers().size(), {{time, time}});
        });
    }
    menu->popup(mapToGlobal(position.toPoint()));
}

} // namespace stallview
