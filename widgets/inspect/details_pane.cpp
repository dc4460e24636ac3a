#include "widgets/inspect/details_pane.h"

#include "core/write/table_writer.h"
#include "widgets/common/icons.h"
#include "widgets/common/qt_text.h"
#include "widgets/inspect/prose_view.h"
#include "widgets/state/navigation.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QToolButton>
#include <QTreeWidget>
#include <QVBoxLayout>
#include <utility>

namespace stallview {
namespace {

void appendLinesAsText(std::string& out, const std::vector<Details::Line>& lines,
                       std::size_t depth) {
    for (const Details::Line& line : lines) {
        appendCsvRow(out,
                     std::array{Value(std::string(2 * depth, ' ') + line.name), Value(line.value)},
                     '\t');
        appendLinesAsText(out, line.children, depth + 1);
    }
}

} // namespace

DetailsPane::DetailsPane(ViewState& state, QWidget* parent)
    : QWidget(parent), m_state(state), m_title(new QLabel(this)),
      m_criticalPath(new QToolButton(this)), m_sentence(new ProseView(this)),
      m_tree(new QTreeWidget(this)) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    m_title->setFont(bold);
    m_title->setObjectName("detailsTitle");
    m_title->setTextFormat(Qt::PlainText);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_criticalPath->setText(tr("Critical path"));
    m_criticalPath->setToolTip(tr("Show the chain that kept this from starting sooner (C)"));
    m_criticalPath->setCheckable(true);
    m_criticalPath->hide();
    m_title->setMinimumHeight(m_criticalPath->sizeHint().height());
    m_sentence->setObjectName("detailsText");
    auto* back = new QToolButton(this);
    back->setObjectName("backToVerdict");
    back->setText(tr("Verdict"));
    back->setIcon(themedIcon(Icon::Previous));
    back->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    back->setToolTip(tr("Back to the verdict (Esc)"));
    back->setAutoRaise(true);
    connect(back, &QToolButton::clicked, this, [this] { clearSelection(m_state); });
    m_tree->setAccessibleName(tr("Details"));
    // The sentence matters more, so it is the tree that gives way.
    m_tree->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    m_tree->setColumnCount(2);
    m_tree->setHeaderHidden(true);
    m_tree->setFrameShape(QFrame::NoFrame);
    m_tree->setIndentation(10);
    m_tree->setUniformRowHeights(true);
    m_tree->setExpandsOnDoubleClick(false);
    m_tree->setContextMenuPolicy(Qt::ActionsContextMenu);
    QAction* copy =
        m_tree->addAction(tr("Copy"), QKeySequence::Copy, this, &DetailsPane::copyLines);
    copy->setShortcutContext(Qt::WidgetShortcut);
    setFocusProxy(m_tree);

    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(12, 4, 6, 2);
    heading->addWidget(m_title, 1);
    heading->addWidget(m_criticalPath);
    heading->addWidget(back);
    auto* prose = new QHBoxLayout;
    prose->setContentsMargins(12, 0, 8, 4);
    prose->addWidget(m_sentence);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->setSizeConstraint(QLayout::SetNoConstraint);
    layout->addLayout(heading);
    layout->addLayout(prose);
    layout->addWidget(m_tree, 1);

    // One change of selection comes as several signals.
    m_starter.setSingleShot(true);
    connect(&m_starter, &QTimer::timeout, this, &DetailsPane::describe);
    connect(&state, &ViewState::dataChanged, this, &DetailsPane::takeData);
    for (const auto signal : {&ViewState::selectionChanged, &ViewState::topicChanged})
        connect(&state, signal, this, &DetailsPane::schedule);
    connect(&state, &ViewState::highlightChanged, this, [this] {
        if (m_state.highlight() != m_describedHighlight)
            schedule();
    });
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &DetailsPane::schedule);
    connect(m_criticalPath, &QToolButton::toggled, this, &DetailsPane::schedule);
    connect(m_tree, &QTreeWidget::itemActivated, this, &DetailsPane::activate);
    connect(&m_task, &BackgroundTask::failed, this, [this](const QString& message) {
        present({"No details", message.toStdString()}, m_state.data());
    });
}

DetailsPane::~DetailsPane() {
    BackgroundTask::discard(std::move(m_indexes));
    BackgroundTask::discard(std::move(m_described));
}

void DetailsPane::toggleCriticalPath() {
    m_criticalPath->toggle();
}

void DetailsPane::takeData() {
    if (!m_indexes || m_indexes->trace() != m_state.data()->trace)
        BackgroundTask::discard(
            std::exchange(m_indexes, std::make_shared<TraceIndexes>(m_state.data()->trace)));
    if (m_state.hasGrown()) {
        m_indexing.cancel();
        showRelations();
        m_throttle.request();
        return;
    }
    // So that the first stall to be clicked is explained at once.
    if (!m_state.trace().partial && !m_state.data()->stalls->stalls.empty())
        m_indexing.start([indexes = m_indexes](const Job& job) { return indexes->explainer(job); },
                         [](const std::shared_ptr<const Explainer>&) {});
    schedule();
}

void DetailsPane::schedule() {
    m_details.relations = {};
    m_task.cancel();
    m_starter.start(0);
}

void DetailsPane::describe() {
    if (!m_state.data())
        return;
    m_describedHighlight = m_state.highlight();
    m_task.start([request = DetailsRequest{m_state.data(), m_indexes, m_state.selection(),
                                           m_state.highlight(), m_criticalPath->isChecked(),
                                           m_state.topic()}](
                     const Job& job) { return describeSelection(request, job); },
                 [this, described = m_state.data()](Details details) {
                     present(std::move(details), described);
                 });
}

void DetailsPane::present(Details details, AnalysedPtr described) {
    m_details = std::move(details);
    BackgroundTask::discard(std::exchange(m_described, std::move(described)));
    m_criticalPath->setVisible(m_details.hasDependencies);
    m_title->setToolTip(plainToolTip(displayName(m_details.title)));
    showProse();
    layout()->activate();
    showTitle();
    m_targets.clear();
    m_tree->clear();
    addLines(m_tree->invisibleRootItem(), m_details.lines, 0);
    m_tree->resizeColumnToContents(0);
    m_tree->setColumnWidth(0, std::min(m_tree->columnWidth(0) + 12, width() * 3 / 10));
    showRelations();
}

void DetailsPane::showRelations() {
    if (!m_described)
        return;
    const SnapshotMap snapshots(*m_described->trace, m_state.trace(), *m_state.data()->stalls);
    const auto carried = [&](const std::vector<SliceRef>& refs) {
        std::vector<SliceRef> kept;
        for (const SliceRef ref : refs) {
            if (const std::optional<SliceRef> now = snapshots.slice(ref))
                kept.push_back(*now);
        }
        return kept;
    };
    Relations relations{
        carried(m_details.relations.blamed), {}, carried(m_details.relations.criticalPath)};
    for (const auto& [from, to] : m_details.relations.flows) {
        if (const std::vector<SliceRef> ends = carried({from, to}); ends.size() == 2)
            relations.flows.emplace_back(ends[0], ends[1]);
    }
    m_state.setRelations(std::move(relations));
}

void DetailsPane::addLines(QTreeWidgetItem* parent, const std::vector<Details::Line>& lines,
                           int depth) {
    const Theme& theme = CurrentTheme::get();
    for (const Details::Line& line : lines) {
        auto* item = new QTreeWidgetItem(parent, {displayName(line.name), displayName(line.value)});
        item->setForeground(0, theme.mutedText);
        if (line.value.size() > 30)
            item->setToolTip(1, plainToolTip(item->text(1)));
        if (!isNothing(line.target)) {
            item->setForeground(1, theme.accent);
            item->setData(0, Qt::UserRole, static_cast<int>(m_targets.size()));
            m_targets.push_back(line.target);
        }
        addLines(item, line.children, depth + 1);
        item->setExpanded(depth == 0 && line.name != "File");
    }
}

void DetailsPane::activate(QTreeWidgetItem* item) {
    if (const QVariant target = item->data(0, Qt::UserRole); target.isValid())
        landOn(m_state, SnapshotMap(*m_described->trace, m_state.trace(), *m_state.data()->stalls)
                            .selection(m_targets[target.toInt()]));
    else
        item->setExpanded(!item->isExpanded());
}

void DetailsPane::copyLines() {
    std::string text;
    appendCsvRow(text, std::array{Value(m_details.title), Value(m_details.sentence)}, '\t');
    appendLinesAsText(text, m_details.lines, 0);
    QApplication::clipboard()->setText(toQt(text));
}

void DetailsPane::showProse() {
    const Topic topic = m_state.topic().value_or(Topic{});
    QString html;
    const auto add = [&html](const std::string& text, const QString& style) {
        if (!text.empty())
            html += QString("<p style='margin:0 0 4px 0; %1'>%2</p>").arg(style, escapedText(text));
    };
    if (topic.heading != m_details.title)
        add(topic.heading, "color:" + CurrentTheme::get().accent.name());
    add(m_details.sentence, {});
    add(topic.text, {});
    m_sentence->setProse(html);
}

void DetailsPane::showTitle() {
    m_title->setText(m_title->fontMetrics().elidedText(displayName(m_details.title), Qt::ElideRight,
                                                       m_title->width()));
}

void DetailsPane::resizeEvent(QResizeEvent* /*event*/) {
    showTitle();
}

} // namespace stallview
