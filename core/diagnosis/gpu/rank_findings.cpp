#include "core/base/quantile.h"
#include "core/base/units.h"
#include "core/diagnosis/gpu/loss_review.h"
#include "core/diagnosis/phrases.h"
#include "core/import/runs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

// The findings about time that devices lose to each other.
namespace stallview {

std::string LossReview::takeExcessOf(const std::string& late, bool isOnlyOne) {
    const RankTime& own = m_ranks.at(late);
    const auto excess = [&](const auto& timeOf) {
        std::vector<Nanos> others;
        for (const auto& [name, rank] : m_ranks) {
            if (name != late)
                others.push_back(timeOf(rank));
        }
        return timeOf(own) - medianOf(std::move(others));
    };
    std::pair<Nanos, const LossKey*> most{excess([](const RankTime& rank) { return rank.compute; }),
                                          nullptr};
    const std::vector<Losses::Entry> entries = own.losses.ranked();
    for (std::size_t i = 0; i < std::min<std::size_t>(entries.size(), 8); ++i) {
        const LossKey& key = entries[i].key;
        const Nanos more =
            excess([&key](const RankTime& rank) { return rank.losses.totalOf(key); });
        if (key.loss != Loss::Straggler && key.loss != Loss::Communication && more > most.first)
            most = {more, &key};
    }
    if (most.first <= 0)
        return {};
    if (most.second == nullptr)
        return fmt::format(" {} kernels take {} longer than the others'.",
                           isOnlyOne ? "Its" : "On " + late + ",", formatDuration(most.first));
    LossGroup& group = m_groups[most.second->loss];
    group.total -= most.first;
    group.isPartlyStraggling = true;
    for (Losses::Entry& entry : group.entries)
        entry.total -= entry.key == *most.second ? most.first : 0;
    return fmt::format(" {} loses {} more than the others to {}.",
                       isOnlyOne ? "It" : "The GPU of " + late, formatDuration(most.first),
                       most.second->name.empty() ? std::string(describeLoss(most.second->loss))
                                                 : mention(most.second->name));
}

void LossReview::addLateRanks(const std::vector<std::string>& late) {
    // The late ranks would finish sooner along with the rest, so the gain is what the rest wait.
    Nanos waited = 0;
    for (const auto& [name, rank] : m_ranks) {
        if (std::find(late.begin(), late.end(), name) != late.end())
            continue;
        for (const std::string& other : late)
            waited = saturatingAdd(waited, rank.losses.totalOf({Loss::Straggler, other}));
    }
    const auto others = static_cast<double>(std::max<std::size_t>(1, m_ranks.size() - late.size()));
    const auto wall = static_cast<Nanos>(
        std::min(static_cast<double>(m_steady),
                 static_cast<double>(waited) * static_cast<double>(m_ranks.size()) / others));
    const Losses::Entry& latest = m_groups[Loss::Straggler].entries.front();
    const bool isProven = m_gpus.collectives().of(latest.example.slice).collective->isProven;
    const bool isOne = late.size() == 1;
    GpuFinding& finding =
        add("straggler", wall, latest, isProven ? Evidence::Proven : Evidence::Coincident);
    finding.name = fmt::format("{}", fmt::join(late, ", "));
    finding.title = fmt::format("The other GPUs wait in collectives for {}", listed(late));
    finding.detail = fmt::format("{} last, and each of the others waits for {}, {} of the time.",
                                 isOne ? "It joins" : "They join", formatDuration(finding.cost),
                                 percentOf(wall, m_steady));
    for (const std::string& rank : late)
        finding.detail += takeExcessOf(rank, isOne);
    finding.advice =
        "Even out the ranks' work, and move what only a late rank does, such as logging or "
        "saving, out of the step. If its kernels alone are slower, check that GPU's clock "
        "and temperature.";
    finding.remedy = isOne ? "Bringing that rank in line" : "Bringing those ranks in line";
}

void LossReview::addStragglers() {
    const LossGroup& group = m_groups[Loss::Straggler];
    // Some rank is last in every collective. One stands out only if it causes clearly more of the
    // waiting than it would if the ranks took turns.
    const Nanos outstanding = std::max(group.total / 5, perRank(group.total) / 3 * 4);
    Nanos spread = group.total;
    std::vector<std::string> late;
    for (const Losses::Entry& entry : group.entries) {
        if (!matters(entry.total) || entry.total < outstanding || !m_ranks.contains(entry.key.name))
            break;
        spread -= entry.total;
        late.push_back(entry.key.name);
    }
    // They are one finding, since the others would go on waiting for any that stayed late.
    if (!late.empty())
        addLateRanks(late);
    if (!matters(spread))
        return;
    GpuFinding& finding =
        add("uneven_ranks", spread, group.entries[late.size()], Evidence::Coincident);
    finding.title = "The GPUs reach collectives at different times";
    finding.name = "several ranks";
    finding.detail =
        late.empty()
            ? fmt::format("They wait for each other for {}, and no one rank is usually the last.",
                          amount(spread))
            : fmt::format("Besides the waits for {}, they wait for each other for {}.",
                          listed(late), amount(spread));
    finding.advice = "Give the ranks equal work in each step, for example by batching samples "
                     "of similar length.";
    finding.remedy = "Evening out their work";
}

void LossReview::addCommunication() {
    const LossGroup& group = m_groups[Loss::Communication];
    if (!matters(group.total))
        return;
    Nanos all = 0;
    for (const DeviceTime& time : m_times) {
        for (const DeviceSlice& kernel : time.device->work.communication.all())
            all = saturatingAdd(all, kernel.range.overlap(time.steady));
    }
    const Nanos hidden = std::max<Nanos>(0, all - group.total - m_groups[Loss::Straggler].total);
    GpuFinding& finding =
        add("exposed_communication", group.total, group.entries.front(), Evidence::Coincident);
    finding.name = fmt::format("{}", fmt::join(group.firstNames(), ", "));
    finding.title = "Communication is not hidden behind compute";
    finding.detail =
        fmt::format("Only communication runs for {}. {} of the communication overlaps compute.",
                    amount(group.total), hidden > 0 ? percentOf(hidden, all) : "None");
    finding.advice =
        hidden > all / 2
            ? "Much of it overlaps already, so send less: use a lower precision, or accumulate "
              "gradients over several batches."
            : "Start each collective earlier, so that it runs beside compute, or send less.";
    if (worldSizeOf(m_trace.sources.front()) > static_cast<std::int64_t>(m_ranks.size()))
        finding.advice += " Open every rank's trace first: this may be time spent waiting for "
                          "a rank that is missing here.";
    finding.remedy = "Hiding or shortening it";
}

} // namespace stallview
