#pragma once

#include "widgets/common/refresh_throttle.h"
#include "widgets/inspect/details.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QToolButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace stallview {

class ProseView;

/// Says what is selected and, for a stall, why. It also finds the slices that the lanes link the
/// selection to.
class DetailsPane : public QWidget {
    Q_OBJECT
public:
    DetailsPane(ViewState& state, QWidget* parent);
    ~DetailsPane() override;

    /// For the trace that the state has now; others may use it too.
    [[nodiscard]] const std::shared_ptr<TraceIndexes>& indexes() const noexcept {
        return m_indexes;
    }
    [[nodiscard]] const Details& details() const noexcept { return m_details; }
    void toggleCriticalPath();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void takeData();
    void schedule();
    void describe();
    void present(Details details, AnalysedPtr described);
    void showRelations();
    void addLines(QTreeWidgetItem* parent, const std::vector<Details::Line>& lines, int depth);
    void activate(QTreeWidgetItem* item);
    void copyLines();
    void showTitle();
    void showProse();

    ViewState& m_state;
    std::shared_ptr<TraceIndexes> m_indexes;
    Details m_details;
    std::vector<Selection> m_targets;
    AnalysedPtr m_described; // what m_details points into, which may be an earlier snapshot
    std::optional<std::string> m_describedHighlight;
    QTimer m_starter;
    BackgroundTask m_task;
    RefreshThrottle m_throttle{m_task, [this] { describe(); }};
    BackgroundTask m_indexing;
    QLabel* m_title;
    QToolButton* m_criticalPath;
    ProseView* m_sentence;
    QTreeWidget* m_tree;
};

} // namespace stallview
