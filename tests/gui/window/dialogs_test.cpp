#include "core/io/output_file.h"
#include "tests/core/nsight/nsight_fixtures.h"
#include "tests/gui/window/test_window.h"
#include "tests/support/database_traces.h"
#include "tests/support/process.h"
#include "widgets/compare/compare_view.h"
#include "widgets/state/view_file.h"

#include <QApplication>
#include <QDir>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTabWidget>
#include <QTimer>
#include <fcntl.h>
#include <filesystem>
#include <future>
#include <sys/stat.h>
#include <unistd.h>

using namespace stallview;
using namespace stallview::test;

/// What happens around file dialogs and saving, and while a comparison's second run loads.
class DialogsTest : public QObject {
    Q_OBJECT

    std::optional<TestWindow> m_window;
    const QByteArray m_usualPath = qgetenv("PATH");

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

    /// Puts a mock nsys on the PATH that runs `script`, in which $5 is the file to write. Returns
    /// the path of a report whose name a shell would misread.
    std::string reportForMockNsys(const std::string& script) {
        const Scratch& folder = m_window->scratch;
        std::filesystem::remove(folder.path("made"));
        writeDatabase(folder, "made", kNsightExport);
        chmod(folder.write("bin/nsys", "#!/bin/sh\ncd \"${0%/*}/..\"\n" + script).c_str(), 0700);
        qputenv("PATH", folder.path("bin").c_str() + (':' + m_usualPath));
        return folder.write("runs/-a $b;.nsys-rep", "NVIDIA Tegra Profiler Report 1");
    }
    [[nodiscard]] QStringList filesBesideReport() const {
        return QDir(QString::fromStdString(m_window->scratch.path("runs")))
            .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
    }
    /// Returns the button's text.
    QString pressBannersButton() {
        QPushButton* button = m_window->workspace().banner().findChildren<QPushButton*>().back();
        const QString text = button->text();
        button->click();
        return text;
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
        qputenv("PATH", m_usualPath);
    }

    void aReportIsExportedOnRequestAndReplacesNoFile() {
        TestWindow& window = *m_window;
        const std::string report =
            reportForMockNsys(R"(echo "$1 $2 $3 $4 $6" >> calls; cp made "$5")");
        const std::string older = window.scratch.write("runs/-a $b;.sqlite", "an earlier run");
        std::filesystem::last_write_time(older, std::filesystem::last_write_time(report) -
                                                    std::chrono::hours(1));
        window.drop(report);
        QCOMPARE(filesBesideReport().size(), 2);
        QCOMPARE(pressBannersButton(), "Export and open");
        window.settle();
        QCOMPARE(window.state().trace().totals.slices, 15U);
        QCOMPARE(window.tab().origin().title(), "-a $b;-2.sqlite");
        QCOMPARE(readFile(older).c_str(), "an earlier run");
        QCOMPARE(filesBesideReport().size(), 3);

        window.drop(report);
        QCOMPARE(pressBannersButton(), "Open the export");
        window.settle();
        QCOMPARE(window.workspace().tabs().count(), 2);
        QCOMPARE(readFile(window.scratch.path("calls")),
                 "export --type sqlite --output " + report + '\n');
    }

    void anExportThatFailsLeavesNoFile() {
        TestWindow& window = *m_window;
        for (const auto& [script, message] :
             {std::pair{R"(cp made "$5"; printf '[10%%]\rThe report is too new' >&2; exit 1)",
                        "failed: The report is too new"},
              {R"(: > "$5")", "export failed and holds no events"},
              {"true", "wrote no file"}}) {
            reportForMockNsys(script);
            window.drop(window.scratch.path("runs"));
            pressBannersButton();
            window.settle();
            VERIFY_MENTIONS(window.workspace().banner().text().toStdString(), message);
            QCOMPARE(filesBesideReport().size(), 1);
        }
    }

    void anExportLeavesAFileThatAppearedMeanwhile() {
        TestWindow& window = *m_window;
        window.drop(reportForMockNsys(R"(cp made "$5"; echo theirs > "${6%.*}.sqlite")"));
        pressBannersButton();
        window.settle();
        VERIFY_MENTIONS(window.workspace().banner().text().toStdString(), "cannot write");
        QCOMPARE(readFile(window.scratch.path("runs/-a $b;.sqlite")).c_str(), "theirs\n");
    }

    void anExportCanBeCancelled() {
        TestWindow& window = *m_window;
        window.drop(reportForMockNsys(R"(cp made "$5"; touch begun; exec sleep 600)"));
        pressBannersButton();
        QTRY_VERIFY(std::filesystem::exists(window.scratch.path("begun")));
        QCOMPARE(pressBannersButton(), "Cancel");
        QTRY_VERIFY(BackgroundTask::allIdle());
        QCOMPARE(filesBesideReport().size(), 1);
        QCOMPARE(window.workspace().tabs().count(), 0);
    }

    void withoutNsysAReportGetsTheCommand() {
        TestWindow& window = *m_window;
        const std::string report = reportForMockNsys("false");
        qputenv("PATH", window.scratch.path("runs").c_str());
        window.drop(report);
        VERIFY_MENTIONS(window.workspace().banner().text().toStdString(), "run `nsys export");
        QVERIFY(window.workspace().banner().findChild<QPushButton*>() == nullptr);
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
