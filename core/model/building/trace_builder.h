#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview {

/// What a reader fills. Records may come in any order; the result depends only on the records
/// and their ids. They are packed as they arrive, so memory stays near the finished trace's.
///
/// Copying shares the packed records. That is how a reader takes a snapshot and reads on:
///
///     m_builder.setOpen(lane, whatIsStillOpen);
///     m_builder.layOut(job);          // done once, for this and later snapshots
///     return TraceBuilder(m_builder).build(job);
///
/// Several threads may add records at once if each keeps to its own lanes and none adds a
/// string, label, lane or id meanwhile. Beside those that add only slices and waits, one thread may
/// still add strings, labels and ids.
class TraceBuilder {
public:
    /// At most kMaxStates states.
    TraceBuilder(std::string format, std::vector<State> states);
    TraceBuilder(const TraceBuilder& other);
    TraceBuilder(TraceBuilder&& other) noexcept;
    TraceBuilder& operator=(TraceBuilder other) noexcept;
    ~TraceBuilder();

    /// `text` must be valid UTF-8: see validUtf8().
    StringId intern(std::string_view text);
    /// The same label always gets the same id. A hash look-up: cache it in hot loops.
    LabelId label(const Label& label);
    LabelId label(std::string_view name, std::string_view category, StateId state,
                  std::uint8_t flags = 0, SliceRole role = {});
    [[nodiscard]] const StringTable& strings() const noexcept;
    [[nodiscard]] const std::vector<Label>& labels() const noexcept;

    /// A group that gets no lane is left out.
    GroupId addGroup(GroupInfo group);
    /// Throws Error past kMaxLanes.
    LaneId addLane(LaneInfo lane);
    [[nodiscard]] std::size_t laneCount() const noexcept;
    /// Names and order may change until build(); a lane's kind only until its first layOut().
    GroupInfo& group(GroupId id);
    LaneInfo& lane(LaneId id);

    /// The first of `count` new ids. Slices that start and end together nest in order of id.
    SliceId newSliceIds(std::size_t count = 1);

    /// Start and end must pass isValidTime(), and the duration is not negative.
    void addSlice(LaneId lane, const Slice& slice);
    void addSlices(LaneId lane, std::span<const Slice> slices);
    /// A slice that never ended. It gets the Unfinished flag and runs to the end of the trace, or
    /// for `slice.duration` if that is longer.
    void addUnfinished(LaneId lane, const Slice& slice);
    /// An unfinished slice of another trace, which keeps the length that it had there.
    void restoreUnfinished(LaneId lane, const Slice& slice);
    /// The lane's slices that have not ended yet, in place of those given before the last layOut().
    /// They count as unfinished, and cost nothing for as long as they stay open.
    void setOpen(LaneId lane, std::vector<Slice> slices);
    void addInstant(LaneId lane, Nanos time, LabelId label, ArgumentRef arguments = 0);
    void addCounterPoint(LaneId lane, CounterPoint point);
    void addWait(LaneId lane, const Wait& wait);

    /// Takes back a finished slice that has been laid out. Add it again, changed or as open.
    void withdrawSlice(LaneId lane, const Slice& slice);
    /// Takes back the waits that have been laid out and start at `from` or later.
    void withdrawWaits(LaneId lane, Nanos from);

    /// Puts the records on rows, again from the earliest time that the changes touch. Returns that
    /// time for each lane's slices, or kEndless.
    std::vector<Nanos> layOut(const Job& job);
    // Both as of the last layOut(), in the reader's own times. Unfinished slices end at kEndless.
    [[nodiscard]] const std::vector<Row>& rows(LaneId lane) const;
    [[nodiscard]] const WaitList& waits(LaneId lane) const;
    /// The labels, strings and lanes as of the last layOut(), in the reader's own times. It has no
    /// totals, and its groups list no lanes.
    [[nodiscard]] const Trace& laidOut() const noexcept;
    /// Of all added so far, in the reader's own times. O(lanes).
    [[nodiscard]] Totals totals() const;

    /// Added to every time by build(), for a base that the file gives late.
    void setTimeBase(Nanos base) noexcept;
    /// See Trace::origin. In the reader's own times.
    void setOrigin(Nanos origin) noexcept;
    void setStackTitle(std::string title);
    Source& source() noexcept;
    StallRule& rule() noexcept;
    Diagnostics& diagnostics() noexcept;

    /// Throws Error if the time base moves the trace past kTimeLimit.
    [[nodiscard]] Trace build(const Job& job) &&;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace stallview
