#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <QTest>
#include <algorithm>
#include <filesystem>

using namespace stallview::test;

class InstallTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase();
    void theProgramRunsFromItsPrefix();
    void theExampleBuildsAgainstThePackage();
    void completionAndManPageKnowEveryCommand();

private:
    Scratch m_prefix;
    std::string m_log;
};

namespace {

/// Standard output, or what went wrong.
std::string outputOf(const std::string& program, const std::vector<std::string>& arguments) {
    const Outcome outcome = run(program, arguments, {.folder = "/"});
    return outcome.status == 0 ? outcome.out : "failed: " + outcome.out + outcome.err;
}

} // namespace

#define VERIFY_PRINTS(output, part)                                                                \
    do {                                                                                           \
        const std::string& printed = (output);                                                     \
        QVERIFY2(!printed.starts_with("failed: ") && printed.find(part) != std::string::npos,      \
                 printed.c_str());                                                                 \
    } while (false)

void InstallTest::initTestCase() {
    VERIFY_PRINTS(outputOf("cmake", {"--install", buildPath(""), "--prefix", m_prefix.path()}),
                  "bin/stallview");
    m_log = m_prefix.write("run.log", "# Transition       Symbol\n"
                                      "# Event           0\n"
                                      "# eventSetupCall  5\n"
                                      "# Step                       Symbol Entries\n"
                                      "#  Module ID  Module label\n"
                                      "#M 1          slowTracks\n\n"
                                      "S 0 10\ns 0 20\nE 0 1 1 1 20\np 0 1 20\n"
                                      "M 0 1 0 250020\nm 0 1 0 300020\ne 0 1 1 1 300030\n");
}

void InstallTest::theProgramRunsFromItsPrefix() {
    VERIFY_PRINTS(outputOf(m_prefix.path("bin/stallview"), {"stalls", m_log}), "slowTracks");
    const std::string byLink = outputOf(m_prefix.path("bin/edmStreamStallGrapher.py"), {m_log});
    VERIFY_PRINTS(byLink, "slowTracks");
    QCOMPARE(byLink, runStallview({"grapher", m_log}).out);
}

void InstallTest::theExampleBuildsAgainstThePackage() {
    const std::filesystem::recursive_directory_iterator installed(m_prefix.path("include"));
    QVERIFY(std::count_if(begin(installed), end(installed),
                          [](const auto& entry) { return entry.is_regular_file(); }) <= 25);
    const Scratch build;
    VERIFY_PRINTS(outputOf("cmake", {"-S", sourcePath("examples/list_stalls"), "-B", build.path(),
                                     "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + m_prefix.path()}),
                  "Generating done");
    VERIFY_PRINTS(outputOf("cmake", {"--build", build.path()}), "list_stalls");
    QCOMPARE(outputOf(build.path("list_stalls"), {m_log}), "slowTracks: 250 ms in 1 stall\n");
}

void InstallTest::completionAndManPageKnowEveryCommand() {
    const auto completions = [&](const std::vector<std::string>& words) {
        std::vector<std::string> arguments = {
            "-c",
            "source \"$0\"; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); "
            "_stallview \"$1\" \"${COMP_WORDS[-1]}\"; echo \"${COMPREPLY[*]}\"",
            m_prefix.path("share/bash-completion/completions/stallview"),
            m_prefix.path("bin/stallview")};
        arguments.insert(arguments.end(), words.begin(), words.end());
        return outputOf("bash", arguments);
    };
    QCOMPARE(completions({"stalls", "--thr"}), "--threshold\n");

    const std::string manPage = readFile(m_prefix.path("share/man/man1/stallview.1"));
    const QStringList commands = QString::fromStdString(completions({""})).simplified().split(' ');
    for (const char* name : {"info", "stalls", "why", "events", "sql", "export", "convert",
                             "report", "compare", "survey", "record", "grapher"}) {
        QVERIFY2(commands.contains(name), name);
        QVERIFY2(manPage.find(std::string(".TP\n.B ") + name + "\n") != std::string::npos, name);
    }
}

QTEST_GUILESS_MAIN(InstallTest)
#include "install_test.moc"
