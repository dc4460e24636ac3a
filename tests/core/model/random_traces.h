#pragma once

#include "core/model/building/trace_builder.h"

#include <QTest>
#include <random>
#include <rapidcheck.h>

namespace stallview::test {

enum RandomState : StateId { Working, Reading, Beside, StalledName, Away, Blocked, Marking };

inline std::vector<State> randomStates() {
    return {{"work"},
            {"read", Hue::Orange, StateRole::Input},
            {"several", Hue::Blue, StateRole::Several},
            {"stalled name", Hue::Crimson, StateRole::StalledWork},
            {"away", Hue::Pink, StateRole::Offloaded},
            {"blocked", Hue::Slate, StateRole::Waiting},
            {"span", Hue::Grey, StateRole::Span}};
}

/// A builder with one lane, whose label n is called "n" and has one of the states that slices can.
inline TraceBuilder randomBuilder(LaneKind kind) {
    TraceBuilder builder("test", randomStates());
    builder.addLane({.group = builder.addGroup({"group"}), .name = "lane", .kind = kind});
    for (const StateId state : {Working, Working, Working, Reading, Away, Blocked, Marking})
        builder.label(std::to_string(builder.labels().size()), "", state);
    return builder;
}

/// Slices that nest, overlap, touch, coincide and have no length, with ids in their order.
inline std::vector<Slice> randomSlices(std::mt19937_64& random, std::size_t count, Nanos span,
                                       Nanos longest) {
    std::vector<Slice> slices;
    for (std::size_t i = 0; i < count; ++i) {
        const auto limit =
            static_cast<std::uint64_t>(random() % 8 == 0 ? longest : longest / 8) + 1;
        slices.push_back({static_cast<Nanos>(random() % span), static_cast<Nanos>(random() % limit),
                          static_cast<LabelId>(random() % 7), static_cast<SliceId>(i + 1)});
    }
    return slices;
}

inline TracePtr traceOf(const std::vector<Slice>& slices, LaneKind kind, Nanos timeBase = 0) {
    TraceBuilder builder = randomBuilder(kind);
    builder.newSliceIds(slices.size());
    builder.setTimeBase(timeBase);
    for (const Slice& slice : slices)
        builder.addSlice(0, slice);
    return std::make_shared<const Trace>(std::move(builder).build({}));
}

inline std::vector<SliceRef> allSlices(const Trace& trace) {
    std::vector<SliceRef> refs;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        for (std::uint32_t row = 0; row < trace.lanes[lane].rows.size(); ++row) {
            for (std::uint32_t index = 0; index < trace.lanes[lane].rows[row].size(); ++index)
                refs.push_back({lane, row, index});
        }
    }
    return refs;
}

/// Checks `property(random, size, kind)` on generated seeds and sizes; a failure shrinks the size.
inline bool
holdsForRandom(const std::function<void(std::mt19937_64&, std::size_t, LaneKind)>& property) {
    return rc::check([&property] {
        std::mt19937_64 random(*rc::gen::noShrink(rc::gen::arbitrary<std::uint64_t>()));
        const std::size_t size = *rc::gen::inRange<std::size_t>(1, 200);
        property(random, size,
                 *rc::gen::arbitrary<bool>() ? LaneKind::Nested : LaneKind::Concurrent);
    });
}

} // namespace stallview::test
