#include "core/formats/darshan/findings/rules.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

/// A straggler takes at least this many times the mean.
constexpr double kStraggling = 2;

/// Words the finding by whether the rank has more data than the others, or is slower with its own.
CauseText stragglerCause(std::int64_t rank, std::string_view files, std::string detail,
                         double dataShare, double ranks, Link link) {
    const bool hasMoreData = dataShare * ranks >= std::min(kStraggling, 0.75 * ranks);
    return {.key = "straggler",
            .title = hasMoreData
                         ? fmt::format("Rank {} does far more than its share of the I/O on {}",
                                       rank, files)
                         : fmt::format("Rank {} is slower than the others on {}", rank, files),
            .detail = std::move(detail),
            .advice = hasMoreData
                          ? "Spread the data over the ranks: let each read and write its own part, "
                            "of a shared file or of a file of its own."
                          : "It has no more data than the others. Check its node and the storage "
                            "that it uses, and whether the same rank is slow in another run.",
            .remedy = hasMoreData ? "Spreading the I/O over the ranks"
                                  : "Bringing it up to the others' speed",
            .link = std::move(link),
            .name = fmt::format("rank {}", rank),
            .evidence = hasMoreData ? Evidence::Proven : Evidence::None};
}

void findStragglerOnSharedFiles(Review& review) {
    const Saving saving = review.savingOf([](const FileUse& file) {
        const LayerUse& use = file.chiefLayer();
        const double slowest = use.slowest(kAllTimers);
        if (!use.shared || use.isCollective() || file.isStandardStream() || slowest <= 0 ||
            slowest * use.ranks < kStraggling * sumOf(use.seconds))
            return ByTimer{};
        const double share = 1 - sumOf(use.seconds) / use.ranks / slowest;
        return ByTimer{share, share, share};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const LayerUse& use = file.chiefLayer();
    review.report(
        saving,
        stragglerCause(
            use.shared->slowestRank, baseName(file.name),
            fmt::format("It spends {} in {} calls on the file, against a mean of {} over {}.",
                        secondsText(use.slowest(kAllTimers)), layerName(use),
                        secondsText(sumOf(use.seconds) / use.ranks), countText(use.ranks, "rank")),
            use.shared->slowestBytes / std::max(use.bytes(), 1.0), use.ranks,
            file.link("(FASTEST|SLOWEST)_RANK")));
}

void findStragglerOnOwnFiles(Review& review) {
    const auto isCounted = [](const FileUse& file) {
        return !file.isStandardStream() && !file.chiefLayer().isCollective();
    };
    RankSeconds time;
    for (const FileUse& file : review.run.files)
        if (isCounted(file))
            time.add(file.chiefLayer(), review.unexplained(file));
    const auto slowest = std::ranges::max_element(
        time.own, [](const auto& a, const auto& b) { return a.second < b.second; });
    if (slowest == time.own.end())
        return;
    const auto ranks = static_cast<double>(review.run.ranks);
    double mean = 0;
    for (const auto& [rank, seconds] : time.own)
        mean += seconds / ranks;
    const double others = (mean * ranks - slowest->second) / (ranks - 1);
    if (slowest->second < kStraggling * others)
        return;

    Saving saving;
    for (const auto& [rank, seconds] : time.own)
        saving.time.add(rank, std::max(0.0, seconds - mean));
    double ownBytes = 0;
    double allBytes = 0;
    for (const FileUse& file : review.run.files) {
        for (const RankUse& user : file.chiefLayer().users) {
            if (!isCounted(file) || user.rank == kAllRanks)
                continue;
            allBytes += user.bytes;
            if (user.rank != slowest->first)
                continue;
            ownBytes += user.bytes;
            saving.files.push_back({&file, {}, weighted(user.seconds, review.unexplained(file))});
        }
    }
    if (review.matters(saving.time))
        review.report(saving,
                      stragglerCause(
                          slowest->first, saving.label(),
                          fmt::format("It spends {} in I/O, against a mean of {} for the other {}.",
                                      secondsText(slowest->second), secondsText(others),
                                      countText(ranks - 1, "rank")),
                          ownBytes / std::max(allBytes, 1.0), ranks,
                          saving.worst().file->link("F_(READ|WRITE|META)_TIME")));
}

} // namespace

void findStragglers(Review& review) {
    // Separate processes have different tasks, so their times need not be alike.
    if (review.run.logs.size() > 1 || review.run.ranks < 2)
        return;
    findStragglerOnSharedFiles(review);
    findStragglerOnOwnFiles(review);
}

} // namespace stallview::darshan
