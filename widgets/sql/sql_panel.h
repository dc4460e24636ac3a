#pragma once

#include "widgets/common/background_task.h"
#include "widgets/sql/query_result.h"

#include <QWidget>

class QLabel;
class QMenu;
class QPushButton;

namespace stallview {

class QueryEditor;
class SchemaBrowser;
class TableView;

/// The trace's tables, an editor and the result, side by side. Queries run on a worker.
class SqlPanel : public QWidget {
    Q_OBJECT
public:
    explicit SqlPanel(QWidget* parent = nullptr);

    /// For the next query. The last result stays, unless `trace` is null or of other files.
    void setTrace(TracePtr trace, Nanos threshold);
    /// Puts `sql` in the editor and runs it.
    void runQuery(const QString& sql);

signals:
    void linkActivated(const stallview::Link& link);
    /// The spans are in the order of the result, and may overlap.
    void laneRequested(const QString& title, const std::vector<stallview::ResultSpan>& spans);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makeTablesPane();
    QWidget* makeEditorPane();
    QWidget* makeResultPane();
    void listExamples(QMenu* menu);
    void listHistory(QMenu* menu);
    void addQueryAction(QMenu* menu, QString title, const QString& sql);

    void run();
    void cancel();
    void showResult(const QueryResult& result);
    void showMessage(const QString& message);
    void requestLane();
    void saveResult();
    void updateControls();

    TracePtr m_trace;
    Nanos m_threshold = 0;
    BackgroundTask m_task;
    QString m_resultSql;
    QString m_summary;
    bool m_resultIsOld = false;

    SchemaBrowser* m_schema = nullptr;
    QueryEditor* m_editor = nullptr;
    TableView* m_result = nullptr;
    QLabel* m_status = nullptr;
    QPushButton* m_run = nullptr;
    QPushButton* m_cancel = nullptr;
    QPushButton* m_addLane = nullptr;
    QPushButton* m_save = nullptr;
};

} // namespace stallview
