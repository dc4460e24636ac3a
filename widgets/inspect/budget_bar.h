#pragma once

#include "core/diagnosis/diagnosis.h"
#include "widgets/paint/legend.h"

#include <QWidget>

namespace stallview {

/// A budget as one bar over its legend. Each kind of time has a colour, and lost time is hatched.
class BudgetBar : public QWidget {
    Q_OBJECT
public:
    explicit BudgetBar(QWidget* parent);

    void setBudget(Budget budget);
    /// Where a part of the budget is drawn.
    [[nodiscard]] QRect rectOf(std::size_t part) const;
    [[nodiscard]] QStringList legendTexts() const { return legend().texts(); }

signals:
    void partChosen(std::size_t part);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    /// The parts of one kind that are all lost, or all useful.
    struct Kind {
        std::vector<std::size_t> parts; ///< largest first

        Hue hue = Hue::Green;
    };
    struct Extent {
        double from = 0;
        double to = 0;
    };

    [[nodiscard]] int barHeight() const { return fontMetrics().height() + 8; }
    [[nodiscard]] Legend legend() const;
    [[nodiscard]] std::optional<std::size_t> partAt(QPoint position) const;
    void fitHeight();

    Budget m_budget;
    std::vector<Kind> m_kinds;     // from the left: useful before lost, then largest first
    std::vector<Extent> m_extents; // of each part, as shares of the width
};

} // namespace stallview
