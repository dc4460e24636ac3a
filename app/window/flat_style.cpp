#include "app/window/flat_style.h"

#include "widgets/common/icons.h"
#include "widgets/common/theme.h"
#include "widgets/paint/canvas.h"

#include <QPainter>
#include <QStyleOption>
#include <QWidget>

namespace stallview {
namespace {

QColor towards(const QColor& from, const QColor& to, double share) {
    return mixed(from.rgb(), to.rgb(), share);
}

void roundedBox(QPainter& painter, const QRectF& rect, const QColor& fill, const QColor& edge,
                double radius = 4) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(edge);
    painter.setBrush(fill);
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.restore();
}

void bottomRule(QPainter& painter, const QRect& rect, const QColor& colour, int thickness = 1) {
    painter.fillRect(QRect(rect.left(), rect.bottom() + 1 - thickness, rect.width(), thickness),
                     colour);
}

void paintButton(QPainter& painter, const QStyleOption& option, bool chip) {
    const Theme& theme = CurrentTheme::get();
    const QStyle::State state = option.state;
    const bool on = state.testFlag(QStyle::State_On) || chip;
    const bool bare = state.testFlag(QStyle::State_AutoRaise);
    const bool hovered =
        state.testFlag(QStyle::State_MouseOver) && state.testFlag(QStyle::State_Enabled);
    const QColor ground = on           ? towards(theme.raised, theme.accent, 0.16)
                          : bare       ? theme.raised
                          : theme.dark ? towards(theme.raised, theme.text, 0.06)
                                       : theme.background;
    const QColor fill = towards(ground, theme.text,
                                state.testFlag(QStyle::State_Sunken) ? 0.14
                                : hovered                            ? 0.07
                                                                     : 0);
    const bool focused =
        state.testFlag(QStyle::State_HasFocus) && state.testFlag(QStyle::State_KeyboardFocusChange);
    roundedBox(painter, chip ? option.rect.adjusted(0, 1, 0, -1) : option.rect, fill,
               focused      ? theme.accent
               : on || bare ? fill
                            : theme.border,
               chip ? 9 : 4);
}

void paintCheckBox(QPainter& painter, const QStyleOption& option) {
    const Theme& theme = CurrentTheme::get();
    const bool on = option.state.testFlag(QStyle::State_On);
    const QColor edge = !option.state.testFlag(QStyle::State_Enabled) ? theme.border
                        : on                                          ? theme.accent
                                                                      : theme.mutedText;
    const QRectF box = option.rect;
    roundedBox(painter, box, on ? edge : theme.background, edge, 3);
    if (!on)
        return;
    const auto at = [&box](double x, double y) {
        return box.topLeft() + QPointF(x * box.width(), y * box.height());
    };
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme.background, 1.7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({at(0.25, 0.52), at(0.43, 0.7), at(0.75, 0.32)}));
    painter.restore();
}

} // namespace

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option,
                              QPainter* painter, const QWidget* widget) const {
    const Theme& theme = CurrentTheme::get();
    switch (element) {
    case PE_PanelButtonCommand:
    case PE_PanelButtonTool:
        paintButton(*painter, *option, widget != nullptr && widget->property("chip").toBool());
        return;
    case PE_FrameLineEdit:
        roundedBox(*painter, option->rect, Qt::transparent,
                   option->state.testFlag(State_HasFocus) ? theme.accent : theme.border, 3);
        return;
    case PE_FrameTabBarBase:
        bottomRule(*painter, option->rect, theme.border);
        return;
    case PE_IndicatorCheckBox:
        paintCheckBox(*painter, *option);
        return;
    case PE_PanelTipLabel:
        painter->fillRect(option->rect, towards(theme.border, theme.mutedText, 0.3));
        painter->fillRect(option->rect.adjusted(1, 1, -1, -1), option->palette.toolTipBase());
        return;
    case PE_FrameTabWidget:
    case PE_FrameStatusBarItem:
        return;
    case PE_PanelStatusBar:
        painter->fillRect(QRect(0, 0, option->rect.width(), 1), theme.border);
        return;
    case PE_IndicatorTabClose:
        if (option->state.testFlag(State_MouseOver))
            roundedBox(*painter, option->rect, theme.border, theme.border);
        themedIcon(Icon::Close)
            .paint(painter, QRect(option->rect.center() - QPoint(6, 6), QSize(14, 14)));
        return;
    default:
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    const Theme& theme = CurrentTheme::get();
    const QRect rect = option->rect;
    switch (element) {
    case CE_ToolBar:
        painter->fillRect(rect, theme.raised);
        bottomRule(*painter, rect, theme.border);
        return;
    case CE_MenuBarEmptyArea:
        painter->fillRect(rect, theme.raised);
        return;
    case CE_MenuBarItem:
        painter->fillRect(rect, theme.raised);
        if (option->state.testFlag(State_Selected))
            roundedBox(*painter, rect, theme.border, theme.border);
        if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option))
            drawItemText(painter, rect, Qt::AlignCenter | Qt::TextHideMnemonic, option->palette,
                         option->state.testFlag(State_Enabled), item->text, QPalette::WindowText);
        return;
    case CE_TabBarTabShape:
        if (option->state.testFlag(State_MouseOver))
            painter->fillRect(rect, towards(theme.raised, theme.text, 0.06));
        bottomRule(*painter, rect, theme.border);
        if (option->state.testFlag(State_Selected))
            bottomRule(*painter, rect, theme.accent, 2);
        return;
    case CE_HeaderSection:
    case CE_HeaderEmptyArea:
        painter->fillRect(rect, towards(theme.background, theme.raised, 0.6));
        bottomRule(*painter, rect, theme.border);
        painter->fillRect(QRect(rect.right(), rect.top() + 5, 1, rect.height() - 10), theme.grid);
        return;
    case CE_Splitter:
        painter->fillRect(rect, theme.border);
        return;
    default:
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
    const Theme& theme = CurrentTheme::get();
    if (control == CC_ScrollBar) {
        painter->fillRect(option->rect, theme.background);
        const QColor thumb = towards(theme.border, theme.mutedText,
                                     option->state.testFlag(State_MouseOver) ? 0.6 : 0.15);
        roundedBox(
            *painter,
            subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(3, 3, -3, -3),
            thumb, thumb, 3.5);
    } else if (const auto* slider = qstyleoption_cast<const QStyleOptionSlider*>(option);
               control == CC_Slider && slider->orientation == Qt::Horizontal) {
        const QPointF knob =
            QRectF(subControlRect(control, option, SC_SliderHandle, widget)).center();
        roundedBox(*painter, QRectF(4, knob.y() - 2, option->rect.width() - 8, 4), theme.border,
                   theme.border, 2);
        roundedBox(*painter, QRectF(knob - QPointF(6.5, 6.5), QSizeF(13, 13)), theme.accent,
                   option->state.testFlag(State_HasFocus) ? theme.text : theme.accent, 6.5);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

QRect FlatStyle::subElementRect(SubElement element, const QStyleOption* option,
                                const QWidget* widget) const {
    const QRect rect = QProxyStyle::subElementRect(element, option, widget);
    const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
    const bool framedField =
        element == SE_LineEditContents && frame != nullptr && frame->lineWidth > 0;
    return framedField ? rect.adjusted(3, 0, 0, 0) : rect;
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option,
                           const QWidget* widget) const {
    switch (metric) {
    case PM_SplitterWidth:
        return 1;
    case PM_ToolBarIconSize:
        return 18;
    case PM_HeaderMargin:
        return 5;
    case PM_ToolTipLabelFrameWidth:
        return 4;
    case PM_ToolBarItemSpacing:
        return 2;
    case PM_TabBarTabShiftVertical:
    case PM_TabBarTabOverlap:
        return 0;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* result) const {
    switch (hint) {
    case SH_ToolTip_WakeUpDelay:
        return 250;
    case SH_DialogButtonBox_ButtonsHaveIcons:
    case SH_EtchDisabledText:
        return 0;
    default:
        return QProxyStyle::styleHint(hint, option, widget, result);
    }
}

} // namespace stallview
