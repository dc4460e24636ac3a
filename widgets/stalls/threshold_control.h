#pragma once

#include "widgets/state/view_state.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QSlider;

namespace stallview {

/// The stall threshold, as text and as a logarithmic slider. Each change applies at once.
class ThresholdControl : public QWidget {
    Q_OBJECT
public:
    ThresholdControl(ViewState& state, QWidget* parent);

private:
    void applyText(const QString& text);
    void showThreshold();

    ViewState& m_state;
    QLabel* m_label;
    QLineEdit* m_text;
    QSlider* m_slider;
};

} // namespace stallview
