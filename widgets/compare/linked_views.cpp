#include "widgets/compare/linked_views.h"

#include "core/base/text.h"
#include "core/compare/counterpart.h"
#include "widgets/common/qt_text.h"

#include <QScopedValueRollback>
#include <algorithm>

namespace stallview {

LinkedViews::LinkedViews(TracePtr a, TracePtr b, QObject* parent)
    : QObject(parent), m_traces{std::move(a), std::move(b)}, m_anchors{m_traces[0]->start(),
                                                                       m_traces[1]->start()} {
    for (std::size_t run = 0; run < 2; ++run) {
        ViewState* own = &m_states[run];
        connect(own, &ViewState::dataChanged, this, [this] {
            if (!m_linked && isReady())
                alignAtStart();
        });
        connect(own, &ViewState::rangeChanged, this, [this, run] { copyRange(run); });
        connect(own, &ViewState::hoverChanged, this, [this, own, run] {
            if (m_copying || !m_linked)
                return;
            const QScopedValueRollback copying(m_copying, true);
            const auto time = own->hoverTime();
            m_states[1 - run].setHoverTime(time ? std::optional(translated(*time, run)) : time);
        });
        connect(own, &ViewState::selectionChanged, this, [this, run] {
            m_chosen[run] = selectedSlice(run).has_value();
            m_lastChosen = m_chosen[run] ? run : 1 - run;
            emit selectionChanged();
        });
        connect(own, &ViewState::failed, this, &LinkedViews::alignmentChanged);
        own->setThreshold(m_traces[0]->rule.threshold);
        own->setTrace(m_traces[run]);
    }
    connect(&m_matching, &BackgroundTask::failed, this, &LinkedViews::alignmentChanged);
}

std::optional<SliceRef> LinkedViews::selectedSlice(std::size_t run) const {
    return lastingSliceOf(*m_traces[run], m_states[run].selection());
}

bool LinkedViews::canAlignAtSelection() const {
    return isReady() && selectedSlice(m_lastChosen);
}

Nanos LinkedViews::translated(Nanos time, std::size_t fromRun) const {
    return std::clamp(saturatingAdd(time - m_anchors[fromRun], m_anchors[1 - fromRun]), -kTimeLimit,
                      kTimeLimit);
}

void LinkedViews::copyRange(std::size_t fromRun) {
    if (m_copying || !m_linked)
        return;
    const QScopedValueRollback copying(m_copying, true);
    const TimeRange range = m_states[fromRun].range();
    m_states[1 - fromRun].setRange(
        {translated(range.begin, fromRun), translated(range.end, fromRun)},
        ViewState::Move::Silent);
}

void LinkedViews::setAnchors(std::array<Nanos, 2> anchors, std::size_t leader, bool showAll) {
    m_anchors = anchors;
    m_linked = false;
    for (std::size_t run = 0; run < 2; ++run) {
        const TimeRange other = m_states[1 - run].wholeRange();
        const TimeRange bounds = m_states[run].wholeRange().united(
            {translated(other.begin, 1 - run), translated(other.end, 1 - run)});
        m_states[run].setBounds(bounds);
        if (showAll)
            m_states[run].setRange(bounds, ViewState::Move::Silent);
    }
    m_linked = true;
    copyRange(leader);
    m_chosen = {};
}

void LinkedViews::alignAtStart() {
    if (!isReady())
        return;
    m_matching.cancel();
    setAnchors({m_traces[0]->start(), m_traces[1]->start()}, 0, true);
    emit alignmentChanged(tr("Aligned at the start"));
}

void LinkedViews::alignAtSelection() {
    const std::size_t leader = m_lastChosen;
    const auto leading = selectedSlice(leader);
    if (!isReady() || !leading)
        return;
    if (const auto following = selectedSlice(1 - leader); following && m_chosen[1 - leader])
        return alignSlices(leader, *leading, *following);
    m_matching.start(
        [from = m_traces[leader], to = m_traces[1 - leader], ref = *leading](const Job& job) {
            return counterpartOf(*from, ref, *to, job);
        },
        [this, leader, ref = *leading](std::optional<SliceRef> following) {
            if (following)
                alignSlices(leader, ref, *following);
            else
                emit alignmentChanged(tr("The other run has no such slice: select one in each"));
        });
}

void LinkedViews::alignSlices(std::size_t leader, SliceRef leading, SliceRef following) {
    const Slice slice = m_traces[leader]->slice(leading);
    ViewState& follower = m_states[1 - leader];
    follower.select(following);
    follower.reveal(following.lane, following.row);
    std::array<Nanos, 2> anchors{};
    anchors[leader] = slice.start;
    anchors[1 - leader] = m_traces[1 - leader]->slice(following).start;
    setAnchors(anchors, leader, false);
    emit alignmentChanged(
        tr("Aligned at %1").arg(displayName(elided(m_traces[leader]->name(slice.label), 40))));
}

} // namespace stallview
