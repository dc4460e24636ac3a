#pragma once

#include "widgets/paint/legend.h"
#include "widgets/state/view_state.h"

#include <QWidget>

namespace stallview {

/// The key to the colours of the states that the trace has.
class LegendBar : public QWidget {
    Q_OBJECT
public:
    LegendBar(const ViewState& state, QWidget* parent);

    [[nodiscard]] QStringList texts() const { return m_legend ? m_legend->texts() : QStringList(); }
    void setIndent(int indent);
    /// Also lists the states of another trace of the same format, whose state must outlive this.
    void alsoCover(const ViewState& other);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void rebuild();
    /// Under the plot, or further left if that saves a line.
    [[nodiscard]] int left() const;
    [[nodiscard]] double roomFrom(int x) const { return width() - x - 8; }

    const ViewState& m_state;
    const ViewState* m_other = nullptr;
    std::optional<Legend> m_legend;
    int m_indent = 0;
};

} // namespace stallview
