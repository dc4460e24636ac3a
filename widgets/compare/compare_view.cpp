#include "widgets/compare/compare_view.h"

#include "core/compare/compare_table.h"
#include "core/model/source_paths.h"
#include "core/report/column_format.h"
#include "widgets/common/file_dialogs.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_figure.h"
#include "widgets/compare/compare_summary.h"
#include "widgets/state/view_figure.h"
#include "widgets/tables/table_view.h"
#include "widgets/timeline/axis_bar.h"
#include "widgets/timeline/lane_area.h"
#include "widgets/timeline/lane_labels.h"
#include "widgets/timeline/legend_bar.h"
#include "widgets/timeline/overview_strip.h"
#include "widgets/timeline/timeline_view.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QPushButton>
#include <QResizeEvent>
#include <QShortcut>
#include <QSplitter>
#include <algorithm>

namespace stallview {
namespace {

/// Orange against blue, which survives colour blindness, dark enough to read as text.
QColor changeColour(bool worse) {
    const Theme& theme = CurrentTheme::get();
    if (theme.dark)
        return worse ? 0xF59355 : 0x6CB8EE;
    return worse ? 0xB34700 : 0x0066A1;
}

CellStyle comparedCellStyle(const ComparedName& row, const Column& column,
                            const ColumnFormat& format, const Value& value) {
    const bool uncertain = row.verdict == Verdict::WithinSpread || row.verdict == Verdict::Same;
    const QColor muted = CurrentTheme::get().mutedText;
    if (column.key == "verdict")
        return {{},
                uncertain
                    ? muted
                    : changeColour(row.verdict == Verdict::Slower || row.verdict == Verdict::New)};
    if (!isChangeColumn(column))
        return {};
    QString text = toQt(signedText(value, column.kind));
    const bool grew = text.startsWith('+');
    const bool moved = grew || text.startsWith('-');
    if (column.kind == ColumnKind::Duration) {
        const QString inUnit = toQt(format.text(value));
        text = grew && inUnit.front().isDigit() ? '+' + inUnit : inUnit;
    }
    return {text, moved && !uncertain ? changeColour(grew) : muted};
}

/// Returns a search for the slices of a row, which may go by several names.
SearchQuery searchFor(const std::set<std::string>& names) {
    constexpr std::size_t kLongestPattern = 20'000;
    if (names.size() == 1)
        return {*names.begin(), SearchQuery::Match::WholeName};
    std::string pattern;
    for (const std::string& name : names) {
        if (pattern.size() < kLongestPattern && name.find("\\E") == std::string::npos)
            pattern.append(pattern.empty() ? "^\\Q" : "|^\\Q").append(name).append("\\E$");
    }
    return {pattern, SearchQuery::Match::Regex};
}

} // namespace

CompareView::CompareView(TracePtr a, TracePtr b, QWidget* parent)
    : QWidget(parent), m_views(std::move(a), std::move(b)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    m_summary = new CompareSummary(makeToolBar());
    layout->addWidget(m_summary);
    auto* splitter = new QSplitter(Qt::Vertical);
    layout->addWidget(splitter, 1);
    const auto titles = runTitles(*m_views.trace(0), *m_views.trace(1));
    splitter->addWidget(makeRun(0, titles[0]));
    splitter->addWidget(makeRun(1, titles[1]));
    splitter->addWidget(makeTable());
    splitter->setChildrenCollapsible(false);
    // B has the legend under it.
    splitter->setSizes({3550, 4100, 2350});
    setFocusProxy(m_timelines[0]);

    // One overview and one legend serve both.
    m_timelines[1]->overview().hide();
    m_timelines[0]->legend().hide();
    m_timelines[1]->legend().alsoCover(m_views.state(0));
    const int labelWidth = std::max(LaneLabels::widthFor(*m_views.trace(0), fontMetrics()),
                                    LaneLabels::widthFor(*m_views.trace(1), fontMetrics()));
    for (TimelineView* timeline : m_timelines)
        timeline->setLabelWidth(labelWidth);

    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* focus) {
        for (std::size_t run = 0; run < 2; ++run)
            m_active = m_timelines[run]->isAncestorOf(focus) ? run : m_active;
    });
    connect(&m_comparing, &BackgroundTask::failed, m_table, [this](const QString& message) {
        m_table->setTable(nullptr, 0);
        m_table->setEmptyText(message);
        m_summary->clear();
    });
    compare();
}

CompareView::~CompareView() {
    // The timelines refer to the states, which would go before them.
    qApp->disconnect(this);
    for (TimelineView* timeline : m_timelines)
        delete timeline;
}

bool CompareView::isRoomy() const {
    constexpr int kRoomyLines = 60;
    return height() >= kRoomyLines * fontMetrics().height();
}

void CompareView::resizeEvent(QResizeEvent* /*event*/) {
    m_timelines[0]->overview().setVisible(isRoomy());
}

void CompareView::arrangeLanes(std::size_t run) {
    constexpr std::size_t kMostGroupsFitted = 2;
    ViewState& state = m_views.state(run);
    LaneArea& lanes = m_timelines[run]->lanes();
    // On a laptop's screen, one lane with all its rows would fill a run's share.
    if (!isRoomy())
        state.setArrangement({.allLanesExpanded = false});
    if (lanes.viewport().maxScroll() == 0)
        return;
    // Streams or ranks are compared as one picture. The headers of many groups would fill it.
    if (state.trace().groups.size() <= kMostGroupsFitted)
        state.rearrange([](Arrangement& arrangement) { arrangement.fitAll = true; });
    else
        lanes.openOn({}, state.arrangement());
}

QWidget* CompareView::makeToolBar() {
    auto* bar = new QWidget;
    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins({});
    auto* atStart = new QPushButton(tr("Align at &start"));
    auto* atSelection = new QPushButton(tr("&Align at selection"));
    atSelection->setToolTip(tr("Select a slice in either run, or one in each, to line them up"));
    atSelection->setEnabled(false);
    auto* alignment = new QLabel;
    alignment->setTextFormat(Qt::PlainText);
    alignment->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    alignment->setForegroundRole(QPalette::PlaceholderText);
    m_normalise = new QCheckBox;
    m_normalise->setChecked(true);
    auto* stacks = new QCheckBox(tr("Stack &plots"));
    layout->addWidget(atStart);
    layout->addWidget(atSelection);
    layout->addWidget(alignment, 1);
    layout->addWidget(m_normalise);
    layout->addWidget(stacks);
    m_normalise->hide();

    const auto showStacks = [this](bool shown) {
        for (std::size_t run = 0; run < 2; ++run)
            m_views.state(run).setDisplayOption(&DisplayOptions::showStack, shown);
    };
    showStacks(false);
    connect(stacks, &QCheckBox::toggled, this, showStacks);
    connect(atStart, &QPushButton::clicked, &m_views, &LinkedViews::alignAtStart);
    connect(atSelection, &QPushButton::clicked, &m_views, &LinkedViews::alignAtSelection);
    connect(&m_views, &LinkedViews::alignmentChanged, alignment, &QLabel::setText);
    connect(&m_views, &LinkedViews::selectionChanged, atSelection,
            [this, atSelection] { atSelection->setEnabled(m_views.canAlignAtSelection()); });
    connect(m_normalise, &QCheckBox::toggled, this, &CompareView::compare);
    return bar;
}

QWidget* CompareView::makeRun(std::size_t run, const QString& title) {
    m_timelines[run] = new TimelineView(m_views.state(run));
    connect(m_timelines[run], &TimelineView::hintChanged, this, &CompareView::hintChanged);
    ViewState* state = &m_views.state(run);
    connect(state, &ViewState::searchChanged, this, [this, state] {
        // Or a chosen row might only dim the lanes that are in view.
        if (!m_table->selectionModel()->hasSelection() || !state->hits() || state->isSearching() ||
            state->arrangement().fitAll)
            return;
        if (const std::optional<SliceRef> hit = state->hits()->firstFrom(state->range().begin))
            state->reveal(hit->lane, state->arrangement().isExpanded(state->trace(), hit->lane)
                                         ? std::optional(hit->row)
                                         : std::nullopt);
    });
    connect(
        state, &ViewState::dataChanged, this, [this, run] { arrangeLanes(run); },
        Qt::SingleShotConnection);
    m_timelines[run]->axis().setTitle(title);
    return m_timelines[run];
}

QWidget* CompareView::makeTable() {
    m_table = new TableView;
    m_table->setEmptyText(tr("Comparing…"));
    connect(m_table, &TableView::linkActivated, this, [this](const Link& link) {
        const auto row = std::ranges::find(m_comparison->rows, link.name, &ComparedName::name);
        highlightRow(row == m_comparison->rows.end() ? nullptr : &*row);
    });
    auto* escape = new QShortcut(Qt::Key_Escape, m_table, nullptr, nullptr, Qt::WidgetShortcut);
    connect(escape, &QShortcut::activated, m_table, &TableView::clearSelection);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!m_table->selectionModel()->hasSelection())
            highlightRow(nullptr);
    });
    return m_table;
}

void CompareView::setThreshold(Nanos threshold) {
    for (std::size_t run = 0; run < 2; ++run)
        m_views.state(run).setThreshold(threshold);
    compare();
}

void CompareView::compare() {
    struct Outcome {
        std::shared_ptr<const Comparison> comparison;
        std::shared_ptr<const Table> table;
    };
    m_comparing.start(
        [a = m_views.trace(0), b = m_views.trace(1), threshold = m_views.state(0).threshold(),
         normalise = m_normalise->isChecked()](const Job& job) {
            const auto result = std::make_shared<const Comparison>(
                compareTraces(a, b, {threshold, normalise}, job));
            Table table = withColumns(comparisonTable(*result), tellingColumns(*result));
            table.link = [result](std::size_t row) { return Link{.name = result->rows[row].name}; };
            return Outcome{result, std::make_shared<const Table>(std::move(table))};
        },
        [this](const Outcome& outcome) {
            const std::string& unit = outcome.comparison->unevenUnit;
            m_normalise->setText(tr("&Normalise by %1s").arg(toQt(unit)));
            m_normalise->setVisible(!unit.empty());
            showComparison(outcome.comparison, outcome.table);
        });
}

void CompareView::showComparison(std::shared_ptr<const Comparison> comparison,
                                 std::shared_ptr<const Table> table) {
    m_comparison = std::move(comparison);
    m_summary->setComparison(*m_comparison);
    m_table->setEmptyText(tr("Neither run has a finished slice."));
    CellStyler styler = [result = m_comparison, table,
                         formats = columnFormats(*table, 0)](std::size_t row, std::size_t column) {
        return comparedCellStyle(result->rows[row], table->columns[column], formats[column],
                                 table->rows[row][column]);
    };
    m_table->setTable(std::move(table), 0, std::move(styler));
}

void CompareView::highlightRow(const ComparedName* row) {
    for (std::size_t run = 0; run < 2; ++run) {
        ViewState& state = m_views.state(run);
        if (row == nullptr) {
            state.setHighlight({});
            state.setSearch({});
            continue;
        }
        std::set<std::string> names = (run == 0 ? row->a : row->b).spellings;
        if (names.empty())
            names.insert(row->name);
        state.setHighlight(*names.begin());
        state.setSearch(searchFor(names));
    }
}

void CompareView::exportFigure(const QString& path) {
    if (!m_comparison || !m_views.isReady())
        return;
    ComparedTimelines runs;
    std::vector<std::string> inputs;
    for (std::size_t run = 0; run < 2; ++run) {
        runs[run] = {m_views.trace(run), figureOfView(m_views.state(run))};
        for (std::string& input : sourcePaths(*m_views.trace(run)))
            inputs.push_back(std::move(input));
    }
    saveInBackground(
        this, path, [runs, inputs, result = m_comparison](const std::string& name, const Job& job) {
            const Page page = comparisonPage(runs, *result);
            writePage(name, page, comparisonFigure(runs, *result, page, job), inputs);
        });
}

void CompareView::askToExport() {
    const QString path = askSaveFigurePath(this, "comparison");
    if (!path.isEmpty())
        exportFigure(path);
}

} // namespace stallview
