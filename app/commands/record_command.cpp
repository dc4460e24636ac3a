#include "app/commands/commands.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/formats/spinnaker/record/recorder.h"

#include <QFileInfo>
#include <QProcess>
#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fmt/format.h>
#include <unistd.h>

namespace stallview {
namespace {

using spinnaker::Insert;

std::string readRecordLines() {
    if (isatty(STDIN_FILENO) != 0)
        printMessage("reading JSON lines from standard input; end with Ctrl-D");
    std::string lines;
    std::array<char, 65536> buffer{};
    while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), stdin))
        lines.append(buffer.data(), count);
    if (std::ferror(stdin) != 0)
        throw Error(fmt::format("cannot read standard input: {}", std::strerror(errno)));
    return lines;
}

struct TimerName {
    std::string category;
    std::string work;
    std::string algorithm;
};

struct RecordOptions {
    std::string folder;
    std::optional<TimerName> timer;
    std::vector<std::string> timedCommand;
};

TimerName parseTimerName(const std::string& text) {
    const std::size_t first = text.find(':');
    const std::size_t second = first == std::string::npos ? first : text.find(':', first + 1);
    if (second == std::string::npos || second + 1 == text.size())
        throw UsageError("give CATEGORY:WORK:ALGORITHM, such as MAPPING:OTHER:Placer");
    try {
        return {spinnaker::storedCategory(text.substr(0, first)),
                spinnaker::storedWork(text.substr(first + 1, second - first - 1)),
                text.substr(second + 1)};
    } catch (const Error& failure) {
        throw UsageError(failure.what());
    }
}

struct CommandEnd {
    int status = 0; ///< as a shell would give it
    std::optional<std::string> failure;
};

std::atomic<pid_t> timedProcess;

void passSignalOn(int number, siginfo_t* origin, void* /*context*/) {
    // What the terminal sends has reached the command already.
    if (const pid_t process = timedProcess; process > 0 && origin->si_code != SI_KERNEL)
        kill(process, number);
}

/// Starts the command. From then on, a signal that would end this program goes to the command
/// instead, so that its end is still recorded.
void startTimedProcess(QProcess& process, std::vector<std::string>& words) {
    constexpr std::array kPassedOn{SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    struct sigaction passing {};
    passing.sa_sigaction = passSignalOn;
    passing.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int number : kPassedOn)
        sigaddset(&passing.sa_mask, number);
    std::vector<char*> bytes(words.size() + 1);
    std::transform(words.begin(), words.end(), bytes.begin(),
                   [](auto& word) { return word.data(); });

    sigset_t usual;
    std::signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &passing.sa_mask, &usual);
    process.setChildProcessModifier([usual, bytes] {
        std::signal(SIGPIPE, SIG_DFL);
        std::signal(SIGXFSZ, SIG_DFL);
        pthread_sigmask(SIG_SETMASK, &usual, nullptr);
        // As QStrings, arguments that are not UTF-8 would change. QProcess reports a failure.
        execvp(bytes.front(), bytes.data());
    });
    process.setProcessChannelMode(QProcess::ForwardedChannels);
    process.setInputChannelMode(QProcess::ForwardedInputChannel);
    process.start(QString::fromStdString(words.front()), {});
    timedProcess = static_cast<pid_t>(process.processId());
    for (const int number : kPassedOn)
        sigaction(number, &passing, nullptr);
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

CommandEnd runChild(std::vector<std::string> words) {
    QProcess process;
    startTimedProcess(process, words);
    process.waitForFinished(-1);
    timedProcess = 0;
    const int code = process.exitCode();
    if (process.error() == QProcess::FailedToStart) {
        const bool exists = process.program().contains('/') && QFileInfo::exists(process.program());
        const std::string reason =
            fmt::format("cannot run {}: {}", words.front(),
                        exists ? "it is not executable" : "there is no such program");
        printMessage(reason);
        return {exists ? 126 : 127, reason};
    }
    if (process.exitStatus() == QProcess::CrashExit)
        return {128 + code, fmt::format("killed by signal {}", code)};
    return code == 0 ? CommandEnd{} : CommandEnd{code, fmt::format("exit status {}", code)};
}

int recordTimedCommand(const std::string& folder, const TimerName& name,
                       std::vector<std::string> words) {
    // Opened first, so that a bad folder fails before the command runs and a kill leaves a trace.
    const Insert opening{Insert::Kind::Category, {{"category", name.category}}};
    const std::int64_t category = spinnaker::record(folder, {&opening, 1});

    const auto start = std::chrono::steady_clock::now();
    const CommandEnd end = runChild(std::move(words));
    const Nanos duration =
        (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1) * kMicrosecond;

    std::vector<Insert> closing =
        spinnaker::timerEnd(category, name.algorithm, name.work, duration, end.failure);
    closing.push_back(
        {Insert::Kind::CategoryTiming, {{"category_id", category}, {"delta", duration}}});
    spinnaker::record(folder, closing);
    return end.status;
}

int runRecord(const RecordOptions& options) {
    if (options.timer.has_value() == options.timedCommand.empty())
        throw UsageError(
            "give a FOLDER alone, or FOLDER --time CATEGORY:WORK:ALGORITHM -- COMMAND");
    if (options.timer)
        return recordTimedCommand(options.folder, *options.timer, options.timedCommand);
    const std::string lines = readRecordLines();
    try {
        spinnaker::record(options.folder, spinnaker::parseInserts(lines));
    } catch (const Error& failure) {
        throw Error(fmt::format("nothing was recorded: {}", failure.what()));
    }
    return ExitDone;
}

} // namespace

void addRecordCommand(Command& program) {
    Command command =
        program.subcommand("record", "Write SpiNNaker provenance, or time a command",
                           R"(Each line of standard input is a JSON object whose "insert" is one of:
  version          description, the_value
  category         category, [machine_on, delta, n_run, n_loop, n_reset]
  category_timing  delta, [category_id]
  timing           algorithm, work, delta, [category, skip_reason]
  log              level, message, [timestamp]
  power            description, the_value, [run]
  gatherer         x, y, address, bytes_read, run, description, the_value
  monitor          x, y, description, the_value
  router           x, y, description, the_value, [expected]
  core             x, y, p, description, the_value, [core_name]
  report           message
  connector        pre_population, post_population, the_type, description, the_value
  board            connections, such as {"0,0": "192.0.2.1"}
A delta is a number of seconds, or text such as "250ms". A bad line writes nothing at all.

Examples:
  echo '{"insert": "category", "category": "MAPPING", "delta": 1.5}' | stallview record report
  stallview record report --time LOADING:OTHER:Build -- make)");
    RecordOptions& options = command.runs(runRecord);
    command.option({"FOLDER", "", "The report folder to create or add to", Option::Once},
                   options.folder);
    command.list({"COMMAND", "", "With --time, the command to run; put -- before it"},
                 options.timedCommand);
    command.option(
        {"--time", "CATEGORY:WORK:ALGORITHM", "Record COMMAND's time, and exit with its status"},
        options.timer, parseTimerName);
}

} // namespace stallview
