#include "widgets/stalls/threshold_control.h"

#include "core/base/error.h"
#include "core/base/units.h"
#include "widgets/common/qt_text.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>

namespace stallview {
namespace {

const std::vector<Nanos>& sliderStops() {
    static const std::vector<Nanos> stops = [] {
        std::vector<Nanos> all{0};
        for (Nanos tenth = 10; tenth < 100 * kSecond; tenth *= 10) {
            for (const Nanos factor : {10, 15, 20, 30, 50, 70})
                all.push_back(tenth * factor);
        }
        return all;
    }();
    return stops;
}

} // namespace

ThresholdControl::ThresholdControl(ViewState& state, QWidget* parent)
    : QWidget(parent), m_state(state), m_label(new QLabel(this)), m_text(new QLineEdit(this)),
      m_slider(new QSlider(Qt::Horizontal, this)) {
    m_text->setObjectName("threshold");
    m_text->setAccessibleName(tr("Stall threshold"));
    m_text->setFixedWidth(fontMetrics().horizontalAdvance("1000.5 ms") + 12);
    m_label->setBuddy(m_text);
    m_slider->setObjectName("thresholdSlider");
    m_slider->setAccessibleName(tr("Stall threshold"));
    m_slider->setRange(0, static_cast<int>(sliderStops().size()) - 1);
    m_slider->setPageStep(6);
    m_slider->setMinimumWidth(60);
    m_slider->setMaximumWidth(150);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_label);
    layout->addWidget(m_text);
    layout->addWidget(m_slider);

    connect(m_text, &QLineEdit::textEdited, this, &ThresholdControl::applyText);
    connect(m_text, &QLineEdit::editingFinished, this, [this] {
        if (m_text->text().trimmed().isEmpty())
            m_state.setThreshold({});
        m_text->setModified(false);
        showThreshold();
    });
    connect(m_slider, &QSlider::valueChanged, this,
            [this](int stop) { m_state.setThreshold(sliderStops()[stop]); });
    connect(&state, &ViewState::thresholdChanged, this, &ThresholdControl::showThreshold);
    connect(&state, &ViewState::dataChanged, this, &ThresholdControl::showThreshold);
    showThreshold();
}

void ThresholdControl::applyText(const QString& text) {
    QPalette colours;
    try {
        m_state.setThreshold(std::max<Nanos>(0, parseDuration(text.toStdString())));
    } catch (const UsageError&) {
        // Half-typed, most likely: the last good value stays in force.
        colours.setColor(QPalette::Text, CurrentTheme::get().colour(Hue::Vermilion));
    }
    m_text->setPalette(colours);
}

void ThresholdControl::showThreshold() {
    const Nanos threshold = m_state.threshold();
    if (!m_text->isModified()) {
        m_text->setText(toQt(formatExactDuration(threshold)));
        m_text->setPalette({});
    }
    const QSignalBlocker quiet(m_slider);
    m_slider->setValue(
        static_cast<int>(std::lower_bound(sliderStops().begin(), sliderStops().end(), threshold) -
                         sliderStops().begin()));
    if (!m_state.data())
        return;
    const StallRule& rule = m_state.trace().rule;
    m_label->setText(rule.inclusive ? tr("At least") : tr("Over"));
    setToolTip(plainToolTip(toQt(describeRule(rule, threshold)) +
                            tr("\nType a number and a unit. Empty restores %1.")
                                .arg(toQt(formatExactDuration(rule.threshold)))));
}

} // namespace stallview
