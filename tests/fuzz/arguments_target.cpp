// The small parsers, of what people type on a command line, in a field or into a pipe.
#include "app/commands/grapher_words.h"
#include "core/analysis/argument_tree.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/cmssw/simulation.h"
#include "core/formats/darshan/simulation/simulation.h"
#include "core/formats/registry.h"
#include "core/formats/spinnaker/placement.h"
#include "core/formats/spinnaker/record/recorder.h"
#include "core/import/origin.h"
#include "core/load/loader.h"
#include "core/sql/query.h"
#include "tests/fuzz/recorded_script.h"
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"
#include "tests/support/small_trace.h"

#include <condition_variable>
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
    bool parsed = succeeds([&] { static_cast<void>(formatDuration(parseDuration(text))); });
    parsed |= succeeds([&] { static_cast<void>(formatBytes(parseByteSize(text))); });
    for (const Nanos start : {-kTimeLimit, Nanos{0}, kTimeLimit})
        parsed |= succeeds([&] { static_cast<void>(formatWallClock(parseTime(text, start))); });
    parsed |= spinnaker::parseLogStamp(text) || spinnaker::parseClockDuration(text);
    return parsed;
}

/// These take any bytes.
void useAsText(std::string_view text) {
    std::string json;
    appendJsonString(json, text);
    static_cast<void>(escapedMarkup(printable(elided(validUtf8(text), 9))));
    static_cast<void>(naturalLess(text, text.substr(text.size() / 2)));
    static_cast<void>(typedValue(text));
    static_cast<void>(argumentTree(text, 20));
}

TracePtr recordAndLoad(std::string_view lines) {
    const std::vector<spinnaker::Insert> inserts = spinnaker::parseInserts(lines);
    const Scratch folder;
    spinnaker::record(folder.path(), inserts);
    return loadTrace({.paths = {folder.path()}}, kFuzzJob);
}

/// A panel's key on the first line, then a KEY=VALUE on each.
void setUpPanel(const std::vector<std::string>& lines) {
    static const std::vector<Panel> panels = [] {
        cmssw::SimulatedJob job = cmssw::demoJob();
        job.events = 2;
        std::vector<Panel> all;
        for (const TracePtr& trace :
             {traceOfBytes(cmssw::simulateLog(job)), recordAndLoad(kEveryInsert),
              traceOfBytes(darshan::simulateLog({.ranks = 2, .steps = 1}, kFuzzJob))}) {
            for (Panel& panel : formatOf(*trace).panels(trace, {0}))
                all.push_back(std::move(panel));
        }
        return all;
    }();
    PanelSettings settings;
    for (const std::string& line : lines)
        settings[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    for (const Panel& panel : panels) {
        if (!lines.empty() && panel.key == lines.front())
            succeeds([&] { panel.compute(settings, kFuzzJob); });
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
        for (std::vector<Value> row; query.next(row);)
            job.checkpoint();
    } catch (const Cancelled&) {
        return;
    }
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
        return succeeds(
            [&] { static_cast<void>(spellOutGrapherWords(linesOf(after("grapher\n")))); });
    if (text.starts_with("path\n"))
        return succeeds([&] { static_cast<void>(originOf(std::string(after("path\n")))); });
    if (text.starts_with("pattern\n")) {
        return succeeds([&] {
            static_cast<void>(Pattern(after("pattern\n"), Pattern::Syntax::Regex).foundIn(text));
        });
    }
    useAsText(text);
    return parseQuantity(text) || text.starts_with('{');
}

} // namespace stallview::test
