#pragma once

#include "widgets/state/view_state.h"

#include <QPointer>
#include <QWidget>

class QLabel;
class QLineEdit;
class QToolButton;

namespace stallview {

/// Searches as the user types, and says which hit of how many is selected.
class SearchBar : public QWidget {
    Q_OBJECT
public:
    explicit SearchBar(QWidget* parent);

    /// Shows that state's own search. Null disables the bar.
    void setState(ViewState* state);
    void beginTyping();

signals:
    /// The user is done with the box, and the keyboard should go back to the timeline.
    void left();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    QToolButton* makeSwitch(const QString& name, const QString& text, const QString& help);
    void search();
    void showQuery();
    void showCount();
    void step(bool forward);

    QPointer<ViewState> m_state;
    QLineEdit* m_text;
    QToolButton* m_regex;
    QToolButton* m_arguments;
    QToolButton* m_only;
    QLabel* m_count;
    /// Enter was pressed before the hits were there.
    std::optional<bool> m_pendingStep;
};

} // namespace stallview
