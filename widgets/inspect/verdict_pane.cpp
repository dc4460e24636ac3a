#include "widgets/inspect/verdict_pane.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/diagnosis/diagnosis_tables.h"
#include "widgets/common/qt_text.h"
#include "widgets/inspect/budget_bar.h"
#include "widgets/inspect/prose_view.h"
#include "widgets/state/findings.h"

#include <QComboBox>
#include <QEvent>
#include <QLabel>
#include <QScrollBar>
#include <QToolButton>
#include <QVBoxLayout>
#include <filesystem>

namespace stallview {
namespace {

constexpr std::size_t kMostFindingsListed = 50;
constexpr std::size_t kFindingsWithoutScrolling = 3;

/// A row for each finding. The first `advised` have their advice under them, and with `inFull`
/// their numbers too.
QString findingsAsHtml(std::span<const Finding> findings, std::size_t advised,
                       bool inFull = false) {
    const Theme& theme = CurrentTheme::get();
    QString rows;
    for (std::size_t i = 0; i < std::min(findings.size(), kMostFindingsListed); ++i) {
        const Finding& finding = findings[i];
        const bool minor = finding.severity == Finding::Severity::Information;
        const QColor ink = finding.severity == Finding::Severity::Problem
                               ? theme.colour(Hue::Vermilion)
                           : minor ? theme.border
                                   : theme.colour(Hue::Orange);
        const std::string gain =
            finding.resultsInDoubt ? "results in doubt" : describeGain(finding);
        rows +=
            QString("<tr><td width=16 style='color:%1'>●</td><td width='100%'>"
                    "<a href='%2' style='color:%3; text-decoration:none'>%4</a></td>"
                    "<td align=right style='white-space:pre; padding-left:8px; padding-bottom:2px;"
                    "font-weight:%5'>%6</td></tr>")
                .arg(ink.name(), QString::number(i), theme.accent.name(),
                     escapedText(finding.title), minor ? "400" : "600", escapedText(gain));
        const QString more = (escapedText(inFull || finding.advice.empty() ? finding.detail : "") +
                              ' ' + escapedText(finding.advice))
                                 .trimmed();
        if (i < advised && !more.isEmpty())
            rows +=
                QString("<tr><td></td><td colspan=2 style='color:%1; padding-bottom:5px'>%2</td>"
                        "</tr>")
                    .arg(theme.mutedText.name(), more);
    }
    return rows.isEmpty() ? rows : "<table width='100%' cellspacing=0>" + rows + "</table>";
}

/// "8 threads for 14.6 s, 200 events"
std::string scopeOf(const Diagnosis& diagnosis) {
    const Budget& budget = diagnosis.budget;
    std::string text;
    if (budget.resources > 0)
        text =
            formatCount(budget.resources, budget.resource) + " for " + formatDuration(budget.span);
    if (!text.empty() && diagnosis.pace.unit != "job")
        text += ", " + formatCount(diagnosis.pace.units, diagnosis.pace.unit);
    return diagnosis.unfinished ? text + " (unfinished)" : text;
}

} // namespace

VerdictPane::VerdictPane(ViewState& state, QWidget* parent)
    : QWidget(parent), m_state(state), m_runs(new QComboBox(this)), m_scope(new QLabel(this)),
      m_verdict(new ProseView(this)), m_budget(new BudgetBar(this)),
      m_findings(new ProseView(this)) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_verdict->setObjectName("verdict");
    m_verdict->setAccessibleName(tr("Verdict"));
    m_findings->setObjectName("findings");
    m_findings->setAccessibleName(tr("Findings"));
    m_findings->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_findings->installEventFilter(this);
    setFocusProxy(m_findings);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 3, 8, 0);
    layout->setSpacing(5);
    layout->setSizeConstraint(QLayout::SetNoConstraint);
    layout->addLayout(makeHeading());
    layout->addWidget(m_verdict);
    layout->addWidget(m_budget);
    layout->addWidget(m_findings, 1);

    connect(&state, &ViewState::dataChanged, this, &VerdictPane::takeData);
    connect(&state, &ViewState::diagnosisChanged, this, &VerdictPane::present);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &VerdictPane::listFindings);
    connect(&m_task, &BackgroundTask::failed, this, [this](const QString& message) {
        m_state.setAnswers({});
        m_verdict->setProse(tr("There is no verdict: %1").arg(escapedText(message.toStdString())));
    });
    connect(m_findings, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& link) { openFinding(link.toString().toUInt()); });
    connect(m_budget, &BudgetBar::partChosen, this, [this](std::size_t part) {
        goToBudgetPart(m_state, part);
        requestPanel(m_state.diagnosis()->budget.parts[part].link);
    });
    present();
}

QLayout* VerdictPane::makeHeading() {
    auto* title = new QLabel(tr("Verdict"), this);
    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    title->setFont(bold);
    m_runs->setObjectName("runs");
    m_runs->setToolTip(tr("The runs on this timeline, most lost time first"));
    m_runs->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(m_runs, &QComboBox::activated, this, [this](int run) {
        m_state.chooseRun(run);
        emit runChosen();
    });
    m_scope->setTextFormat(Qt::PlainText);
    m_scope->setForegroundRole(QPalette::PlaceholderText);
    m_scope->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* file = new QToolButton(this);
    file->setObjectName("fileDetails");
    file->setText(tr("File details"));
    file->setAutoRaise(true);
    connect(file, &QToolButton::clicked, this, [this] { m_state.setTopic(Topic{.isFile = true}); });

    auto* row = new QHBoxLayout;
    row->setSpacing(10);
    row->addWidget(title);
    row->addWidget(m_runs);
    row->addWidget(m_scope, 1);
    row->addWidget(file);
    return row;
}

void VerdictPane::takeData() {
    const TracePtr& trace = m_state.data()->trace;
    if (trace->partial || m_asked.lock() == trace)
        return;
    if (m_state.hasGrown())
        m_throttle.request();
    else
        diagnose();
}

void VerdictPane::diagnose() {
    m_asked = m_state.data()->trace;
    m_task.start(
        [trace = m_state.data()->trace](const Job& job) { return Answers::of(trace, job); },
        [this](std::shared_ptr<const Answers> answers) { m_state.setAnswers(std::move(answers)); });
}

void VerdictPane::present() {
    const Diagnosis* diagnosis = m_state.diagnosis();
    listRuns();
    m_scope->setText(diagnosis != nullptr ? displayName(scopeOf(*diagnosis)) : QString());
    m_verdict->setProse(diagnosis != nullptr ? "<p>" + escapedText(diagnosis->verdict) + "</p>"
                                             : tr("Working out what limits this run…"));
    m_budget->setBudget(diagnosis != nullptr ? diagnosis->budget : Budget{});
    layout()->activate();
    listFindings();
}

void VerdictPane::listRuns() {
    m_runs->clear();
    const std::vector<std::string> names =
        m_state.answers() ? namesOfRuns(m_state.answers()->runs) : std::vector<std::string>();
    const std::size_t count = names.size();
    for (std::size_t run = 0; count > 1 && run < count; ++run) {
        const std::string& source = names[run];
        m_runs->addItem(
            tr("%1 of %2: %3")
                .arg(QString::number(run + 1), QString::number(count),
                     displayName(elided(std::filesystem::path(source).filename().string(), 32))));
    }
    m_runs->setCurrentIndex(static_cast<int>(m_state.chosenRun()));
    m_runs->setVisible(count > 1);
}

void VerdictPane::listFindings() {
    std::span<const Finding> findings;
    if (m_state.diagnosis() != nullptr)
        findings = m_state.diagnosis()->findings;
    // Advice takes whatever room the first findings leave.
    const auto first = findings.first(std::min(findings.size(), 2 * kFindingsWithoutScrolling));
    std::size_t advised = 0;
    while (advised < first.size() &&
           m_findings->heightOf(findingsAsHtml(first, advised + 1)) <= m_findings->height())
        ++advised;
    const bool inFull =
        m_findings->heightOf(findingsAsHtml(first, advised, true)) <= m_findings->height();
    m_findings->setProse(findingsAsHtml(findings, advised, inFull));
    // Qt scrolls a view that it first shows with no height, which would hide the top finding.
    m_findings->verticalScrollBar()->setValue(0);
}

bool VerdictPane::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize)
        QMetaObject::invokeMethod(this, &VerdictPane::listFindings, Qt::QueuedConnection);
    return false;
}

int VerdictPane::wantedHeight() const {
    if (m_state.diagnosis() == nullptr)
        return 0;
    const std::span<const Finding> findings = m_state.diagnosis()->findings;
    return layout()->sizeHint().height() +
           m_findings->heightOf(findingsAsHtml(
               findings.first(std::min(findings.size(), kFindingsWithoutScrolling)), 0));
}

void VerdictPane::openFinding(std::size_t number) {
    if (m_state.diagnosis() == nullptr || number >= m_state.diagnosis()->findings.size())
        return;
    goToFinding(m_state, number);
    requestPanel(m_state.diagnosis()->findings[number].link);
}

void VerdictPane::requestPanel(const std::optional<Link>& link) {
    if (link && !link->panel.empty())
        emit panelRequested(*link);
}

} // namespace stallview
