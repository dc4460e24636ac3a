#pragma once

#include <QTextBrowser>

namespace stallview {

/// Text from a trace as HTML that shows it as it is.
[[nodiscard]] QString escapedText(std::string_view text);

/// A few paragraphs that take the height they need, and scroll when they cannot have it.
class ProseView : public QTextBrowser {
public:
    explicit ProseView(QWidget* parent);

    /// The height that `html` would need at the present width.
    [[nodiscard]] int heightOf(const QString& html) const;
    /// Keeps the scroll position if the text is the same.
    void setProse(const QString& html);

    [[nodiscard]] QSize sizeHint() const override { return {200, heightOf(m_html)}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return {}; }

protected:
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QString m_html;
};

} // namespace stallview
