#include "tests/core/sql/sample_trace.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "widgets/sql/query_editor.h"
#include "widgets/sql/query_history.h"
#include "widgets/sql/schema_browser.h"
#include "widgets/sql/sql_panel.h"
#include "widgets/tables/table_view.h"

#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QSettings>
#include <QTest>

using namespace stallview;
using namespace stallview::test;

class SqlPanelTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase();
    void init();
    void cleanupTestCase();

    void keyboardRunsAQuery();
    void errorIsMarkedWhereItIs();
    void wideResultGivesWayToAnError();
    void runawayQueryCanBeCancelled();
    void rowsLeadToTheTimeline();
    void resultBecomesALane();
    void longResultIsCutAndSaysSo();
    void thresholdDecidesStalls();
    void schemaListsTablesAndQueriesThem();
    void menusRunExamplesAndHistory();
    void storedHistoryStillLoads();

private:
    template <class Widget>
    Widget* part(const QString& name = {}) const {
        return m_panel->findChild<Widget*>(name);
    }
    [[nodiscard]] QString status() const { return part<QLabel>("status")->text(); }
    [[nodiscard]] const Table& result() const { return *part<TableView>()->table(); }
    bool settle() {
        return QTest::qWaitFor([this] { return !part<QPushButton>("cancel")->isEnabled(); },
                               60'000);
    }
    bool ask(const QString& sql) {
        m_panel->runQuery(sql);
        return settle();
    }
    QList<QAction*> actionsOf(const QString& button) {
        QMenu* menu = part<QPushButton>(button)->menu();
        emit menu->aboutToShow();
        return menu->actions();
    }

    Scratch m_settings;
    TracePtr m_trace = singleTrace();
    std::unique_ptr<SqlPanel> m_panel;
};

void SqlPanelTest::initTestCase() {
    QCoreApplication::setOrganizationName("test");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope,
                       QString::fromStdString(m_settings.path()));
}

void SqlPanelTest::init() {
    clearQueryHistory();
    m_panel = std::make_unique<SqlPanel>();
    m_panel->resize(1200, 280);
    m_panel->setTrace(m_trace, 10);
    m_panel->show();
}

void SqlPanelTest::cleanupTestCase() {
    m_panel.reset();
    BackgroundTask::waitForAll();
}

void SqlPanelTest::keyboardRunsAQuery() {
    auto* editor = part<QueryEditor>();
    editor->clear();
    QTest::keyClicks(editor, "select name, dur from slice");
    QTest::keyClick(editor, Qt::Key_Return, Qt::ControlModifier);
    QVERIFY(settle());
    QVERIFY(status().startsWith("7 rows in"));
    QCOMPARE(result().columns[0].kind, ColumnKind::Text);
    QCOMPARE(result().columns[1].kind, ColumnKind::Duration);
    QVERIFY(!part<QPushButton>("addLane")->isEnabled());

    m_panel->setTrace(nullptr, 0);
    QVERIFY(result().rows.empty());
    QVERIFY(!part<QPushButton>("run")->isEnabled());
}

void SqlPanelTest::errorIsMarkedWhereItIs() {
    QVERIFY(ask("select 'éé', nme from slice"));
    QCOMPARE(status(), "The query failed");
    auto* editor = part<QueryEditor>();
    QCOMPARE(editor->extraSelections().size(), 1);
    QCOMPARE(editor->extraSelections().at(0).cursor.selectedText(), "nme");
    QVERIFY(queryHistory().isEmpty());
    QTest::keyClick(editor, Qt::Key_A);
    QVERIFY(editor->extraSelections().isEmpty());
}

void SqlPanelTest::wideResultGivesWayToAnError() {
    QVERIFY(ask("select * from slice, slice as other"));
    QTest::qWait(20); // for the scroll bars
    QVERIFY(ask("wrong"));
    QVERIFY(result().columns.empty());
}

void SqlPanelTest::runawayQueryCanBeCancelled() {
    m_panel->runQuery("with recursive n(i) as (select 1 union all select i + 1 from n) "
                      "select count(*) from n");
    QTest::qWait(30);
    QCOMPARE(status(), "Running…");
    QTest::keyClick(part<QueryEditor>(), Qt::Key_Escape);
    QVERIFY(!part<QPushButton>("cancel")->isEnabled());
    BackgroundTask::waitForAll();
    QVERIFY(ask("select 1"));
    QCOMPARE(result().rows.size(), 1U);
}

void SqlPanelTest::rowsLeadToTheTimeline() {
    std::optional<Link> link;
    connect(m_panel.get(), &SqlPanel::linkActivated, this, [&](const Link& sent) { link = sent; });
    const auto follow = [&](const QString& sql) {
        link.reset();
        ask(sql);
        part<TableView>()->selectRow(0);
        QTest::keyClick(part<TableView>(), Qt::Key_Return);
        return link.has_value();
    };
    QVERIFY(follow("select * from slice where id = 6"));
    QCOMPARE(link->slice, 6U);
    // This id is a wait's, though a slice has it too.
    QVERIFY(follow("select * from stall"));
    QCOMPARE(link->slice, 0U);
    QVERIFY((link->range == TimeRange{5, 20} && link->lane == 1U));
    QVERIFY(follow("select 3 ts, 4 dur, 99 lane_id"));
    QVERIFY(!link->lane);
    QVERIFY(!follow("select 9223372036854775807 ts, 1 dur"));
    QVERIFY(!follow("select 1 id"));
}

void SqlPanelTest::resultBecomesALane() {
    QString title;
    std::vector<ResultSpan> spans;
    connect(m_panel.get(), &SqlPanel::laneRequested, this,
            [&](const QString& sentTitle, const std::vector<ResultSpan>& sent) {
                title = sentTitle;
                spans = sent;
            });
    QVERIFY(ask("-- Loads\nselect ts, dur, name from slice where name = 'load'\n"
                "union all select 1, -1, 'backwards' order by ts"));
    part<QPushButton>("addLane")->click();
    QCOMPARE(title, "Loads");
    QCOMPARE(spans.size(), 2U);
    QVERIFY(spans[1].start == 40 && spans[1].duration == 105 && spans[1].name == "load");
}

void SqlPanelTest::longResultIsCutAndSaysSo() {
    QVERIFY(ask("with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"));
    QCOMPARE(result().rows.size(), QueryResult::kMaxRows);
    QVERIFY(status().contains("first 100,000 rows"));
}

void SqlPanelTest::thresholdDecidesStalls() {
    QVERIFY(ask("select * from stall"));
    QCOMPARE(result().rows.size(), 1U);
    m_panel->setTrace(m_trace, 1);
    QVERIFY(status().contains("out of date"));
    part<QPushButton>("run")->click();
    QVERIFY(settle());
    QCOMPARE(result().rows.size(), 2U);
    QVERIFY(!status().contains("out of date"));
}

void SqlPanelTest::schemaListsTablesAndQueriesThem() {
    auto* schema = part<SchemaBrowser>();
    QTRY_VERIFY(schema->topLevelItemCount() >= 9);
    QTreeWidgetItem* lanes = schema->topLevelItem(0);
    schema->setCurrentItem(lanes);
    QTest::keyClick(schema, Qt::Key_Return);
    QVERIFY(settle());
    QCOMPARE(result().rows.size(), 3U);

    part<QueryEditor>()->clear();
    schema->setCurrentItem(lanes->child(1));
    QTest::keyClick(schema, Qt::Key_Return);
    QCOMPARE(part<QueryEditor>()->toPlainText(), "process");
}

void SqlPanelTest::menusRunExamplesAndHistory() {
    QVERIFY(ask("select 1 & 3"));
    actionsOf("examples").front()->trigger();
    QVERIFY(settle());
    QCOMPARE(result().rows.size(), 1U);
    QCOMPARE(queryHistory().size(), 2);

    QAction* earlier = actionsOf("history").at(1);
    QCOMPARE(earlier->text(), "select 1 && 3");
    earlier->trigger();
    QVERIFY(settle());
    QCOMPARE(queryHistory().size(), 2);
    QCOMPARE(queryHistory().front(), "select 1 & 3");
}

void SqlPanelTest::storedHistoryStillLoads() {
    m_settings.write("earlier.conf", readFile(sourcePath("tests/gui/sql/history-v1.ini")));
    QCoreApplication::setOrganizationName("earlier");
    QCOMPARE(queryHistory(), QStringList({"select name, dur\nfrom slice", "select 1"}));
}

QTEST_MAIN(SqlPanelTest)
#include "sql_panel_test.moc"
