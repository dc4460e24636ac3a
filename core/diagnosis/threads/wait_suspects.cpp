#include "core/base/units.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/phrases.h"
#include "core/diagnosis/threads/suspects.h"
#include "core/import/runs.h"

#include <fmt/format.h>

// The findings in which a worker waits for something that is no other worker.
namespace stallview {
namespace {

struct OwnWaits : PauseGroup {
    std::string_view kind;
    std::string_view name; ///< of the longest
    SliceRole role = SliceRole::None;
};

/// Returns the code in which the waits are mostly spent, from the longest of them.
std::optional<CodeTimes::Entry> codeInside(const ThreadRun& run, const OwnWaits& waits) {
    constexpr std::size_t kMostSampled = 64;
    constexpr Nanos kSamples = 16;
    std::vector<std::pair<TimeRange, LaneId>> longest;
    for (const auto& [lane, ranges] : waits.withoutThem.removed) {
        for (const TimeRange range : ranges)
            longest.emplace_back(range, lane);
    }
    std::stable_sort(longest.begin(), longest.end(), [](const auto& a, const auto& b) {
        return a.first.length() > b.first.length();
    });
    CodeTimes profile;
    for (std::size_t i = 0; i < std::min(longest.size(), kMostSampled); ++i)
        sampleCode(profile, run.trace, longest[i].second, longest[i].first, kSamples);
    const std::optional<CodeTimes::Entry> most = largestExcess(profile, {});
    return most && most->key != 0 ? most : std::nullopt;
}

bool lacksRanks(const Trace& run) {
    std::set<std::string_view> ranks;
    for (const Source& source : run.sources)
        ranks.insert(source.node);
    return worldSizeOf(run.sources.front()) > static_cast<std::int64_t>(ranks.size());
}

void describeLoader(const ThreadRun& run, const std::optional<CodeTimes::Entry>& code,
                    Finding& finding) {
    const bool hasWorkers = hasRole(run.trace, SliceRole::Prefetch);
    const bool isOwnCode =
        code && labelAt(run.trace, code->example).role == SliceRole::OwnCode && !hasWorkers;
    finding.key = "slow_loader";
    finding.title =
        isOwnCode ? "The DataLoader holds the steps up, in " + mention(run.trace.strings[code->key])
                  : "Loading data holds the steps up, in " + mention(finding.name);
    if (isOwnCode)
        finding.name = culpritName(run.trace, code->key);
    finding.advice = hasWorkers ? "The loader's own workers, which are not in the trace, do not "
                                  "keep up: add more, or make each sample cheaper."
                                : "Load ahead in workers (num_workers in PyTorch, prefetch in "
                                  "tf.data), so that loading overlaps the steps.";
}

void describeFileAccess(const OwnWaits& waits, const std::string& where, Finding& finding) {
    const bool reads = waits.role == SliceRole::FileRead;
    const bool writes = waits.role == SliceRole::FileWrite;
    finding.key = "file_access";
    finding.title = fmt::format("{} the run up, in {}{}",
                                reads    ? "Reading files holds"
                                : writes ? "Writing files holds"
                                         : "File metadata holds",
                                mention(finding.name), where);
    finding.advice = reads    ? "Read ahead on other threads so that reading overlaps the work, or "
                                "stage the files on quicker storage."
                     : writes ? "Write on another thread, or less often."
                              : "Keep files open, and use fewer and larger ones.";
}

Suspect describeOwnWaits(const ThreadRun& run, const OwnWaits& waits) {
    const std::string_view name = waits.name;
    const std::optional<CodeTimes::Entry> code = codeInside(run, waits);
    const bool hasCaller = code && run.trace.strings[code->key] != name;
    const std::string caller = mention(hasCaller ? run.trace.strings[code->key] : name);
    const std::string where = hasCaller ? " under " + caller : "";
    Finding finding{.detail = fmt::format("{} {} of the time of {}.",
                                          formatCount(waits.ranges.size(), "wait") +
                                              (waits.ranges.size() == 1 ? " takes" : " take"),
                                          waits.share(run), waits.who(run)),
                    .link = waits.longest->link(),
                    .name = std::string(name),
                    .cost = waits.total / static_cast<Nanos>(waits.lanes.size()),
                    .bound = true,
                    .evidence = Evidence::Proven};
    if (waits.kind == kind::kInput) {
        describeLoader(run, code, finding);
    } else if (waits.kind == kind::kFileAccess) {
        describeFileAccess(waits, where, finding);
    } else if (waits.kind == kind::kSleep) {
        finding.key = "sleep";
        finding.title = "The run sleeps in " + caller;
        finding.name = code ? culpritName(run.trace, code->key) : finding.name;
        finding.advice = "Shorten the sleep, wait for the event that it stands for, or overlap it "
                         "with other work.";
    } else if (waits.kind == kind::kCommunication && lacksRanks(run.trace)) {
        finding.key = "unexplained_wait";
        finding.title =
            fmt::format("The waits in {} may be for a rank whose trace is missing", mention(name));
        finding.advice =
            "Open the traces of all ranks together, to tell a late rank from slow communication.";
        finding.evidence = Evidence::None;
    } else if (waits.kind == kind::kCommunication) {
        finding.key = "communication";
        finding.title = "Ranks wait for communication in " + mention(name);
        finding.advice = "Send less or less often, or do other work while it runs.";
    } else {
        finding.key = "unexplained_wait";
        finding.title =
            fmt::format("The trace does not show what {}{} waits for", mention(name), where);
        finding.advice = "Record the process or service that it waits for too.";
        finding.evidence = Evidence::None;
    }
    return {std::move(finding), code ? code->key : 0};
}

} // namespace

void suspectOwnWaits(const ThreadRun& run, Suspects& suspects, const Job& job) {
    const Trace& trace = run.trace;
    // A sleep is known by its caller, a loader's calls are all one, and the rest go by their names.
    std::map<std::pair<std::string_view, StringId>, OwnWaits> groups;
    for (const Pause& pause : run.pauses) {
        const WaitReason& reason = pause.reason;
        const CollectiveCall* call = reason.collective.call;
        if (reason.wakeUp || pause.neverEnded || reason.kind == kind::kJoin ||
            (call == nullptr && (!reason.own || reason.kind == kind::kStraggler)))
            continue;
        const Label own = call != nullptr ? Label{call->name} : labelAt(trace, *reason.own);
        if (own.role == SliceRole::Negotiation)
            continue;
        const std::string_view cause = call != nullptr ? kind::kCommunication : reason.kind;
        const StringId key = cause == kind::kInput ? 0
                             : cause == kind::kSleep
                                 ? labelAt(trace, tellingFrame(trace, *reason.own)).name
                                 : own.name;
        OwnWaits& waits = groups[{cause, key}];
        waits.kind = cause;
        waits.role = own.role;
        waits.add(pause, reason.kind == kind::kStraggler
                             ? TimeRange{pause.explained().end, pause.range.end}
                             : pause.range);
        if (waits.longest == &pause)
            waits.name = trace.strings[own.name];
    }
    for (const auto& [key, waits] : largestGroups(groups)) {
        Suspect suspect = describeOwnWaits(run, *waits);
        suspect.finding.speedup = replayedSpeedup(run, waits->withoutThem, job);
        suspects.push_back(std::move(suspect));
    }
}

} // namespace stallview
