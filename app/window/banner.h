#pragma once

#include <QWidget>
#include <functional>

class QHBoxLayout;
class QLabel;

namespace stallview {

/// A message across the top that stays until it is dismissed, and never blocks the window.
class Banner : public QWidget {
    Q_OBJECT
public:
    enum class Tone : std::uint8_t { Notice, Warning, Error };
    struct Choice {
        QString text;
        std::function<void()> action;
    };

    explicit Banner(QWidget* parent);

    /// `text` is plain. Each choice is a button.
    void announce(Tone tone, const QString& text, const std::vector<Choice>& choices = {});
    /// Empty once dismissed.
    [[nodiscard]] QString text() const;
    [[nodiscard]] Tone tone() const noexcept { return m_tone; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone = Tone::Notice;
    QLabel* m_text;
    QHBoxLayout* m_choices;
};

} // namespace stallview
