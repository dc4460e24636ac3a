#include "app/commands/child_process.h"
#include "app/commands/command.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/formats/spinnaker/recorder.h"

#include <array>
#include <cerrno>
#include <chrono>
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

TimerName parseTimerName(const std::string& text) {
    const std::size_t first = text.find(':');
    const std::size_t second = first == std::string::npos ? first : text.find(':', first + 1);
    if (second == std::string::npos || second + 1 == text.size())
        throw UsageError("--time takes CATEGORY:WORK:ALGORITHM, such as MAPPING:OTHER:Placer");
    try {
        return {spinnaker::storedCategory(text.substr(0, first)),
                spinnaker::storedWork(text.substr(first + 1, second - first - 1)),
                text.substr(second + 1)};
    } catch (const Error& failure) {
        throw UsageError(failure.what());
    }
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

int runRecord(const Arguments& arguments) {
    const std::string& folder = arguments.operands.front();
    std::vector<std::string> words(arguments.operands.begin() + 1, arguments.operands.end());
    const std::optional<std::string> timer = arguments.value("time");
    if (timer.has_value() == words.empty())
        throw UsageError(
            "give a FOLDER alone, or FOLDER --time CATEGORY:WORK:ALGORITHM -- COMMAND");
    if (timer)
        return recordTimedCommand(folder, parseTimerName(*timer), std::move(words));
    const std::string lines = readRecordLines();
    try {
        spinnaker::record(folder, spinnaker::parseInserts(lines));
    } catch (const Error& failure) {
        throw Error(fmt::format("nothing was recorded: {}", failure.what()));
    }
    return ExitDone;
}

} // namespace

Command recordCommand() {
    return {.name = "record",
            .summary = "Write SpiNNaker provenance from JSON lines, or time a command into it",
            .operandName = "FOLDER",
            .operandHelp =
                "The report folder to create or add to; with --time, then -- and a command",
            .options = {{"time", "CATEGORY:WORK:ALGORITHM",
                         "Run the command after --, record its time and exit with its status"}},
            .footer = R"(Each line of standard input is a JSON object whose "insert" is one of:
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
  stallview record report --time LOADING:OTHER:Build -- make)",
            .run = runRecord};
}

} // namespace stallview
