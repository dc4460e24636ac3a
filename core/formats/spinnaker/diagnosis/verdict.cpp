#include "core/formats/spinnaker/diagnosis/verdict.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/spinnaker/diagnosis/examination.h"
#include "core/formats/spinnaker/diagnosis/time_findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview::spinnaker {
namespace {

/// Makes a sentence or a title fit inside another sentence. "DMA queues" keeps its capital.
std::string asClause(std::string_view text) {
    if (text.ends_with('.'))
        text.remove_suffix(1);
    const bool isAcronym = text.size() < 2 || (text[1] >= 'A' && text[1] <= 'Z');
    return isAcronym ? std::string(text) : asciiLower(text.substr(0, 1)).append(text.substr(1));
}

bool deservesAction(const Finding& finding) {
    return finding.severity != Finding::Severity::Information;
}

/// Returns 0 if there is no such finding.
Nanos costOf(const Examination& found, std::string_view key) {
    for (const Finding& finding : found.slowness)
        if (finding.key == key)
            return finding.cost;
    return 0;
}

std::string failureSentence(const Finding& failure) {
    constexpr std::size_t kLongestQuote = 120;
    if (failure.key == "unfinished")
        return fmt::format("The script stops in {}{}.",
                           failure.resultsInDoubt ? failure.name : "its own code",
                           failure.resultsInDoubt ? ": it was killed, or is still running"
                                                  : " and has not called end()");
    if (failure.key == "failed_algorithms")
        return "The script hit a failure: " + failure.detail;
    const std::string_view message = failure.detail;
    return fmt::format("The script logged an error: \"{}\".",
                       elided(message.substr(0, message.find('\n')), kLongestQuote));
}

std::string troubleSentence(const std::vector<Finding>& trouble) {
    const Finding& worst = trouble.front();
    const auto others = std::count_if(trouble.begin() + 1, trouble.end(), deservesAction);
    return fmt::format(
        "{}: {}, worst on {}{}; {}.",
        worst.resultsInDoubt ? "The results are in doubt" : "The counters warn of trouble",
        asClause(worst.title), worst.name,
        others > 0 ? fmt::format(", with trouble in {}", formatCount(others, "more counter")) : "",
        asClause(worst.advice));
}

/// Names the largest part of the time, the simulation aside, and any large unaccounted part.
std::string largestParts(const Examination& found) {
    constexpr Nanos kPartsWorthAMention = 10;
    const ScriptTime& time = found.time;
    const Nanos unaccounted = time.unaccounted.total();
    std::string largest = "its own code";
    Nanos largestTime = time.ownCode.total();
    if (const auto ranked = time.algorithms.ranked();
        !ranked.empty() && ranked.front().total > largestTime) {
        largest = ranked.front().key;
        largestTime = ranked.front().total;
    }
    std::vector<std::string> parts;
    if (largestTime > 0 && largestTime >= unaccounted / 2)
        parts.push_back(fmt::format("{} takes {}", largest, time.share(largestTime)));
    const bool blamesWrites = costOf(found, kProvenanceWritesKey) > unaccounted / 2;
    if (unaccounted > 0 &&
        (parts.empty() || unaccounted >= time.span.length() / kPartsWorthAMention))
        parts.push_back(fmt::format(
            "{} is unaccounted{}", time.share(unaccounted),
            blamesWrites ? ", most likely the tools writing their log and timers to disk" : ""));
    return parts.empty() ? "" : fmt::format("; {}", fmt::join(parts, ", and "));
}

std::string timeSentence(const Script& script, const Examination& found) {
    const ScriptTime& time = found.time;
    if (!script.global)
        return "Where the time went is in global_provenance.sqlite3, which is not open.";
    if (script.global->hasLostSeconds())
        return "The timers cannot say where the time went: these tools dropped their whole "
               "seconds.";
    if (time.span.length() == 0)
        return "Nothing was timed here.";
    const std::string length = formatDuration(time.span.length());
    if (time.simulation.empty())
        return fmt::format("No simulation was timed in these {}{}.", length, largestParts(found));
    return fmt::format("Simulating takes {} of {}{}.", time.share(time.simulation.total()), length,
                       largestParts(found));
}

std::string remedySentence(const Finding& finding) {
    return fmt::format("{}: {} ({}).", finding.title, asClause(finding.advice),
                       describeGain(finding));
}

/// Closes a verdict that has found nothing to fix, and claims no more than the databases show.
std::string allClearSentence(const Script& script, const Examination& found) {
    constexpr Nanos kPartsWorthADoubt = 5;
    const Nanos span = found.time.span.length();
    const std::string counters = found.counters.clearCounters > 0
                                     ? "The counters that were gathered show no trouble"
                                     : "No counters say whether spikes were lost";
    if (span == 0 || script.global->hasLostSeconds())
        return counters + '.';
    if (costOf(found, kUnaccountedKey) > span / kPartsWorthADoubt)
        return counters + "; to see what the unaccounted time is, profile the script.";
    return counters + "; nothing in the timers needs fixing.";
}

/// What puts the results in doubt comes first, since speed is of no use to a wrong result.
std::string verdictOf(const Script& script, const Examination& found) {
    constexpr std::size_t kMostSentences = 3;
    std::vector<std::string> sentences;
    if (!found.failures.empty())
        sentences.push_back(failureSentence(found.failures.front()));
    if (const auto& trouble = found.counters.trouble;
        !trouble.empty() && deservesAction(trouble.front()))
        sentences.push_back(troubleSentence(trouble));
    const bool isSound = sentences.empty();
    sentences.push_back(timeSentence(script, found));
    const bool isSlow = !found.slowness.empty() && deservesAction(found.slowness.front());
    if (isSlow && sentences.size() < kMostSentences)
        sentences.push_back(remedySentence(found.slowness.front()));
    else if (isSound)
        sentences.push_back(allClearSentence(script, found));
    return fmt::format("{}", fmt::join(sentences, " "));
}

} // namespace

Diagnosis diagnoseScript(const TracePtr& run, TimeRange range, const Job& job) {
    const ScriptView view(run, requireScripts(*run).front(), range);
    const Examination found = examine(view, view.script().data, job);
    const TimeRange span = found.time.span;
    // Calls of run() differ in length from script to script, so only the whole is a unit of work.
    const Pace pace{.steady = span.length(),
                    .range = {view.onClock(span.begin), view.onClock(span.end)}};
    return {.job = view.script().name,
            .verdict = verdictOf(view.script(), found),
            .budget = budgetOf(view, found.time),
            .findings = found.findings(),
            .pace = pace,
            .unfinished = found.unfinished};
}

} // namespace stallview::spinnaker
