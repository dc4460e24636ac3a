#include "app/window/survey_tab.h"

#include "app/window/load_bar.h"
#include "core/base/units.h"
#include "widgets/common/qt_text.h"
#include "widgets/tables/table_view.h"

#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>
#include <chrono>

namespace stallview {
namespace {

/// The length of the folder that every source starts with.
std::size_t sharedFolderLength(const Survey& survey) {
    if (survey.rows.empty())
        return 0;
    std::string_view shared = survey.rows.front().source;
    for (const SurveyRow& row : survey.rows)
        shared = shared.substr(0, std::ranges::mismatch(shared, row.source).in1 - shared.begin());
    return shared.rfind('/') + 1;
}

Table tableOfRuns(const Survey& survey) {
    Table table{{{"source", "Run"},
                 {"resources", "Resources", ColumnKind::Integer},
                 {"length_ns", "Length", ColumnKind::Duration},
                 {"lost_ns", "Lost, summed", ColumnKind::Duration},
                 {"lost_share", "Share", ColumnKind::Share},
                 {"finding", "Top finding"},
                 {"gain", "If fixed"}}};
    const std::size_t folder = sharedFolderLength(survey);
    for (const SurveyRow& row : survey.rows) {
        const bool readable = row.error.empty();
        table.rows.push_back(
            {row.source.substr(folder), row.ifBudgeted(static_cast<std::int64_t>(row.resources)),
             readable ? Value(row.length) : Value(), row.ifBudgeted(row.lost),
             row.ifBudgeted(row.lostShare), readable ? row.title : "Cannot be read",
             describeGain({.speedup = row.speedup, .bound = row.bound})});
    }
    return table;
}

} // namespace

SurveyTab::SurveyTab(SurveyRequest request, QWidget* parent)
    : QWidget(parent), m_loadBar(new LoadBar(this)), m_summary(new QLabel(this)),
      m_open(new QPushButton(tr("Open"), this)),
      m_compare(new QPushButton(tr("Compare the two"), this)), m_table(new TableView(this)),
      m_verdict(new QLabel(this)) {
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->setEmptyText(tr("Reading the runs…"));
    m_verdict->setTextFormat(Qt::PlainText);
    m_verdict->setWordWrap(true);
    m_verdict->setAlignment(Qt::AlignTop);
    m_verdict->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_verdict->setContentsMargins(10, 6, 10, 6);
    m_verdict->setFixedHeight(3 * fontMetrics().lineSpacing() + 14);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_loadBar);
    layout->addLayout(makeButtons());
    layout->addWidget(m_table, 1);
    layout->addWidget(m_verdict);
    setFocusProxy(m_table);

    connect(m_table, &QAbstractItemView::doubleClicked, this, &SurveyTab::openChosen);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &SurveyTab::followSelection);
    connect(m_loadBar, &LoadBar::cancelled, this, [this] { emit abandoned({}); });
    connect(&m_task, &BackgroundTask::failed, this, &SurveyTab::abandoned);
    followSelection();
    m_loadBar->begin();
    // `this` is only touched in what is posted, and that is dropped once the task has gone.
    m_task.startPosting(
        [this, asked = std::move(request)](const Job& job,
                                           const BackgroundTask::Post& post) mutable {
            std::chrono::steady_clock::time_point nextReport;
            asked.onProgress = [&](const SurveyProgress& progress) {
                if (const auto now = std::chrono::steady_clock::now(); now >= nextReport) {
                    nextReport = now + std::chrono::milliseconds(50);
                    post([this, progress] { m_loadBar->showFiles(progress.done, progress.total); });
                }
            };
            return surveyRuns(asked, job);
        },
        [this](Survey survey) { present(std::move(survey)); });
}

QLayout* SurveyTab::makeButtons() {
    auto* timeline = new QPushButton(tr("All on one timeline"), this);
    m_compare->setObjectName("compareRuns");
    connect(m_open, &QPushButton::clicked, this, &SurveyTab::openChosen);
    connect(timeline, &QPushButton::clicked, this, &SurveyTab::timelineRequested);
    connect(m_compare, &QPushButton::clicked, this, [this] {
        if (const std::vector<const SurveyRow*> rows = chosenRows(); rows.size() == 2)
            emit compareRequested(rows[0]->paths, rows[1]->paths);
    });
    auto* row = new QHBoxLayout;
    row->setContentsMargins(10, 6, 6, 6);
    row->setSpacing(6);
    row->addWidget(m_summary, 1);
    for (QPushButton* button : {m_open, m_compare, timeline})
        row->addWidget(button);
    return row;
}

void SurveyTab::present(Survey survey) {
    m_survey = std::move(survey);
    m_loadBar->end();
    const auto unreadable = static_cast<std::size_t>(std::ranges::count_if(
        m_survey.rows, [](const SurveyRow& row) { return !row.error.empty(); }));
    m_summary->setText(
        toQt(formatCount(m_survey.rows.size() - unreadable, "run") + ", most lost time first." +
             (unreadable > 0 ? " " + formatCount(unreadable, "file") + " cannot be read." : "")) +
        tr(" Double-click one to open it, or choose two with Ctrl to compare them."));
    m_table->setEmptyText(tr("There are no runs here."));
    m_table->setTable(std::make_shared<const Table>(tableOfRuns(m_survey)), 0);
    m_table->selectRow(0);
    m_table->setFocus();
}

std::vector<const SurveyRow*> SurveyTab::chosenRows() const {
    std::vector<const SurveyRow*> rows;
    for (const auto row : m_table->selectedTableRows())
        rows.push_back(&m_survey.rows[row]);
    return rows;
}

void SurveyTab::followSelection() {
    const std::vector<const SurveyRow*> rows = chosenRows();
    m_open->setEnabled(rows.size() == 1);
    m_compare->setEnabled(rows.size() == 2 && !rows[0]->format.empty() && !rows[1]->format.empty());
    m_verdict->setText(
        rows.size() != 1 ? QString()
                         : displayName(rows[0]->error.empty() ? rows[0]->verdict : rows[0]->error));
}

void SurveyTab::openChosen() {
    if (const std::vector<const SurveyRow*> rows = chosenRows(); rows.size() == 1)
        emit openRequested(rows[0]->paths);
}

} // namespace stallview
