#include "app/commands/common_options.h"
#include "app/commands/terminal.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/diagnosis/causes.h"
#include "core/formats/answers.h"
#include "core/write/table_writer.h"

#include <fmt/format.h>

namespace stallview {
namespace {

std::string causesAsText(const Trace& trace, const StallSet& stalls, const CauseTotals& totals,
                         const Explainer* explainer) {
    std::string out = printable(describeRule(trace.rule, stalls.threshold)) + "\n";
    if (totals.causes.empty())
        return out + "There are none, so there is nothing to explain.\n";
    Table table = causeTable(totals);
    for (std::vector<Value>& row : table.rows)
        row[1] = elided(std::get<std::string>(row[1]), 64);
    out += fmt::format("Lanes were stalled for {} in all.\n\n{}", formatDuration(totals.stalled),
                       toText(table));
    const Stall& worst = totals.causes.front().worst;
    const std::string sentence =
        explainer != nullptr ? explainer->explain(worst, Explainer::Detail::Full).sentence : "";
    if (!sentence.empty())
        out += fmt::format("\nThe first cause's worst stall, at {} on {}:\n{}\n",
                           formatDuration(worst.start - trace.start()),
                           printable(trace.lanePath(worst.lane)), printable(sentence));
    return out;
}

int runWhy(const Arguments& arguments) {
    const Job job = jobOf(arguments);
    const TracePtr trace = loadOperands(arguments);
    const TimeRange range = rangeOf(arguments, *trace);
    const StallSet stalls = findStalls(*trace, thresholdOf(arguments, *trace), range, job);
    const auto explainer = stalls.stalls.empty() ? nullptr : explainerOf(trace, job);
    const CauseTotals totals = totalCauses(stalls, explainer.get(), range, job);
    if (styleOf(arguments) == OutputStyle::Json) {
        std::string out;
        JsonWriter json(out);
        json.beginObject()
            .key("stalled_ns")
            .integer(totals.stalled)
            .key("threshold_ns")
            .integer(stalls.threshold);
        writeJson(json.key("causes"), causeTable(totals));
        json.endObject();
        printResult(out + "\n");
    } else {
        printResult(styleOf(arguments) == OutputStyle::Csv
                        ? toCsv(causeTable(totals))
                        : causesAsText(*trace, stalls, totals, explainer.get()));
    }
    return ExitDone;
}

} // namespace

Command whyCommand() {
    return {.name = "why",
            .summary = "Total the stalled time by cause, largest first",
            .options = thresholdOption() + rangeOptions() + styleOptions() + loadOptions(),
            .run = runWhy};
}

} // namespace stallview
