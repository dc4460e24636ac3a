#include "core/io/output_file.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <QTest>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace stallview;
using namespace stallview::test;
namespace fs = std::filesystem;

class OutputFileTest : public QObject {
    Q_OBJECT

private slots:
    void appearsOnlyAtCommit();
    void keepsTheModeAndWritesThroughLinks();
    void refusesAnInputUnderAnyName();
    void namesWhatCannotBeWritten();
    void appendsToAnOpenDescriptor();
    void aFullDiskLeavesTheEarlierFile();
    void anInterruptLeavesNothing();
};

namespace {

std::ptrdiff_t entryCount(const Scratch& scratch) {
    return std::distance(fs::directory_iterator(scratch.path()), {});
}

void writeWhole(const std::string& path, std::string_view bytes,
                const std::vector<std::string>& inputs = {}) {
    OutputFile file(path, inputs);
    file.write(bytes);
    file.commit();
}

/// The wait status of a process that exits with what `action` returns.
int statusOfChild(const std::function<int()>& action) {
    const pid_t child = fork();
    if (child == 0)
        _exit(action());
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

} // namespace

void OutputFileTest::appearsOnlyAtCommit() {
    const Scratch scratch;
    const std::string path = scratch.write("out", "old");
    OutputFile{path}.write("abandoned");
    QCOMPARE(readFile(path), "old");
    QCOMPARE(entryCount(scratch), 1);
    writeWhole(path, "new");
    QCOMPARE(readFile(path), "new");
    QCOMPARE(entryCount(scratch), 1);
}

void OutputFileTest::keepsTheModeAndWritesThroughLinks() {
    const Scratch scratch;
    const std::string real = scratch.write("folder/real", "old");
    fs::permissions(real, fs::perms(0640));
    fs::create_symlink("folder/real", scratch.path("link"));
    writeWhole(scratch.path("link"), "new");
    QVERIFY(fs::is_symlink(scratch.path("link")));
    QCOMPARE(readFile(real), "new");
    QVERIFY(fs::status(real).permissions() == fs::perms(0640));

    fs::create_symlink("folder/later", scratch.path("dangling"));
    writeWhole(scratch.path("dangling"), "made");
    QCOMPARE(readFile(scratch.path("folder/later")), "made");
}

void OutputFileTest::refusesAnInputUnderAnyName() {
    const Scratch scratch;
    const std::string input = scratch.write("input", "precious");
    fs::create_symlink("input", scratch.path("soft"));
    fs::create_hard_link(input, scratch.path("hard"));
    for (const char* name : {"input", "./input", "soft", "hard"}) {
        for (const std::string& source : {input, input + "/inside/an/archive.json"}) {
            const std::string error =
                errorOf([&] { writeWhole(scratch.path(name), "x", {source}); });
            QVERIFY2(error.find("one of the inputs") != std::string::npos, error.c_str());
        }
    }
    QCOMPARE(readFile(input), "precious");
}

void OutputFileTest::namesWhatCannotBeWritten() {
    const Scratch scratch;
    fs::create_symlink("loop", scratch.path("loop"));
    for (const auto& [name, cause] : {std::pair{"none/out", "No such file or directory"},
                                      {".", "Is a directory"},
                                      {"loop", "Too many levels of symbolic links"}}) {
        const std::string path = scratch.path(name);
        QCOMPARE(errorOf([&] { writeWhole(path, "x"); }), "cannot write " + path + ": " + cause);
    }
}

void OutputFileTest::appendsToAnOpenDescriptor() {
    const Scratch scratch;
    const std::string path = scratch.write("redirected", "before,");
    const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND);
    writeWhole("/dev/fd/" + std::to_string(descriptor), "after");
    close(descriptor);
    QCOMPARE(readFile(path), "before,after");
}

void OutputFileTest::aFullDiskLeavesTheEarlierFile() {
    const Scratch scratch;
    const std::string path = scratch.write("out", "old");
    const int status = statusOfChild([&] {
        const rlimit limit{1000, 1000};
        setrlimit(RLIMIT_FSIZE, &limit);
        const std::string error = errorOf([&] { writeWhole(path, std::string(5000, 'x')); });
        return error == "cannot write " + path + ": File too large" ? 0 : 1;
    });
    QCOMPARE(status, 0);
    QCOMPARE(readFile(path), "old");
    QCOMPARE(entryCount(scratch), 1);
}

void OutputFileTest::anInterruptLeavesNothing() {
    const Scratch scratch;
    const int status = statusOfChild([&] {
        std::signal(SIGINT, SIG_DFL);
        OutputFile file(scratch.path("out"));
        file.write("half");
        return std::raise(SIGINT);
    });
    QVERIFY(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    QCOMPARE(entryCount(scratch), 0);
}

QTEST_GUILESS_MAIN(OutputFileTest)
#include "output_file_test.moc"
