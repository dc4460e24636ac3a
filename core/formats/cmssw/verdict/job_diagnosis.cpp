#include "core/formats/cmssw/verdict/job_diagnosis.h"

#include "core/base/units.h"
#include "core/formats/cmssw/slice_scan.h"
#include "core/formats/cmssw/verdict/limit_words.h"
#include "core/formats/cmssw/verdict/thread_budget.h"

#include <cctype>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview::cmssw {
namespace {

/// Start-up or shut-down gets a finding from this share of the job.
constexpr double kNotableOverheadShare = 0.1;
/// A call or wait that is open for this share of the job when the log ends suggests a hang.
constexpr double kHangShare = 0.5;
constexpr double kWholeShare = 0.999;

std::string capitalised(std::string text) {
    if (!text.empty())
        text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

std::string methodSentence(const WhatIf& whatIf) {
    if (whatIf.isTrusted())
        return " The gain is a bound, since only excerpts of this long log were replayed.";
    if (!whatIf.replayError())
        return " The gain is a bound, since there are too few events to replay.";
    return fmt::format(" The gain is a bound, since a replay misses the recorded length by {}.",
                       formatPercent(std::abs(*whatIf.replayError())));
}

/// What a sentence calls the limit, where the finding's name alone would not say what it is.
std::string shortNameOf(const Finding& finding) {
    if (finding.key == "delayed_reads")
        return "delayed reads";
    if (finding.key == "shared_resource")
        return "the resource of " + finding.name.substr(0, finding.name.find(','));
    return finding.key == "slow_source" ? "the source" : finding.name;
}

LimitWords describeSet(const std::vector<LimitWords>& members) {
    std::vector<std::string> names;
    std::vector<std::string> limits;
    std::vector<std::string> remedies;
    LimitWords words{{.key = "several_limits", .link = members.front().finding.link}};
    Finding& set = words.finding;
    for (const LimitWords& member : members) {
        names.push_back(member.finding.name);
        limits.push_back(shortNameOf(member.finding));
        remedies.push_back(member.remedy);
        set.detail.append(member.finding.title).append(". ");
        set.evidence = std::max(set.evidence, member.finding.evidence);
    }
    set.title = fmt::format("Fixing one limit uncovers the next: {}", proseList(limits));
    set.name = fmt::format("{}", fmt::join(names, ", "));
    set.detail += "Each alone gains much less than all together.";
    set.advice = fmt::format("Fix them together: {}.", fmt::join(remedies, "; "));
    words.remedy = members.size() == 2 ? "fixing both" : "fixing all of them";
    return words;
}

LimitWords describeGainOf(const Trace& run, const JobModel& model, const WhatIf& whatIf,
                          const Gain& gain) {
    std::vector<LimitWords> members;
    members.reserve(gain.limits.size());
    for (const Limit limit : gain.limits)
        members.push_back(describeLimit(run, model, whatIf, limit));
    LimitWords words = members.size() == 1 ? members.front() : describeSet(members);
    words.finding.cost = gain.saved;
    words.finding.speedup = speedupFrom(model.span.length(), gain.saved);
    words.finding.bound = gain.bound;
    // A stretch that is lost as a whole has no length left to compare with.
    if (static_cast<double>(gain.saved) >= kWholeShare * static_cast<double>(model.span.length())) {
        words.finding.speedup.reset();
        words.finding.bound = false;
        words.finding.severity = Finding::Severity::Problem;
    } else if (gain.bound) {
        words.finding.detail += methodSentence(whatIf);
    }
    return words;
}

/// The call with the most time in `range` among those whose labels pass `test`.
template <class Test>
std::optional<Slice> longestCallIn(const Trace& run, TimeRange range, const Test& test) {
    const auto chosen = labelsWhere(run, test);
    std::optional<Slice> longest;
    for (const Lane& lane : run.lanes) {
        for (const Row& row : lane.rows) {
            row.forEach(row.touching(range), [&](const Slice& slice, std::size_t) {
                if (chosen[slice.label] != 0 &&
                    slice.range().overlap(range) > (longest ? longest->range().overlap(range) : 0))
                    longest = slice;
            });
        }
    }
    return longest;
}

/// For the start-up or the shut-down, which is what `name` says.
LimitWords describeOverhead(const Trace& run, const JobModel& model, const std::string& name,
                            TimeRange range) {
    const double share =
        static_cast<double>(range.length()) / static_cast<double>(model.span.length());
    Finding finding{.key = name == "start-up" ? "start_up" : "shut_down",
                    .title = fmt::format("{} takes {}, which is {} of the time", capitalised(name),
                                         formatDuration(range.length()), formatPercent(share)),
                    .detail = "No logged call covers much of it.",
                    .link = Link{.range = range},
                    .name = name,
                    .advice = "A job pays this once, so give each job more events.",
                    .cost = range.length(),
                    .speedup = speedupFrom(model.span.length(), range.length()),
                    .bound = true};
    const auto longest = longestCallIn(run, range, [&](LabelId id) {
        return holdsThread(run, id) || run.category(id) == phaseName(Phase::StartUp);
    });
    if (longest && longest->duration > range.length() / 10) {
        finding.name = run.name(longest->label);
        finding.detail =
            fmt::format("Its longest step is {} in {}, at {}.", finding.name,
                        run.category(longest->label), formatDuration(longest->duration));
    }
    if (range == model.span) {
        finding.speedup.reset();
        finding.bound = false;
        finding.severity = Finding::Severity::Problem;
    }
    return {std::move(finding), fmt::format("a shorter {}", name)};
}

Finding describeEarlyEnd(const Trace& run, const JobModel& model) {
    const std::vector<LoopEvent>& events = model.outline.events;
    const auto open = static_cast<std::uint64_t>(std::count_if(
        events.begin(), events.end(), [](const LoopEvent& event) { return !event.finished; }));
    const TimeRange whole = model.outline.span;
    Finding finding{
        .key = "unfinished_job",
        .severity = Finding::Severity::Warning,
        .title = "The job was killed, or is still running",
        .detail = fmt::format("Its log stops after {}, with {} still open, so it has no shut-down.",
                              formatCount(events.size() - open, "event"), open),
        .link = Link{.range = TimeRange{whole.end - whole.length() / 20, whole.end}},
        .name = "job",
        .advice = "Look in the batch system's log for a limit on time or memory.",
        .evidence = Evidence::Proven};
    const auto noteHang = [&](LabelId label, TimeRange range, std::string_view doing) {
        if (static_cast<double>(range.length()) <
                kHangShare * static_cast<double>(whole.length()) ||
            range.length() <= std::max(finding.cost, kSecond))
            return;
        finding.name = run.name(label);
        finding.severity = Finding::Severity::Problem;
        finding.cost = range.length();
        finding.title = fmt::format("The job hung: {} has been {} for {}", finding.name, doing,
                                    formatDuration(range.length()));
        finding.link = Link{.range = range};
        finding.advice =
            "Take a stack trace of all threads while it hangs, to see what it waits for.";
    };
    const TimeRange end{whole.end - 1, whole.end};
    for (const Lane& lane : run.lanes) {
        for (const Row& row : lane.rows) {
            row.forEach(row.touching(end), [&](const Slice& slice, std::size_t) {
                if (run.isUnfinished(slice.label) && run.state(slice.label).role != StateRole::Span)
                    noteHang(slice.label, slice.range(), "running");
            });
        }
        lane.waits.forEach(end, kSecond, [&](const Wait& wait, std::size_t) {
            if (run.isUnfinished(wait.label))
                noteHang(wait.label, wait.range(), "waiting to start");
        });
    }
    return finding;
}

std::string_view nounFor(const JobModel& model) {
    return model.span == model.outline.span ? "job" : "stretch";
}

std::string healthyVerdict(const Trace& run, const JobModel& model, const Budget& budget) {
    if (model.capacity() <= 0)
        return "No event is processed in this time.";
    const double busy = std::min(1.0, model.work.onThreads / model.capacity());
    std::string text =
        fmt::format("No limit costs this {} much: it keeps {} {} busy at {} events a second.",
                    nounFor(model), formatCount(budget.resources, "thread"), formatPercent(busy),
                    formatRate(model.eventsPerSecond()));
    const auto lost = std::find_if(budget.parts.begin(), budget.parts.end(),
                                   [](const BudgetPart& part) { return part.lost; });
    constexpr double kWellUsed = 0.85;
    if (busy < kWellUsed && lost != budget.parts.end())
        text += fmt::format(" Most of the unused time is booked to \"{}\", but no single change "
                            "would win much of it.",
                            lost->kind);
    for (const auto& [module, time] : largestOf(model.work.events, 1))
        text +=
            fmt::format(" To go faster it needs more cores or quicker modules, of which {} takes "
                        "the most, with {} of the work.",
                        run.strings[module], formatPercent(time / model.work.onThreads));
    return text;
}

std::string limitedVerdict(const JobModel& model, const LimitWords& first) {
    const Finding& finding = first.finding;
    if (!finding.speedup)
        return fmt::format("{}. All of this {} is lost to that.", finding.title, nounFor(model));
    const bool isWhole = model.span == model.outline.span;
    return fmt::format("{}. {} {} make {} {}.", finding.title, capitalised(first.remedy),
                       finding.bound ? "could" : "would", isWhole ? "the job" : "this stretch",
                       describeGain(finding));
}

} // namespace

Diagnosis diagnoseJob(const Trace& run, TimeRange range, const Job& job) {
    const JobModel model = modelOf(run, range, job);
    const WhatIf whatIf(model, job);
    const TimeRange startUp{model.span.begin, model.loop.begin};
    const TimeRange shutDown{model.loop.end, model.span.end};
    Diagnosis diagnosis{.job = run.sources.empty() ? "" : run.sources[0].node,
                        .budget = threadBudget(run, model),
                        .pace = {"event", model.events, model.loop.length(), model.loop,
                                 startUp.length(), shutDown.length()},
                        .unfinished = isCutShort(run)};
    if (model.events == 0)
        diagnosis.pace = {.steady = model.span.length(), .range = model.span};

    std::vector<LimitWords> limits;
    for (const Gain& gain : whatIf.gainsWorthKnowing())
        limits.push_back(describeGainOf(run, model, whatIf, gain));
    for (const auto& [name, part] :
         {std::pair("start-up", startUp), std::pair("shut-down", shutDown)}) {
        if (static_cast<double>(part.length()) >
            kNotableOverheadShare * static_cast<double>(model.span.length()))
            limits.push_back(describeOverhead(run, model, name, part));
    }
    diagnosis.findings.reserve(limits.size() + 1);
    for (const LimitWords& words : limits)
        diagnosis.findings.push_back(words.finding);
    rankFindings(diagnosis.findings);

    if (diagnosis.findings.empty() ||
        diagnosis.findings[0].severity == Finding::Severity::Information)
        diagnosis.verdict = healthyVerdict(run, model, diagnosis.budget);
    else
        diagnosis.verdict = limitedVerdict(
            model, *std::find_if(limits.begin(), limits.end(), [&](const LimitWords& words) {
                return words.finding.title == diagnosis.findings[0].title;
            }));
    if (model.span.length() == 0)
        diagnosis.verdict = "The log shows nothing in this time.";

    for (const Diagnostic& trouble : run.diagnostics.all()) {
        if (trouble.key == kDroppedLinesKey)
            diagnosis.verdict +=
                fmt::format(" These figures are rough, since the logger dropped {}.",
                            formatCount(trouble.count, "line"));
    }

    if (diagnosis.unfinished && !run.partial && model.span.end == model.outline.span.end) {
        Finding end = describeEarlyEnd(run, model);
        // The rest of a job that hung says little, so the hang stands alone.
        if (end.severity == Finding::Severity::Problem)
            diagnosis.findings.clear();
        diagnosis.verdict = fmt::format(
            "{}. {}", end.title,
            end.severity == Finding::Severity::Problem ? end.detail : diagnosis.verdict);
        diagnosis.findings.push_back(std::move(end));
    }
    return diagnosis;
}

} // namespace stallview::cmssw
