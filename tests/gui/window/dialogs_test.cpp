#include "core/io/output_file.h"
#include "tests/gui/window/test_window.h"
#include "tests/support/process.h"
#include "widgets/compare/compare_view.h"
#include "widgets/state/view_file.h"

#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTabWidget>
#include <QTimer>
#include <fcntl.h>
#include <future>
#include <sys/stat.h>
#include <unistd.h>

using namespace stallview;
using namespace stallview::test;

/// What happens around file dialogs and saving, and while a comparison's second run loads.
class DialogsTest : public QObject {
    Q_OBJECT

    std::optional<TestWindow> m_window;

    /// Chooses `path` in the dialog of `action`, once `meanwhile` has run.
    void answerDialog(
        const char* action, const std::string& path,
        const std::function<void()>& meanwhile = [] {}) {
        QTimer::singleShot(0, this, [&] {
            auto* dialog = m_window->findChild<QFileDialog*>();
            meanwhile();
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(QString::fromStdString(path));
            static_cast<QDialog*>(dialog)->accept();
        });
        m_window->findChild<QAction*>(action)->trigger();
    }

private slots:
    void initTestCase() {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        setUpAppearance();
    }
    void init() { m_window.emplace(); }
    void cleanup() {
        m_window.reset();
        BackgroundTask::waitForAll();
    }

    void aTabMayCloseWhileItsDialogIsOpen() {
        TestWindow& window = *m_window;
        const std::string other = window.scratch.write("other.json", smallTrace());
        for (const auto& [action, path] : {std::pair{"compare", other},
                                           {"addFiles", other},
                                           {"saveView", window.scratch.path("new.stallview")}}) {
            window.dropSmallTrace();
            const QPointer<TraceTab> tab(&window.tab());
            answerDialog(action, path, [&] {
                window.workspace().closeTab(0);
                QApplication::sendPostedEvents(tab, QEvent::DeferredDelete);
            });
            QVERIFY(tab.isNull());
            window.settle();
            QCOMPARE(window.workspace().tabs().count(), 0);
        }
        QVERIFY(!QFile::exists(QString::fromStdString(window.scratch.path("new.stallview"))));
    }

    void bothRunsAreReadAndJudgedAlike() {
        TestWindow& window = *m_window;
        LoadRequest request{{window.scratch.write("a.json", smallTrace())}};
        request.options.waitNames = std::vector<std::string>{"produce"};
        window.workspace().open(request, {.threshold = 60 * kMs});
        window.settle();
        answerDialog("compare", window.scratch.write("b.json", smallTrace()));
        window.settle();
        auto* view = window.findChild<CompareView*>();
        QVERIFY(view != nullptr);
        for (const std::size_t run : {0, 1}) {
            const StallSet& stalls = *view->views().state(run).data()->stalls;
            QCOMPARE(stalls.threshold, 60 * kMs);
            QCOMPARE(stalls.total, (700 + 300 + 100) * kMs);
        }
    }

    void escapeCancelsTheSecondRunsLoad() {
        TestWindow& window = *m_window;
        window.dropSmallTrace();
        const std::string pipe = window.scratch.path("pipe");
        QCOMPARE(mkfifo(pipe.c_str(), 0600), 0);
        const int writer = open(pipe.c_str(), O_RDWR);
        window.workspace().compareWith(window.tab(), {QString::fromStdString(pipe)});
        QVERIFY(window.workspace().isBusy());
        QTest::keyClick(&window, Qt::Key_Escape);
        const bool isBusy = window.workspace().isBusy();
        close(writer);
        QVERIFY(!isBusy && window.workspace().banner().text().isEmpty());
    }

    void aBareNameGetsOneExtension() {
        m_window->dropSmallTrace();
        answerDialog("saveView", m_window->scratch.path("second"));
        m_window->settle();
        QVERIFY(isViewFile(m_window->scratch.path("second.stallview")));
    }

    void theFileMenuExportsTheReport() {
        m_window->dropSmallTrace();
        answerDialog("exportReport", m_window->scratch.path("report"));
        const std::string path = m_window->scratch.path("report.html");
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(QString::fromStdString(path)), 30'000);
        QVERIFY(readFile(path).find("&lt;b&gt;merge") != std::string::npos);
    }

    void aWrongChecksumCanBeOpenedAnyway() {
        TestWindow& window = *m_window;
        std::string bytes = gzipped(smallTrace());
        bytes[bytes.size() - 8] ^= 1;
        window.drop(window.scratch.write("run.json.gz", bytes));
        QCOMPARE(window.workspace().tabs().count(), 0);
        auto* anyway = window.workspace().banner().findChild<QPushButton*>();
        QVERIFY(anyway != nullptr);
        window.click(anyway, {5, 5});
        window.trigger("reload");
        QCOMPARE(window.state().trace().totals.slices, 7U);
        QVERIFY(window.tab().banner().tone() == Banner::Tone::Warning);
    }

    void noSaveReplacesAnOpenTrace() {
        TestWindow& window = *m_window;
        window.dropSmallTrace();
        const std::string input = window.scratch.path("run.json");
        saveInBackground(&window.table(), QString::fromStdString(input),
                         [](const std::string& path, const Job&) { OutputFile(path).commit(); });
        QTRY_VERIFY(window.findChild<QMessageBox*>() != nullptr);
        QVERIFY(window.findChild<QMessageBox*>()->text().contains("one of the inputs"));
        QVERIFY(readFile(input) == smallTrace());
    }

    void aSaveReplacesAViewButNoOtherTrace() {
        TestWindow& window = *m_window;
        window.dropSmallTrace();
        const std::string view = window.scratch.path("view.json");
        writeViewFile(view, SavedView::capture(window.state(), window.tab().origin().request, {}));
        const std::string other = window.scratch.write("other.json", smallTrace());
        for (const std::string& target : {view, other})
            saveInBackground(
                &window, QString::fromStdString(target),
                [](const std::string& path, const Job&) { OutputFile(path).commit(); });
        window.settle();
        QVERIFY(readFile(view).empty() && readFile(other) == smallTrace());
        QVERIFY(window.findChild<QMessageBox*>()->text().contains("did not write"));
    }

    void closingWaitsForASave() {
        TestWindow& window = *m_window;
        const std::string target = window.scratch.path("late.csv");
        std::promise<void> mayFinish;
        saveInBackground(&window, QString::fromStdString(target),
                         [gate = mayFinish.get_future().share()](const auto& path, const Job& job) {
                             gate.wait();
                             job.checkpoint();
                             OutputFile file(path);
                             file.write("whole");
                             file.commit();
                         });
        QVERIFY(!window.close());
        mayFinish.set_value();
        QTRY_VERIFY(!window.isVisible());
        QVERIFY(readFile(target) == "whole");
    }
};

QTEST_MAIN(DialogsTest)
#include "dialogs_test.moc"
