#include "widgets/inspect/budget_bar.h"

#include "core/base/stable_sort.h"
#include "core/import/producers/short_name.h"
#include "core/panels/verdict_panel.h"
#include "widgets/common/qt_text.h"
#include "widgets/paint/vector_canvas.h"
#include "widgets/state/findings.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <QtMath>

namespace stallview {
namespace {

constexpr double kLeastShareInLegend = 0.005;
constexpr int kLegendGap = 4;

} // namespace

BudgetBar::BudgetBar(QWidget* parent) : QWidget(parent) {
    setCursor(Qt::PointingHandCursor);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, qOverload<>(&QWidget::update));
}

void BudgetBar::setBudget(Budget budget) {
    m_budget = std::move(budget);
    const std::vector<BudgetPart>& parts = m_budget.parts;
    const auto total = static_cast<double>(std::max<Nanos>(1, m_budget.total()));
    m_kinds.clear();
    m_extents.assign(parts.size(), {});
    double reached = 0;
    // Reports draw the same bar, so the order and colours are theirs.
    for (const ShareBar::Part& drawn : budgetBar(m_budget).parts) {
        Kind& kind = m_kinds.emplace_back(Kind{{}, drawn.hue});
        for (std::size_t part = 0; part < parts.size(); ++part) {
            if (parts[part].kind == drawn.name && parts[part].lost == drawn.hatched)
                kind.parts.push_back(part);
        }
        stableSort(kind.parts, std::greater(), [&](std::size_t part) { return parts[part].total; });
        for (const std::size_t part : kind.parts) {
            m_extents[part] = {reached, reached + static_cast<double>(parts[part].total) / total};
            reached = m_extents[part].to;
        }
    }
    setAccessibleName(tr("Budget: ") + legendTexts().join(", "));
    fitHeight();
    update();
}

Legend BudgetBar::legend() const {
    const Theme& theme = CurrentTheme::get();
    Legend keys(theme, {});
    for (const Kind& kind : m_kinds) {
        const BudgetPart& first = m_budget.parts[kind.parts.front()];
        const double share = m_extents[kind.parts.back()].to - m_extents[kind.parts.front()].from;
        if (share >= kLeastShareInLegend)
            keys.add({QString("%1 %2%").arg(displayName(titleOfPart({first.kind})),
                                            QString::number(qRound(100 * share))),
                      theme.colour(kind.hue),
                      first.lost ? Legend::Key::Hatched : Legend::Key::Solid, kind.hue});
    }
    return keys;
}

void BudgetBar::fitHeight() {
    setFixedHeight(m_kinds.empty() ? 0
                                   : barHeight() + kLegendGap +
                                         qCeil(legend().height(QFontMetricsF(font()), width())));
}

void BudgetBar::resizeEvent(QResizeEvent* /*event*/) {
    fitHeight();
}

QRect BudgetBar::rectOf(std::size_t part) const {
    const int left = qRound(m_extents[part].from * width());
    return {left, 0, qRound(m_extents[part].to * width()) - left, barHeight()};
}

std::optional<std::size_t> BudgetBar::partAt(QPoint position) const {
    for (std::size_t part = 0; part < m_extents.size(); ++part) {
        if (rectOf(part).contains(position))
            return part;
    }
    return {};
}

void BudgetBar::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = CurrentTheme::get();
    QPainter painter(this);
    for (const Kind& kind : m_kinds) {
        const StallColours colours = StallColours::make(theme, 0, kind.hue);
        for (const std::size_t number : kind.parts) {
            const BudgetPart& part = m_budget.parts[number];
            QRect box = rectOf(number);
            box.setWidth(box.width() > 2 ? box.width() - 1 : box.width());
            const QColor fill = part.lost ? colours.tint : colours.solid;
            painter.fillRect(box, fill);
            if (part.lost) {
                VectorCanvas(painter, {}, width(), 1, font()).hatch(box, colours.lines);
                painter.fillRect(box.x(), 0, box.width(), 3, QColor(colours.solid));
            }
            const QString name =
                displayName(part.name.empty() ? titleOfPart(part) : shortName(part.name));
            const QString shown = fontMetrics().elidedText(name, Qt::ElideRight, box.width() - 12);
            if (shown != name && shown.size() < 7)
                continue;
            const QRect plate(box.x() + 3, part.lost ? 5 : 4,
                              fontMetrics().horizontalAdvance(shown) + 6, fontMetrics().height());
            painter.fillRect(plate, fill);
            painter.setPen(part.lost ? theme.text : Theme::textOn(fill));
            painter.drawText(plate, Qt::AlignCenter, shown);
        }
    }
    legend().paint(painter, QPointF(0, barHeight() + kLegendGap), width());
}

bool BudgetBar::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString tip;
    if (const std::optional<std::size_t> number = partAt(help->pos())) {
        const BudgetPart& part = m_budget.parts[*number];
        tip = plainToolTip(displayName(titleOfPart(part)) + '\n' +
                           displayName(describeShare(m_budget, part.total)));
    }
    QToolTip::showText(help->globalPos(), tip, this);
    return true;
}

void BudgetBar::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<std::size_t> part = partAt(event->pos());
        part && event->button() == Qt::LeftButton)
        emit partChosen(*part);
}

} // namespace stallview
