#include "core/base/quantile.h"
#include "core/formats/darshan/findings/rules.h"
#include "core/formats/darshan/findings/storage_targets.h"

#include <bit>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview::darshan {
namespace {

constexpr std::size_t kFewestPeers = 4;
constexpr double kSlowTargetFactor = 3;
/// A target is to blame if nearly all that lies on it is slow, and chance does not explain that.
constexpr double kNearlyAll = 0.8;
constexpr double kMostChance = 0.05;
constexpr double kFewestTracedCalls = 8;
constexpr std::size_t kMostSlowTargets = 8;

constexpr double kBytesForEachStripe = 256 * kMebibyte;
constexpr double kMostAdvisedStripes = 64;
/// A target that moves less than this each second is waiting for something else.
constexpr double kLeastTargetRate = 10 * kMebibyte;

/// A sample, and how long it would take at the median rate of others like it.
struct RatedSample {
    const TargetSample* sample = nullptr;
    double usualSeconds = 0;
    bool blamed = false;

    [[nodiscard]] bool isSlow() const { return sample->seconds > kSlowTargetFactor * usualSeconds; }
    [[nodiscard]] double excess() const { return sample->seconds - usualSeconds; }
};

/// Compares only samples of one file system and direction whose calls are of about one size.
std::vector<RatedSample> rateSamples(const std::vector<TargetSample>& samples) {
    std::map<std::tuple<std::string_view, Direction, int>, std::vector<const TargetSample*>> peers;
    for (const TargetSample& sample : samples)
        if (sample.bytes >= kMebibyte && sample.seconds > 0)
            peers[{sample.file->mount, sample.direction,
                   std::ilogb(sample.bytes / std::max(sample.calls, 1.0)) / 2}]
                .push_back(&sample);
    std::vector<RatedSample> rated;
    for (const auto& [key, alike] : peers) {
        if (alike.size() < kFewestPeers)
            continue;
        std::vector<double> secondsPerByte;
        secondsPerByte.reserve(alike.size());
        for (const TargetSample* sample : alike)
            secondsPerByte.push_back(sample->seconds / sample->bytes);
        const double usual = quantileOf(secondsPerByte, 0.5);
        for (const TargetSample* sample : alike)
            rated.push_back({sample, usual * sample->bytes});
    }
    return rated;
}

/// Returns the target that accounts for most of the excess time that is not blamed yet.
std::optional<Target> slowestTarget(const std::vector<RatedSample>& rated) {
    struct Tally {
        double samples = 0;
        double slow = 0;
        double slowTracedCalls = 0;
        double excess = 0;
    };
    std::map<std::pair<Target, Direction>, Tally> tallies;
    double slowShare = 0;
    for (const RatedSample& one : rated) {
        if (one.blamed)
            continue;
        slowShare += one.isSlow() ? 1 / static_cast<double>(rated.size()) : 0;
        for (const auto& [target, share] : one.sample->shares) {
            Tally& tally = tallies[{target, one.sample->direction}];
            ++tally.samples;
            if (!one.isSlow())
                continue;
            ++tally.slow;
            tally.slowTracedCalls += one.sample->isTraced ? one.sample->calls : 0;
            tally.excess += one.excess();
        }
    }
    std::optional<Target> slowest;
    double most = 0;
    for (const auto& [key, tally] : tallies) {
        const double chance = std::pow(slowShare, tally.slow) * static_cast<double>(tallies.size());
        const bool isSure =
            (tally.slow > 1 && chance < kMostChance) || tally.slowTracedCalls >= kFewestTracedCalls;
        if (isSure && tally.slow >= kNearlyAll * tally.samples && tally.excess > most) {
            slowest = key.first;
            most = tally.excess;
        }
    }
    return slowest;
}

/// Returns the stripe count that the file's size and ranks call for.
double advisedStripes(const FileUse& file) {
    const LayerUse& use = file.chiefLayer();
    const double size = std::max(use.traffic[0].bytes, use.traffic[1].bytes);
    const double stripes =
        std::clamp(std::min(size / kBytesForEachStripe, use.ranks), 1.0, kMostAdvisedStripes);
    return static_cast<double>(std::bit_floor(static_cast<unsigned>(stripes)));
}

} // namespace

void findSlowTargets(Review& review) {
    const std::vector<TargetSample> samples = targetSamples(review.run, review.job);
    std::vector<RatedSample> rated = rateSamples(samples);
    std::vector<std::int64_t> slow;
    std::unordered_map<const FileUse*, ByTimer> excess;
    double bytes = 0;
    double seconds = 0;
    double usualSeconds = 0;
    for (auto target = slowestTarget(rated); target && slow.size() < kMostSlowTargets;
         target = slowestTarget(rated)) {
        slow.push_back(target->index);
        for (RatedSample& one : rated) {
            const auto& shares = one.sample->shares;
            if (one.blamed || !one.isSlow() ||
                std::none_of(shares.begin(), shares.end(),
                             [&](const auto& share) { return share.first == *target; }))
                continue;
            one.blamed = true;
            excess[one.sample->file][indexOf(one.sample->direction)] += one.excess();
            bytes += one.sample->bytes;
            seconds += one.sample->seconds;
            usualSeconds += one.usualSeconds;
        }
    }
    const Saving saving = review.savingOf([&](const FileUse& file) {
        ByTimer shares{};
        const auto found = excess.find(&file);
        for (const Timer timer : {ReadTimer, WriteTimer})
            if (found != excess.end() && file.system.seconds[timer] > 0)
                shares[timer] = shareInMainLayer(file, only(timer),
                                                 found->second[timer] / file.system.seconds[timer]);
        return shares;
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& worst = *saving.worst().file;
    const std::string name = fmt::format("OST {}", fmt::join(slow, ", OST "));
    review.report(saving,
                  {.key = "slow_ost",
                   .title = fmt::format("{} {} {:.0f}× slower than the other storage targets", name,
                                        slow.size() > 1 ? "are" : "is", seconds / usualSeconds),
                   .detail = fmt::format("Calls move data there at {}, against {} for calls like "
                                         "them on the other targets of {}. That slows {}.",
                                         rateText(bytes, seconds), rateText(bytes, usualSeconds),
                                         worst.mount, saving.label()),
                   .advice = fmt::format(
                       "Report {} to the file system's administrators: it may be rebuilding, "
                       "nearly full or busy with another job. "
                       "Until then, put the files in a pool without it (`lfs setstripe --pool POOL "
                       "{}`), or create each on a healthy target (`lfs setstripe -i INDEX FILE`).",
                       name, folderArgument(worst)),
                   .remedy = fmt::format("Keeping the files off {}", name),
                   .link = {"osts", {{"log", worst.system.log->linkName()}}},
                   .name = name,
                   .evidence = Evidence::Coincident});
}

void findFewStripes(Review& review) {
    constexpr double kWorthRestriping = 4;
    const Saving saving = review.savingOf([](const FileUse& file) {
        const LayerUse& use = file.chiefLayer();
        const double stripes = file.stripeCount();
        const bool movesBulk =
            use.isCollective() || file.system.bytes() >= kCallCostInBytes * file.system.calls();
        if (stripes == 0 || !movesBulk || advisedStripes(file) < kWorthRestriping * stripes ||
            use.bytes() < kLeastTargetRate * stripes * use.slowest(kDataTimers) ||
            (!use.isCollective() && use.activeRanks() < 2))
            return ByTimer{};
        const double share = 1 - stripes / advisedStripes(file);
        return ByTimer{share, share, 0};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const LayerUse& use = file.chiefLayer();
    const double advised = advisedStripes(file);
    const std::string command =
        fmt::format("`lfs setstripe -c {:.0f} {}`", advised, folderArgument(file));
    CauseText cause{
        .key = "few_stripes",
        .title = fmt::format("{} share {} of {}", countText(use.ranks, "rank"),
                             countText(file.stripeCount(), "Lustre stripe"), saving.label()),
        .detail = fmt::format("All {} of {} pass through {}, at {}.", bytesText(use.bytes()),
                              baseName(file.name), countText(file.stripeCount(), "storage target"),
                              rateText(use.bytes(), use.slowest(kDataTimers))),
        .advice = fmt::format(
            "Run {} before the file is created, or `lfs migrate -c {:.0f}` on a file that exists.",
            command, advised),
        .remedy = fmt::format("Striping over {:.0f} targets ({})", advised, command),
        .link = {"osts", {{"log", use.log->linkName()}}}};
    if (use.isCollective() && file.hasBothLayers())
        cause.detail += fmt::format(" MPI-IO chooses its aggregators by the stripe count, so {} "
                                    "moved the data while the others waited.",
                                    countText(file.system.activeRanks(), "rank"));
    if (file.usesMpiIo())
        cause.advice += fmt::format(
            " The MPI-IO hint `striping_factor={:.0f}` does the same from within the program.",
            advised);
    review.report(saving, std::move(cause));
}

} // namespace stallview::darshan
