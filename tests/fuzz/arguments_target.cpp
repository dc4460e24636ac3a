// The small parsers, of what people type on a command line, in a field or into a pipe.
#include "app/commands/grapher_words.h"
#include "core/analysis/argument_tree.h"
#include "core/base/pattern.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/answers.h"
#include "core/formats/darshan/simulation/simulation.h"
#include "core/formats/registry.h"
#include "core/formats/spinnaker/placement.h"
#include "core/formats/spinnaker/record/recorder.h"
#include "core/import/origin.h"
#include "core/load/loader.h"
#include "core/sql/query.h"
#include "tests/fuzz/properties.h"
#include "tests/fuzz/recorded_script.h"
#include "tests/fuzz/targets.h"
#include "tests/support/cmssw_simulation.h"
#include "tests/support/files.h"
#include "tests/support/small_trace.h"

#include <condition_variable>
#include <set>
#include <simdjson.h>
#include <sstream>
#include <thread>

namespace stallview::test {
namespace {

std::vector<std::string> linesOf(std::string_view text) {
    std::vector<std::string> lines;
    std::istringstream in{std::string(text)};
    for (std::string line; std::getline(in, line);)
        lines.push_back(line);
    return lines;
}

bool parseQuantity(std::string_view text) {
    Nanos time = 0;
    bool parsed = succeeds([&] { time = parseDuration(text); });
    require(parseDuration(formatExactDuration(time)) == time, "a printed duration reads back");
    static_cast<void>(formatDuration(time));
    parsed |= succeeds([&] { static_cast<void>(formatBytes(parseByteSize(text))); });
    for (const Nanos start : {-kTimeLimit, Nanos{0}, kTimeLimit}) {
        parsed |= succeeds([&] { time = parseTime(text, start); });
        require(isValidTime(time), "a typed time is within the limit");
        // Dates are refused from the last second before the limit.
        require(std::abs(time) >= kTimeLimit - kSecond ||
                    parseTime(formatWallClock(time), 0) == time,
                "a printed date reads back");
    }
    parsed |= spinnaker::parseLogStamp(text) || spinnaker::parseClockDuration(text);
    return parsed;
}

/// These take any bytes.
void useAsText(std::string_view text) {
    std::string json;
    appendJsonString(json, text);
    const std::string valid = validUtf8(text);
    simdjson::dom::parser parser;
    std::string_view readBack;
    require(parser.parse(json).get(readBack) == simdjson::SUCCESS && readBack == valid,
            "a JSON string reads back");
    requireSafeForTerminal(json);
    requireSafeForTerminal(printable(text));
    require(escapedMarkup(text).find_first_of("<>\"'") == std::string::npos,
            "text stays text in markup");
    const std::string shortened = elided(valid, 9);
    require(characterCount(shortened) <= 9 && validUtf8(shortened) == shortened,
            "shortened text fits and keeps its characters whole");
    const std::string_view first = text.substr(0, text.size() / 2);
    const std::string_view second = text.substr(first.size());
    require(first == second || naturalLess(first, second) != naturalLess(second, first),
            "two names have one order");
    const std::string masked = withoutSecrets(text);
    require(masked == text || mayHoldSecret(text), "the quick test for secrets misses none");
    require(withoutSecrets(masked) == masked, "masking twice changes nothing more");
    static_cast<void>(typedValue(text));
    static_cast<void>(argumentTree(text, 20));
}

TracePtr recordAndLoad(std::string_view lines) {
    const std::vector<spinnaker::Insert> inserts = spinnaker::parseInserts(lines);
    const Scratch folder;
    spinnaker::record(folder.path(), inserts);
    TracePtr trace = loadTrace({.paths = {folder.path()}}, kFuzzJob);
    requireSound(*trace);
    requireSound(diagnoseRuns(trace, TimeRange::all(), kFuzzJob).front(), *trace);
    return trace;
}

/// A panel's key on the first line, then a KEY=VALUE on each.
void setUpPanel(const std::vector<std::string>& lines) {
    static const auto panels = [] {
        cmssw::SimulatedJob job = cmssw::demoJob();
        job.events = 2;
        std::vector<std::pair<Panel, TracePtr>> all;
        for (const TracePtr& trace :
             {traceOfBytes(cmssw::simulateLog(job)), recordAndLoad(kEveryInsert),
              traceOfBytes(darshan::simulateLog({.ranks = 2, .steps = 1}, kFuzzJob))}) {
            for (Panel& panel : formatOf(*trace).panels(trace, {0}))
                all.emplace_back(std::move(panel), trace);
        }
        return all;
    }();
    PanelSettings settings;
    for (const std::string& line : lines)
        settings[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    for (const auto& each : panels) {
        if (!lines.empty() && each.first.key == lines.front())
            succeeds([&] { requireSound(each.first.compute(settings, kFuzzJob), *each.second); });
    }
}

/// A query may rightly run for ever, but must stop when asked to.
void runQuery(std::string_view sql) {
    static const TracePtr trace = traceOfBytes(smallTrace());
    std::stop_source stop;
    const std::jthread timer([&](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, done, std::chrono::milliseconds(300),
                                               [] { return false; });
        stop.request_stop();
    });
    Job job = kFuzzJob;
    job.stop = stop.get_token();
    try {
        Query query({trace, 0, std::string(sql)}, job);
        const std::vector<std::string>& names = query.columnNames();
        require(std::set(names.begin(), names.end()).size() == names.size(),
                "a result's columns have names of their own");
        for (std::vector<Value> row; query.next(row); job.checkpoint())
            require(row.size() == names.size(), "a result's row has a value for each column");
    } catch (const Cancelled&) {
        return;
    }
}

void spellOut(const std::vector<std::string>& words) {
    const std::vector<std::string> spelt = spellOutGrapherWords(words);
    auto next = spelt.begin();
    for (const std::string& word : words) {
        if (word.starts_with('-'))
            continue;
        next = std::find(next, spelt.end(), word);
        require(next != spelt.end(), "grapher keeps its files and values, in their order");
        ++next;
    }
}

void search(std::string_view wanted) {
    const std::string plain = validUtf8(wanted);
    require(Pattern(plain, Pattern::Syntax::Plain).foundIn("(" + plain + ")"),
            "plain text is found where it is");
    static_cast<void>(Pattern(wanted, Pattern::Syntax::Regex).foundIn(wanted));
}

void placeInTime(const std::string& path) {
    require(isValidTime(originOf(path).timeBase.value_or(0)), "a path's time is within the limit");
}

} // namespace

/// The text's start tells which of the slower parsers it is for.
bool fuzzArguments(std::string_view text, Uses /*uses*/) {
    const auto after = [&](std::string_view word) { return text.substr(word.size()); };
    if (text.starts_with("record\n"))
        return succeeds([&] { recordAndLoad(after("record\n")); });
    if (text.starts_with("sql\n"))
        return succeeds([&] { runQuery(after("sql\n")); });
    if (text.starts_with("panel\n"))
        return succeeds([&] { setUpPanel(linesOf(after("panel\n"))); });
    if (text.starts_with("grapher\n"))
        return succeeds([&] { spellOut(linesOf(after("grapher\n"))); });
    if (text.starts_with("path\n"))
        return succeeds([&] { placeInTime(std::string(after("path\n"))); });
    if (text.starts_with("pattern\n"))
        return succeeds([&] { search(after("pattern\n")); });
    useAsText(text);
    return parseQuantity(text) || text.starts_with('{');
}

} // namespace stallview::test
