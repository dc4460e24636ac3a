#include "widgets/sql/query_editor.h"

#include "core/sql/query.h"
#include "widgets/common/theme.h"

#include <QFontDatabase>
#include <QKeyEvent>
#include <QRegularExpression>
#include <QSyntaxHighlighter>

namespace stallview {
namespace {

/// The palette is made for fills; text needs more contrast.
QColor inkOf(Hue hue) {
    const Theme& theme = CurrentTheme::get();
    return theme.dark ? theme.colour(hue).lighter(135) : theme.colour(hue).darker(125);
}

class SqlHighlighter final : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override {
        enum Group { Comment = 1, String, Number, Word };
        static const QRegularExpression tokens(
            R"((--.*|/\*.*?(?:\*/|$))|('[^']*'?)|"[^"]*"?|(\d[\w.]*)|(\w+))");
        for (auto matches = tokens.globalMatch(text); matches.hasNext();) {
            const QRegularExpressionMatch match = matches.next();
            const auto paint = [&](const QColor& colour) {
                setFormat(static_cast<int>(match.capturedStart()),
                          static_cast<int>(match.capturedLength()), colour);
            };
            const int group = match.lastCapturedIndex();
            if (group == Comment)
                paint(CurrentTheme::get().mutedText);
            else if (group == String || group == Number)
                paint(inkOf(Hue::Green));
            else if (group == Word && isSqlKeyword(match.captured().toStdString()))
                paint(inkOf(CurrentTheme::get().dark ? Hue::SkyBlue : Hue::Blue));
        }
    }
};

} // namespace

QueryEditor::QueryEditor(QWidget* parent) : QPlainTextEdit(parent) {
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setTabChangesFocus(true);
    setPlaceholderText(tr("Type a SELECT, or pick one of the examples. Ctrl+Enter runs it."));
    setAccessibleName(tr("SQL query"));
    auto* highlighter = new SqlHighlighter(document());
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, highlighter,
            &QSyntaxHighlighter::rehighlight);
    connect(this, &QPlainTextEdit::textChanged, this, [this] { setExtraSelections({}); });
}

void QueryEditor::replaceText(const QString& sql) {
    selectAll();
    insertPlainText(sql);
}

void QueryEditor::markError(std::size_t offset) {
    const QByteArray before = toPlainText().toUtf8().left(static_cast<qsizetype>(offset));
    QTextCursor cursor = textCursor();
    cursor.setPosition(static_cast<int>(QString::fromUtf8(before).size()));
    setTextCursor(cursor);

    cursor.movePosition(cursor.atEnd() ? QTextCursor::PreviousWord : QTextCursor::EndOfWord,
                        QTextCursor::KeepAnchor);
    if (!cursor.hasSelection())
        cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
    QColor tint = CurrentTheme::get().colour(Hue::Vermilion);
    QTextEdit::ExtraSelection mark{cursor, {}};
    mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    mark.format.setUnderlineColor(tint);
    tint.setAlphaF(0.25F);
    mark.format.setBackground(tint);
    setExtraSelections({mark});
}

void QueryEditor::keyPressEvent(QKeyEvent* event) {
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isEnter && event->modifiers().testFlag(Qt::ControlModifier))
        emit runRequested();
    else
        QPlainTextEdit::keyPressEvent(event);
}

} // namespace stallview
