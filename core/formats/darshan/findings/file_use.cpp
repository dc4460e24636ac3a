#include "core/formats/darshan/findings/file_use.h"

namespace stallview::darshan {

bool Traffic::isCollective() const noexcept {
    constexpr double kMostSmallCallsForEach = 16;
    const double independent = calls - collectiveCalls;
    return collectiveCalls > 0 &&
           (independent <= collectiveCalls ||
            independent <= std::min(smallCalls, kMostSmallCallsForEach * collectiveCalls));
}

double LayerUse::slowest(const ByTimer& weights) const noexcept {
    double most = 0;
    for (const RankUse& user : users)
        most = std::max(most, weighted(user.seconds, weights));
    return most;
}

bool LayerUse::isFullyTraced() const noexcept {
    double traced = 0;
    for (const RankTrace& trace : traces)
        traced += static_cast<double>(trace.record->end - trace.record->firstWrite);
    return traced > 0 && traced >= 0.9 * calls();
}

double FileUse::stripeCount() const noexcept {
    const double extent = std::max(
        {system.traffic[0].extent, system.traffic[1].extent, chiefLayer().traffic[1].bytes, 1.0});
    double most = 0;
    std::size_t count = 0;
    for (const StripeComponent& component : layout) {
        const double held =
            (component.end < 0 ? extent : std::min(extent, component.end)) - component.begin;
        if (held > most) {
            most = held;
            count = component.targets.size();
        }
    }
    return static_cast<double>(count);
}

Link FileUse::link(std::string counters, const LayerUse* layer) const {
    const LayerUse& shown = layer && layer->module ? *layer : chiefLayer();
    if (shown.module->entries.empty())
        return {.name = name};
    const bool isNamed = shown.log->log->strings.find(name).has_value();
    return linkToRecords(*shown.log, *shown.module,
                         {{"name", isNamed ? name : ""},
                          {"counter", std::move(counters)},
                          {"layout", "long"},
                          {"order", "largest"}});
}

Link FileUse::linkToOffsets(std::string counters) const {
    if (!system.isFullyTraced() || !system.log->log->strings.find(name))
        return link(std::move(counters), &system);
    return {"offsets", {{"log", system.log->linkName()}, {"name", name}}};
}

} // namespace stallview::darshan
