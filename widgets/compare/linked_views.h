#pragma once

#include "widgets/state/view_state.h"

#include <array>

namespace stallview {

/// The states of two runs, which zoom, pan and hover together.
class LinkedViews : public QObject {
    Q_OBJECT
public:
    LinkedViews(TracePtr a, TracePtr b, QObject* parent = nullptr);

    /// 0 is A, and 1 is B.
    [[nodiscard]] ViewState& state(std::size_t run) noexcept { return m_states[run]; }
    [[nodiscard]] const TracePtr& trace(std::size_t run) const noexcept { return m_traces[run]; }
    /// Both have been analysed.
    [[nodiscard]] bool isReady() const noexcept { return m_states[0].data() && m_states[1].data(); }
    [[nodiscard]] bool canAlignAtSelection() const;

    /// Lines up the runs' starts and shows both whole.
    void alignAtStart();
    /// Lines up the slices that the user has selected since the last alignment. With one in only
    /// one run, the other run's is its counterpart.
    void alignAtSelection();

signals:
    /// Says how the runs are aligned, or why they are not as asked.
    void alignmentChanged(const QString& text);
    void selectionChanged();

private:
    [[nodiscard]] std::optional<SliceRef> selectedSlice(std::size_t run) const;
    [[nodiscard]] Nanos translated(Nanos time, std::size_t fromRun) const;
    void alignSlices(std::size_t leader, SliceRef leading, SliceRef following);
    /// Leaves the leader's view where it is.
    void setAnchors(std::array<Nanos, 2> anchors, std::size_t leader, bool showAll);
    void copyRange(std::size_t fromRun);

    std::array<TracePtr, 2> m_traces;
    std::array<ViewState, 2> m_states;
    std::array<Nanos, 2> m_anchors; // the times that line up
    std::array<bool, 2> m_chosen{}; // the run's selection is newer than the alignment
    std::size_t m_lastChosen = 0;
    bool m_linked = false;
    bool m_copying = false;
    BackgroundTask m_matching;
};

} // namespace stallview
