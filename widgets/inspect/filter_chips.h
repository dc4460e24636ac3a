#pragma once

#include "widgets/state/view_state.h"

#include <QPointer>
#include <QWidget>

class QToolButton;

namespace stallview {

/// A button for each thing that now hides or dims part of the trace. Clicking it undoes that.
class FilterChips : public QWidget {
    Q_OBJECT
public:
    explicit FilterChips(QWidget* parent);

    /// May be null.
    void setState(ViewState* state);

private:
    QToolButton* makeChip(const std::function<void(ViewState&)>& remove);
    void refresh();

    QPointer<ViewState> m_state;
    QToolButton* m_highlight;
    QToolButton* m_hidden;
    QToolButton* m_scope;
};

} // namespace stallview
