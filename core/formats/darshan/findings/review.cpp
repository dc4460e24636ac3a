#include "core/formats/darshan/findings/review.h"

#include "core/base/stable_sort.h"
#include "core/diagnosis/diagnosis.h"

#include <algorithm>
#include <cassert>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

namespace stallview::darshan {
namespace {

constexpr double kLeastShare = 0.01;
constexpr double kLeastSeconds = 0.05;
/// Once more than this of a timer is explained, the rest is left alone.
constexpr double kMostlyExplained = 0.5;
constexpr std::size_t kMostNamedFiles = 3;

bool savesMore(const Saving::OnFile& a, const Saving::OnFile& b) {
    return a.seconds > b.seconds;
}

/// Adds to the file's entry if it is the last one, as it is when both directions are offered.
void noteFile(Saving& saving, const FileUse& file, const ByTimer& shares, double seconds) {
    if (saving.files.empty() || saving.files.back().file != &file)
        saving.files.push_back({&file});
    saving.files.back().seconds += seconds;
    for (const Timer timer : kTimers)
        saving.files.back().shares[timer] += shares[timer];
}

/// Returns the filePattern() that all of the files have, if it tells them from their neighbours.
std::optional<std::string> sharedPattern(const std::vector<Saving::OnFile>& files) {
    std::string pattern = filePattern(files.front().file->name);
    const auto fits = [&](const Saving::OnFile& one) {
        return filePattern(one.file->name) == pattern;
    };
    if (pattern.ends_with("/*") || !std::all_of(files.begin(), files.end(), fits))
        return {};
    return pattern;
}

std::string regexOfPattern(std::string_view pattern) {
    std::string regex = RE2::QuoteMeta({pattern.data(), pattern.size()});
    RE2::GlobalReplace(&regex, R"(\\\*)", "[0-9]+");
    return '^' + regex + '$';
}

} // namespace

const Saving::OnFile& Saving::worst() const {
    assert(!files.empty());
    return *std::min_element(files.begin(), files.end(), savesMore);
}

std::vector<Saving::OnFile> Saving::notable() const {
    std::vector<OnFile> some = files;
    std::erase_if(
        some, [least = worst().seconds / 100](const OnFile& one) { return one.seconds < least; });
    stableSort(some, savesMore);
    return some;
}

std::string Saving::label() const {
    const std::vector<OnFile> named = notable();
    const std::string& first = named.front().file->name;
    if (named.size() == 1)
        return baseName(first);
    if (const std::optional<std::string> pattern = sharedPattern(named))
        return fmt::format("{} ({})", baseName(*pattern), formatCount(named.size(), "file"));
    return fmt::format("{} and {}", baseName(first), formatCount(named.size() - 1, "other file"));
}

Link Saving::linkToCalls(std::string chart, const LayerUse& layer) const {
    const std::vector<OnFile> named = notable();
    Link records = worst().file->link({}, &layer);
    if (records.panel.empty())
        return records;
    std::string name = records.settings["name"];
    if (named.size() > 1) {
        const std::optional<std::string> pattern = sharedPattern(named);
        name = pattern ? regexOfPattern(*pattern) : "";
    }
    return {"operations",
            {{"log", records.settings["log"]},
             {"module", records.settings["module"]},
             {"name", std::move(name)},
             {"chart", std::move(chart)}}};
}

Review::Review(const RunIo& ofRun, const Job& limits) : run(ofRun), job(limits), m_io(ofRun.io) {}

double Review::toWall() const {
    return run.seconds() / std::max({run.seconds(), ioSeconds(), kLeastSeconds});
}

ByTimer Review::unexplained(const FileUse& file) const {
    const auto found = m_unexplained.find(&file);
    ByTimer shares = found == m_unexplained.end() ? kAllTimers : found->second;
    for (double& share : shares)
        share = share < kMostlyExplained ? 0 : share;
    return shares;
}

void Review::offer(Saving& saving, const FileUse& file, ByTimer shares) const {
    const ByTimer left = unexplained(file);
    for (const Timer timer : kTimers)
        shares[timer] = shares[timer] > 0 ? std::min(shares[timer], left[timer]) : 0;
    if (sumOf(shares) == 0)
        return;
    if (const double seconds = file.chiefLayer().slowest(shares); seconds > 0) {
        saving.time.add(file.chiefLayer(), shares);
        noteFile(saving, file, shares, seconds);
    }
}

void Review::offerWallTime(Saving& saving, const FileUse& file, std::size_t timer,
                           double seconds) const {
    seconds *= unexplained(file)[timer];
    if (seconds <= 0)
        return;
    // Groups of ranks with a file each are held up side by side, so their times do not add up.
    for (const RankUse& user : file.chiefLayer().users) {
        saving.time.add(user.rank, seconds);
        saving.betweenCalls.add(user.rank, std::max(0.0, seconds - user.seconds[timer]));
    }
    noteFile(saving, file,
             only(timer, seconds / std::max(seconds, file.chiefLayer().slowest(only(timer)))),
             seconds);
}

bool Review::matters(const RankSeconds& time) const {
    return run.wallSeconds(time) * toWall() >= std::max(kLeastSeconds, kLeastShare * run.seconds());
}

double Review::secondsGained(const RankSeconds& saved) const {
    RankSeconds left = m_io;
    left.shared -= saved.shared;
    for (const auto& [rank, seconds] : saved.own)
        left.own[rank] -= seconds;
    return std::max(0.0, ioSeconds() - run.wallSeconds(left)) * toWall();
}

double Review::speedupOf(double gainedSeconds) const {
    return speedupFrom(run.span.length(), clampedNanos(gainedSeconds));
}

Finding Review::findingOf(const Saving& saving, CauseText cause) const {
    const double cost = std::min(run.seconds(), run.wallSeconds(saving.time) * toWall());
    Finding finding{std::move(cause.key),
                    Finding::Severity::Information,
                    std::move(cause.title),
                    fmt::format("{} This costs {}, {} of the run.", cause.detail, secondsText(cost),
                                formatShare(run.shareOf(cost))),
                    std::move(cause.link),
                    std::move(cause.name),
                    std::move(cause.advice),
                    clampedNanos(cost)};
    finding.evidence = cause.evidence;
    if (finding.name.empty()) {
        const std::vector<Saving::OnFile> files = saving.notable();
        for (std::size_t i = 0; i < std::min(files.size(), kMostNamedFiles); ++i)
            finding.name.append(i > 0 ? ", " : "").append(files[i].file->name);
    }
    return finding;
}

void Review::report(const Saving& saving, CauseText cause) {
    m_io.add(saving.betweenCalls);
    const double gained = secondsGained(saving.time);
    Finding finding = findingOf(saving, cause);
    finding.speedup = speedupOf(gained);
    // Timers that were scaled to fit the job say only how long calls may have held it up.
    finding.bound =
        cause.bound || run.logs.size() > 1 || !run.logs.front().log->health.overlapScales.empty();
    add(std::move(finding), std::move(cause.remedy));
    for (const Saving::OnFile& one : saving.files) {
        ByTimer& left = m_unexplained.try_emplace(one.file, kAllTimers).first->second;
        for (const Timer timer : kTimers)
            left[timer] -= one.shares[timer];
    }
    m_gainedApart += gained;
    m_allSaved.add(saving.time);
}

void Review::mention(const Saving& saving, CauseText cause) {
    add(findingOf(saving, std::move(cause)));
}

void Review::add(Finding finding, std::string remedy) {
    m_remedies[finding.title] = std::move(remedy);
    findings.push_back(std::move(finding));
}

void Review::reportCombination() {
    constexpr double kMuchMore = 1.5;
    constexpr double kLeastGain = 0.1;
    const double gained = secondsGained(m_allSaved);
    if (gained < kMuchMore * m_gainedApart || run.shareOf(gained) < kLeastGain)
        return;
    std::vector<std::string_view> names;
    std::vector<std::string_view> titles;
    for (const Finding& finding : findings) {
        if (!finding.speedup)
            continue;
        names.push_back(finding.name);
        titles.push_back(finding.title);
    }
    add({.key = "combined",
         .title = fmt::format("{} causes hold up different ranks at the same time", names.size()),
         .detail = fmt::format(
             "Fixing one alone gains little, because the job then waits for the next: {}.",
             fmt::join(titles, "; ")),
         .link = findings.front().link,
         .name = fmt::format("{}", fmt::join(names, ", ")),
         .advice = "Follow the advice of each of these findings.",
         .cost = clampedNanos(gained),
         .speedup = speedupOf(gained),
         .bound = true},
        "Fixing them together");
}

double shareInMainLayer(const FileUse& file, const ByTimer& timers, double share) {
    constexpr double kSetsThePace = 0.25;
    if (!file.usesMpiIo())
        return share;
    const double above = file.mpi.slowest(timers);
    const double part = above > 0 ? file.system.slowest(timers) / above : 0;
    return part >= kSetsThePace ? share : share * part;
}

} // namespace stallview::darshan
