#include "widgets/stalls/stall_panel.h"

#include "core/base/units.h"
#include "widgets/common/icons.h"
#include "widgets/common/qt_text.h"
#include "widgets/stalls/threshold_control.h"
#include "widgets/state/navigation.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStandardItemModel>
#include <QToolButton>
#include <QVBoxLayout>

namespace stallview {

StallPanel::StallPanel(ViewState& state, QWidget* parent)
    : QWidget(parent), m_state(state), m_table(new StallView(m_model, this)),
      m_scope(new QComboBox(this)), m_summary(new QLabel(this)), m_rule(new QLabel(this)) {
    m_rule->setObjectName("stallRule");
    m_rule->setTextFormat(Qt::PlainText);
    m_rule->setWordWrap(true);
    m_rule->setForegroundRole(QPalette::PlaceholderText);
    m_rule->setContentsMargins(8, 3, 8, 3);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(makeControls());
    layout->addWidget(m_table, 1);
    layout->addWidget(m_rule);
    setFocusProxy(m_table);

    // A zoom sends a change for every frame, and the table needs only a few of them.
    m_delay.setSingleShot(true);
    m_delay.setInterval(60);
    connect(&m_delay, &QTimer::timeout, this, &StallPanel::startListing);
    connect(&state, &ViewState::dataChanged, this, &StallPanel::startListing);
    connect(&state, &ViewState::diagnosisChanged, this, &StallPanel::startListing);
    connect(&state, &ViewState::rangeChanged, this, [this] {
        if (m_scope->currentIndex() == Visible)
            scheduleListing();
    });
    connect(&state, &ViewState::selectionChanged, this, [this] {
        if (const auto* area = std::get_if<Area>(&m_state.selection())) {
            m_measured = area->range;
            setMeasuredScopeEnabled(true);
            if (followsMeasuredRange())
                scheduleListing();
        }
        followSelection();
    });
    connect(&state, &ViewState::highlightChanged, this, &StallPanel::followSelection);
    connect(m_scope, &QComboBox::currentIndexChanged, this, &StallPanel::startListing);
    connect(m_table->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this,
            &StallPanel::startListing);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (!selected.isEmpty())
                    chooseRow(selected.first().top());
            });
    connect(m_table, &StallView::rowActivated, this, &StallPanel::activateRow);
    connect(&m_listing, &BackgroundTask::failed, m_table, &StallView::setEmptyText);
}

QLayout* StallPanel::makeControls() {
    m_scope->setObjectName("stallScope");
    m_scope->setAccessibleName(tr("Range of the table"));
    m_scope->addItems(
        {tr("in the whole run"), tr("in the visible range"), tr("in the measured range")});
    setMeasuredScopeEnabled(false);
    m_summary->setObjectName("stallSummary");
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_summary->setContentsMargins(4, 0, 0, 0);
    auto* row = new QHBoxLayout;
    row->setContentsMargins(8, 4, 4, 4);
    row->setSpacing(6);
    row->addWidget(new ThresholdControl(m_state, this));
    row->addWidget(m_scope);
    row->addWidget(m_summary, 1);
    for (const bool forward : {false, true}) {
        auto* button = new QToolButton(this);
        button->setObjectName(forward ? "nextStallButton" : "previousStallButton");
        button->setIcon(themedIcon(forward ? Icon::Next : Icon::Previous));
        button->setToolTip(forward ? tr("Next stall (N)") : tr("Previous stall (Shift+N)"));
        button->setAutoRaise(true);
        connect(button, &QToolButton::clicked, this, [this, forward] {
            if (m_state.data())
                stepStall(m_state, forward);
        });
        row->addWidget(button);
    }
    return row;
}

void StallPanel::setMeasuredScopeEnabled(bool enabled) {
    qobject_cast<QStandardItemModel*>(m_scope->model())->item(Measured)->setEnabled(enabled);
}

bool StallPanel::followsMeasuredRange() const {
    return m_scope->currentIndex() == Measured;
}

void StallPanel::scheduleListing() {
    if (!m_delay.isActive())
        m_delay.start();
}

void StallPanel::startListing() {
    if (!m_state.data())
        return;
    const std::optional<TimeRange> range = m_scope->currentIndex() == Visible ? m_state.range()
                                           : followsMeasuredRange()           ? m_measured
                                                                              : std::nullopt;
    const QHeaderView& header = *m_table->horizontalHeader();
    m_listing.start(
        [analysed = m_state.data(), answers = m_state.answers(), range,
         column = static_cast<StallListing::Column>(header.sortIndicatorSection()),
         direction = header.sortIndicatorOrder()](const Job& job) {
            const auto set =
                range ? std::make_shared<const StallSet>(
                            findStalls(*analysed->trace, analysed->stalls->threshold, *range, job))
                      : analysed->stalls;
            return StallListing::sorted(analysed->trace, set, answers, column, direction);
        },
        [this](StallListing listing) { showListing(std::move(listing)); });
}

void StallPanel::showListing(StallListing listing) {
    const Trace& trace = *listing.trace;
    const StallSet& set = *listing.set;
    m_summary->setText(tr("%1, %2%3")
                           .arg(toQt(formatCount(set.stalls.size(), "stall")),
                                toQt(formatDuration(set.total)),
                                trace.partial ? tr(" so far") : QString()));
    m_rule->setText(displayName(describeRule(trace.rule, set.threshold)));
    const QString limit = (trace.rule.inclusive ? tr("of at least %1") : tr("over %1"))
                              .arg(toQt(formatExactDuration(set.threshold)));
    if (std::ranges::all_of(trace.lanes, [](const Lane& lane) { return lane.waits.empty(); }))
        m_table->setEmptyText(
            tr("No stalls at any threshold. The verdict also counts lost time that is no stall."));
    else
        m_table->setEmptyText(tr("No stalls %1 %2. Lower the threshold to see shorter waits.")
                                  .arg(limit, m_scope->currentText()));
    const int scroll = m_table->verticalScrollBar()->value();
    m_model.setListing(std::move(listing));
    m_table->verticalScrollBar()->setValue(scroll);
    followSelection();
    // An update leaves the table where the user has scrolled it.
    if (m_state.hasGrown())
        m_table->verticalScrollBar()->setValue(scroll);
}

void StallPanel::followSelection() {
    if (m_syncing)
        return;
    const QScopedValueRollback syncing(m_syncing, true);
    const auto* stall = std::get_if<Stall>(&m_state.selection());
    const int current =
        m_table->selectionModel()->hasSelection() ? m_table->currentIndex().row() : -1;
    int row = stall != nullptr ? m_model.revealStall(*stall) : -1;
    if (row < 0 && m_state.highlight())
        row = m_model.rowOf(*m_state.highlight());
    if (row < 0) {
        m_table->clearSelection();
    } else if (row != current) {
        m_table->selectRow(row);
        m_table->scrollTo(m_model.index(row, 0));
    }
}

std::optional<Stall> StallPanel::stallOf(StallModel::Entry entry) const {
    const Stall& stall = entry.stall != nullptr
                             ? *entry.stall
                             : m_model.listing().set->stalls[entry.group->members.front()];
    const StallSet& set = *m_state.data()->stalls;
    const std::optional<std::uint32_t> index = indexOf(set, stall);
    return index ? std::optional(set.stalls[*index]) : std::nullopt;
}

void StallPanel::chooseRow(int row) {
    if (m_syncing)
        return;
    const QScopedValueRollback syncing(m_syncing, true);
    const StallModel::Entry entry = m_model.entryAt(row);
    const std::optional<Stall> stall = stallOf(entry);
    if (stall && entry.stall != nullptr) {
        stallview::show(m_state, *stall);
        return;
    }
    m_state.select({});
    m_state.setTopic({});
    m_state.setHighlight(std::string(m_model.listing().trace->strings[entry.group->name]));
    if (stall)
        m_state.reveal(stall->lane);
}

void StallPanel::activateRow(int row) {
    if (const std::optional<Stall> stall = stallOf(m_model.entryAt(row)))
        landOn(m_state, *stall);
}

} // namespace stallview
