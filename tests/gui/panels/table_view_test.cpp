#include "tests/support/files.h"
#include "tests/support/sample_sections.h"
#include "widgets/tables/table_view.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QTest>

using namespace stallview;
using namespace stallview::test;

class TableViewTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Table> tableOfRows(std::size_t rows) {
        return std::make_shared<Table>(std::get<Table>(sampleTable(rows).content));
    }
    static QString cell(const TableView& view, int row, int column) {
        return view.model()->index(row, column).data().toString();
    }
    static void clickHeader(TableView& view, int column) {
        QHeaderView* header = view.horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(column) + 20, 5});
    }

private slots:
    void cleanupTestCase() { BackgroundTask::waitForAll(); }

    void showsCellsAsText() {
        TableView view;
        const QAbstractItemModelTester tester(view.model());
        view.setTable(tableOfRows(3), 0);
        QCOMPARE(cell(view, 1, 1), "7,919");
        QVERIFY(cell(view, 0, 0).startsWith("<b>x</b>"));
        QVERIFY(!cell(view, 0, 0).contains(QChar(0x1b)));
        QVERIFY(!view.model()->index(0, 0).data(Qt::ToolTipRole).toString().contains("<b>"));
        QVERIFY(view.model()->index(0, 2).data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight);
        view.setTable(nullptr, 0);
        QCOMPARE(view.model()->rowCount(), 0);
    }

    void sortsMixedCellsWithNullLast() {
        const std::int64_t epoch = 1'700'000'000'000'000'000;
        const Table table{{{"v", "V"}},
                          {{Value()}, {"rank 10"}, {epoch + 1}, {2.5}, {"rank 2"}, {epoch}, {}}};
        QCOMPARE(sortedRows(table, 0, Qt::AscendingOrder), (RowOrder{3, 5, 2, 4, 1, 0, 6}));
        QCOMPARE(sortedRows(table, 0, Qt::DescendingOrder), (RowOrder{2, 5, 3, 1, 4, 0, 6}));
    }

    void sortingKeepsTheSelectionAndSurvivesAnUpdate() {
        TableView view;
        view.setTable(tableOfRows(30), 0);
        view.show();
        view.selectRow(4);
        clickHeader(view, 2);
        QCOMPARE(cell(view, 0, 0), "module 29");
        QCOMPARE(view.selectedTableRows(), RowOrder{4});
        QCOMPARE(view.currentIndex().row(), 25);
        view.setTable(tableOfRows(40), 0);
        QCOMPARE(cell(view, 0, 0), "module 39");
        clickHeader(view, 2);
        clickHeader(view, 2);
        QCOMPARE(view.horizontalHeader()->sortIndicatorSection(), -1);
    }

    void longNamesGiveWayToNumbers() {
        Table table = std::get<Table>(sampleTable(100).content);
        std::get<std::string>(table.rows[1][0]).assign(50, 'n');
        table.columns.push_back({"x", "x", ColumnKind::Id}); // narrower than Qt would allow
        QWidget card;
        auto* view = new TableView(&card);
        view->setTable(std::make_shared<Table>(table), 0);
        view->resize(view->contentSize().width() - 60, 200);
        card.show();
        QTRY_COMPARE(view->horizontalHeader()->length(), view->viewport()->width());
        view->resize(view->width() - 40, 200);
        QTRY_COMPARE(view->horizontalHeader()->length(), view->viewport()->width());
    }

    void linksFollowTheRowAndNotItsPlace() {
        TableView view;
        view.setTable(tableOfRows(30), 0);
        view.show();
        std::vector<std::string> followed;
        connect(&view, &TableView::linkActivated,
                [&](const Link& link) { followed.push_back(link.name); });
        clickHeader(view, 2);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, {20, 5});
        QTest::keyClick(&view, Qt::Key_Down);
        QTest::keyClick(&view, Qt::Key_Return);
        QCOMPARE(followed, (std::vector<std::string>{"row 29", "row 28"}));
    }

    void copiesAndSavesInTheOrderShown() {
        const Scratch scratch;
        TableView view;
        view.setTable(std::make_shared<Table>(
                          Table{{{"name", "Name"}, {"n", "N", ColumnKind::Integer}},
                                {{"=1+1", std::int64_t{1}}, {"a,b", std::int64_t{2000}}}}),
                      0);
        view.show();
        clickHeader(view, 1);
        view.selectRow(0);
        QTest::keyClick(&view, Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QApplication::clipboard()->text(), "name\tn\na,b\t2000\n");
        view.saveCsv(QString::fromStdString(scratch.path("t.csv")));
        BackgroundTask::waitForAll();
        QCOMPARE(readFile(scratch.path("t.csv")), std::string("name,n\n\"a,b\",2000\n'=1+1,1\n"));
    }

    void aLargeTableIsSortedAndCopiedOnAWorker() {
        TableView view;
        view.setTable(tableOfRows(200'000), 0);
        view.show();
        view.selectAll();
        clickHeader(view, 2);
        QCOMPARE(cell(view, 1, 0), "module 1");
        QTRY_COMPARE(cell(view, 0, 0), "module 199999");
        view.copyRows();
        QTRY_COMPARE(QApplication::clipboard()->text().count('\n'), 200'001);
    }
};

QTEST_MAIN(TableViewTest)
#include "table_view_test.moc"
