#pragma once

#include <QPlainTextEdit>

namespace stallview {

/// Edits SQL, in colour. Tab moves the focus on.
class QueryEditor : public QPlainTextEdit {
    Q_OBJECT
public:
    explicit QueryEditor(QWidget* parent = nullptr);

    /// Unlike setPlainText(), this can be undone.
    void replaceText(const QString& sql);
    /// Underlines the word at a byte of the text in UTF-8, until the next edit.
    void markError(std::size_t offset);

signals:
    /// Ctrl+Enter.
    void runRequested();

protected:
    void keyPressEvent(QKeyEvent* event) override;
};

} // namespace stallview
