#include "widgets/inspect/search_bar.h"

#include "core/base/units.h"
#include "widgets/common/icons.h"
#include "widgets/common/qt_text.h"
#include "widgets/state/navigation.h"

#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <utility>

namespace stallview {

SearchBar::SearchBar(QWidget* parent)
    : QWidget(parent), m_text(new QLineEdit(this)), m_count(new QLabel(this)) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    m_count->setObjectName("searchCount");
    m_count->setTextFormat(Qt::PlainText);
    m_count->setContentsMargins(6, 0, 6, 0);
    m_text->setObjectName("search");
    m_text->setPlaceholderText(tr("Search slices (Ctrl+F)"));
    m_text->setClearButtonEnabled(true);
    m_text->addAction(themedIcon(Icon::Search), QLineEdit::LeadingPosition);
    m_text->setFixedWidth(fontMetrics().height() * 16);
    layout->addWidget(m_count);
    layout->addWidget(m_text);
    m_regex = makeSwitch("searchRegex", ".*", tr("Regular expression"));
    m_arguments = makeSwitch("searchArguments", tr("Args"), tr("Search the arguments too"));
    m_only = makeSwitch("searchOnly", tr("Only"), tr("Show only the matches"));
    for (const bool forward : {false, true}) {
        QToolButton* button =
            makeSwitch({}, {}, forward ? tr("Next hit (Enter)") : tr("Previous hit (Shift+Enter)"));
        button->setCheckable(false);
        button->setIcon(themedIcon(forward ? Icon::Next : Icon::Previous));
        connect(button, &QToolButton::clicked, this, [this, forward] { step(forward); });
    }
    connect(m_text, &QLineEdit::textEdited, this, &SearchBar::search);
    connect(m_regex, &QToolButton::clicked, this, &SearchBar::search);
    connect(m_arguments, &QToolButton::clicked, this, &SearchBar::search);
    connect(m_only, &QToolButton::clicked, this,
            [this](bool only) { m_state->setDisplayOption(&DisplayOptions::onlyMatches, only); });
    setState(nullptr);
}

QToolButton* SearchBar::makeSwitch(const QString& name, const QString& text, const QString& help) {
    auto* button = new QToolButton(this);
    button->setObjectName(name);
    button->setText(text);
    button->setToolTip(help);
    button->setAccessibleName(help);
    button->setCheckable(true);
    button->setAutoRaise(true);
    layout()->addWidget(button);
    return button;
}

void SearchBar::setState(ViewState* state) {
    if (m_state)
        m_state->disconnect(this);
    m_state = state;
    m_pendingStep.reset();
    setEnabled(state != nullptr);
    if (state != nullptr) {
        connect(state, &ViewState::searchChanged, this, &SearchBar::showQuery);
        connect(state, &ViewState::selectionChanged, this, &SearchBar::showCount);
        m_only->setChecked(state->display().onlyMatches);
    }
    showQuery();
}

void SearchBar::beginTyping() {
    m_text->setFocus();
    m_text->selectAll();
}

void SearchBar::search() {
    const SearchQuery query{m_text->text().toStdString(),
                            m_regex->isChecked() ? SearchQuery::Match::Regex
                                                 : SearchQuery::Match::Contains,
                            m_arguments->isChecked()};
    m_state->setSearch(query.text.empty() ? std::nullopt : std::optional(query));
}

void SearchBar::showQuery() {
    const std::optional<SearchQuery> query = m_state ? m_state->search() : std::nullopt;
    if (const QString text = query ? toQt(query->text) : QString(); text != m_text->text())
        m_text->setText(text);
    if (query) {
        m_regex->setChecked(query->match == SearchQuery::Match::Regex);
        m_arguments->setChecked(query->inArguments);
    }
    if (m_pendingStep && !m_state->isSearching())
        step(*std::exchange(m_pendingStep, std::nullopt));
    showCount();
}

void SearchBar::showCount() {
    QString text;
    QPalette colours;
    if (m_state && !m_state->searchError().isEmpty()) {
        text = fontMetrics().elidedText(m_state->searchError(), Qt::ElideRight,
                                        fontMetrics().height() * 22);
        colours.setColor(QPalette::WindowText, CurrentTheme::get().colour(Hue::Vermilion));
    } else if (const SearchHits* hits = m_state ? m_state->hits().get() : nullptr) {
        const auto* selected = std::get_if<SliceRef>(&m_state->selection());
        const std::optional<std::size_t> number =
            selected != nullptr ? hits->numberOf(*selected) : std::nullopt;
        const auto shown = [](std::size_t count) {
            return toQt(formatCount(static_cast<std::int64_t>(count)));
        };
        text = number               ? tr("%1 of %2").arg(shown(*number), shown(hits->count()))
               : hits->count() == 0 ? tr("No hits")
                                    : toQt(formatCount(hits->count(), "hit"));
    }
    m_count->setText(text);
    m_count->setPalette(colours);
}

void SearchBar::step(bool forward) {
    if (m_state->isSearching())
        m_pendingStep = forward;
    else if (m_state->data())
        stepHit(*m_state, forward);
}

void SearchBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        step(!event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (event->key() == Qt::Key_Escape) {
        m_state->setSearch({});
        emit left();
    } else {
        event->ignore();
    }
}

} // namespace stallview
