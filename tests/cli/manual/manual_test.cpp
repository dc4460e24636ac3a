// Runs the example commands of the manual and of --help, on simulated traces under the names that
// they use.

#include "core/formats/registry.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/text.h"

#include <QDir>
#include <QRegularExpression>
#include <QTest>
#include <filesystem>
#include <map>

using namespace stallview;
using namespace stallview::test;
namespace fs = std::filesystem;

class ManualTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase();
    void findsEachShapeOfExample();
    void aBrokenExampleFails();
    void examplesRun_data();
    void examplesRun();
    void notebookStepsRunOnItsLog();
    void quotedOutputIsReal_data();
    void quotedOutputIsReal();
    void linksLeadSomewhere();
    void theDesktopKnowsEachTypeOfFile();

private:
    [[nodiscard]] Outcome runExample(const QString& example) const;

    Scratch m_scratch;
};

namespace {

const QString kNotebookPage = "docs/darshan-notebook.md";

QStringList manualPages() {
    QStringList pages{"README.md"};
    for (const QString& name : QDir(sourcePath("docs").c_str()).entryList({"*.md"}))
        pages.append("docs/" + name);
    return pages;
}

QString pageText(const QString& page) {
    return QString::fromStdString(readFile(sourcePath(page.toStdString())));
}

/// The commands that call stallview in indented or fenced blocks, with their further lines.
QStringList examplesIn(const QString& text) {
    static const QRegularExpression call(R"((^|\| )stallview )");
    QStringList examples;
    const QStringList lines = text.split('\n');
    bool fenced = false;
    for (qsizetype i = 0; i < lines.size(); ++i) {
        fenced = fenced != lines[i].startsWith("```");
        QString example = lines[i].trimmed();
        if (!(fenced || lines[i].startsWith("  ")) || !example.contains(call))
            continue;
        const bool hereDocument = example.endsWith("<<'END'");
        while (hereDocument ? !example.endsWith("\nEND") : example.endsWith('\\'))
            example += '\n' + lines.at(++i);
        examples.append(example);
    }
    return examples;
}

/// The anchors that GitHub gives a page's headings.
QStringList anchorsOf(const QString& text) {
    static const QRegularExpression heading("^#+ (.+)$", QRegularExpression::MultilineOption);
    static const QRegularExpression punctuation(R"([^\w -])");
    QStringList anchors;
    for (const auto& found : heading.globalMatch(text))
        anchors.append(found.captured(1).toLower().remove(punctuation).replace(' ', '-'));
    return anchors;
}

} // namespace

Outcome ManualTest::runExample(const QString& example) const {
    // An example that opens the window takes a picture of it and ends.
    const std::string standIns = R"(set -o pipefail
        stallview() {
            if [[ $1 =~ ^[a-z]+$ || $* == *--screenshot* ]]; then "$0" "$@"
            else "$0" "$@" --screenshot window.png; fi
        }
        ssh() { cat "${@: -1}"; }
    )";
    // Each gets its own copy, since one's output may have the name of another's input.
    const Scratch folder;
    fs::copy(m_scratch.path("inputs"), folder.path(), fs::copy_options::recursive);
    return run("bash", {"-c", standIns + example.toStdString(), buildPath("stallview")},
               {.folder = folder.path()});
}

void ManualTest::initTestCase() {
    const std::map<std::string_view, std::vector<std::string>> names = {
        {"cmssw", {"run.log", "stall.log", "before.log", "after.log"}},
        {"chrome",
         {"run.json", "big.json", "main.json", "branch.json", "traces/rank1.json",
          "pevents/node.json", "rank-0.json.gz"}},
        {"darshan", {"job.darshan", "logs/job.darshan"}},
        {"spinnaker", {"FOLDER"}}};
    for (const Format* format : allFormats()) {
        if (!names.contains(format->id()))
            continue;
        const Scratch own;
        fs::path demo = format->demo()->write(own.path());
        if (format->id() == "chrome" && fs::is_directory(demo))
            demo = fs::directory_iterator(demo)->path();
        for (const std::string& name : names.at(format->id())) {
            const fs::path target = m_scratch.path("inputs/" + name);
            fs::create_directories(target.parent_path());
            fs::copy(demo, target, fs::copy_options::recursive);
        }
    }
    m_scratch.write("inputs/Makefile", "all:\n");
}

void ManualTest::findsEachShapeOfExample() {
    QCOMPARE(examplesIn("Run\nstallview in prose\n\n    stallview a \\\n      b\n    ls\n"
                        "```sh\necho | stallview c\nstallview d <<'END'\n{}\nEND\n```\n"),
             (QStringList{"stallview a \\\n      b", "echo | stallview c",
                          "stallview d <<'END'\n{}\nEND"}));
}

void ManualTest::aBrokenExampleFails() {
    for (const char* example : {"stallview stalls run.log --renamed | cat", "stallview absent.log"})
        QVERIFY2(runExample(example).status != 0, example);
}

void ManualTest::examplesRun_data() {
    QTest::addColumn<QString>("example");
    QStringList examples;
    for (const QString& page : manualPages())
        examples += page == kNotebookPage ? QStringList() : examplesIn(pageText(page));
    QVERIFY(examples.size() > 40);
    for (const char* command :
         {"events", "sql", "convert", "report", "compare", "survey", "record"})
        examples += examplesIn(
            QString::fromStdString(runStallview({command, "--help"}).out).section("Example", 1));
    examples.removeDuplicates();
    for (const QString& example : examples)
        QTest::newRow(qPrintable(example.section('\n', 0, 0))) << example;
}

void ManualTest::examplesRun() {
    QFETCH(QString, example);
    const Outcome outcome = runExample(example);
    QVERIFY2(outcome.status == 0 && !mentions(outcome.err, "warning"), outcome.err.c_str());
}

void ManualTest::notebookStepsRunOnItsLog() {
    REQUIRE_SHARED();
    fs::create_symlink(sharedPath("samples/darshan/hdf5-iotest-22156.darshan"),
                       m_scratch.path("inputs/example.darshan"));
    const QString text = pageText(kNotebookPage);
    QStringList examples = examplesIn(text);
    for (const auto& cell : QRegularExpression(R"(\| `(--panel [^`]+)` \|)").globalMatch(text))
        examples.append("stallview report example.darshan " + cell.captured(1));
    QVERIFY(examples.size() > 20);
    for (const QString& example : examples) {
        const Outcome outcome = runExample(example);
        QVERIFY2(outcome.status == 0, (example.toStdString() + ": " + outcome.err).c_str());
    }
}

void ManualTest::quotedOutputIsReal_data() {
    QTest::addColumn<QString>("quoted");
    const QRegularExpression transcript(R"(\n    \$ stallview (.+)((?:\n    [^$\n].*)+))");
    int count = 0;
    for (const QString& page : manualPages()) {
        for (const auto& found : transcript.globalMatch(pageText(page))) {
            QTest::newRow(qPrintable(found.captured(1))) << found.captured(2);
            ++count;
        }
    }
    QVERIFY(count > 10);
}

void ManualTest::quotedOutputIsReal() {
    QFETCH(QString, quoted);
    const std::map<std::string, std::string> samples = {
        {"bert-h100.json.gz", "chrome-trace/diagnosis/bert-h100.json.gz"},
        {"2026-04-27-01-19-12-390038", "spinnaker/real-hardware-120-runs"}};
    std::vector<std::string> words;
    for (const QString& typed : QString(QTest::currentDataTag()).split(' ')) {
        std::string word = typed.toStdString();
        if (samples.contains(word)) {
            REQUIRE_SHARED();
            word = sharedPath("samples/" + samples.at(word));
        }
        for (const char* folder :
             {"resources/", "tests/core/cmssw/recorded/", "tests/core/darshan/recorded/",
              "tests/core/threads/recorded/"}) {
            if (const fs::path file = sourcePath(folder).append(word); fs::exists(file))
                word = file;
        }
        words.push_back(word);
    }
    const Outcome outcome = runStallview(words);
    QCOMPARE(outcome.status, 0);
    const QString printed = QString::fromStdString(outcome.out).simplified();
    qsizetype position = 0;
    for (const QString& piece : quoted.split(u'…')) {
        position = printed.indexOf(piece.simplified(), position);
        QVERIFY2(position >= 0, qPrintable(piece + "\nis not in\n" + printed.left(700)));
    }
}

void ManualTest::linksLeadSomewhere() {
    const QRegularExpression link(R"(\]\((?!https?:)([^)#]*)#?([^)]*)\))");
    for (const QString& page : manualPages()) {
        for (const auto& found : link.globalMatch(pageText(page))) {
            const QString target = found.captured(1).isEmpty()
                                       ? page
                                       : QFileInfo(page).path() + '/' + found.captured(1);
            QVERIFY2(fs::exists(sourcePath(target.toStdString())) &&
                         (found.captured(2).isEmpty() ||
                          anchorsOf(pageText(target)).contains(found.captured(2))),
                     qPrintable(page + ": " + found.captured()));
        }
    }
}

void ManualTest::theDesktopKnowsEachTypeOfFile() {
    const QString types = pageText("packaging/stallview.mime.xml");
    for (const char* suffix : {"nsys-rep", "pftrace", "rpd", "darshan"})
        QVERIFY2(types.contains(QString("\"*.%1\"").arg(suffix)), suffix);
    const QRegularExpression declared("<mime-type type=\"([^\"]+)");
    for (const auto& found : declared.globalMatch(types)) {
        const QString type = found.captured(1);
        QVERIFY2(pageText("packaging/stallview.desktop").contains(type + ';') &&
                     pageText("packaging/stallview.metainfo.xml").contains(type + '<'),
                 qPrintable(type));
    }
}

QTEST_GUILESS_MAIN(ManualTest)
#include "manual_test.moc"
