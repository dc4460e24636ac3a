#include "widgets/inspect/filter_chips.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/import/producers/short_name.h"
#include "widgets/common/icons.h"
#include "widgets/common/qt_text.h"
#include "widgets/state/navigation.h"

#include <QHBoxLayout>
#include <QToolButton>

namespace stallview {

FilterChips::FilterChips(QWidget* parent) : QWidget(parent) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 0, 8, 0);
    layout->setSpacing(4);
    m_highlight = makeChip(clearSelection);
    m_hidden = makeChip([](ViewState& state) {
        state.rearrange([](Arrangement& arrangement) { arrangement.hidden.clear(); });
    });
    m_scope = makeChip([](ViewState& state) { state.setSearch({}); });
    layout->addStretch(1);
}

QToolButton* FilterChips::makeChip(const std::function<void(ViewState&)>& remove) {
    auto* chip = new QToolButton(this);
    chip->setProperty("chip", true);
    chip->setIcon(themedIcon(Icon::Close));
    chip->setIconSize({12, 12});
    chip->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    chip->setToolTip(tr("Remove"));
    chip->hide();
    connect(chip, &QToolButton::clicked, this, [this, remove] { remove(*m_state); });
    layout()->addWidget(chip);
    return chip;
}

void FilterChips::setState(ViewState* state) {
    if (m_state)
        m_state->disconnect(this);
    m_state = state;
    for (const auto signal : {&ViewState::highlightChanged, &ViewState::arrangementChanged,
                              &ViewState::searchChanged}) {
        if (state != nullptr)
            connect(state, signal, this, &FilterChips::refresh);
    }
    refresh();
}

void FilterChips::refresh() {
    std::string highlight;
    std::string hidden;
    std::string scope;
    if (m_state) {
        if (m_state->highlight())
            highlight = "Stalls of " + elided(shortName(*m_state->highlight()), 28);
        if (const std::size_t count = m_state->arrangement().hidden.size())
            hidden = formatCount(count, "lane") + " hidden";
        if (const std::optional<SearchQuery>& query = m_state->search(); query && query->durations)
            scope = "Slices of " + formatDuration(query->durations->begin) + " to " +
                    formatDuration(query->durations->end);
        else if (query && query->within && query->within != m_state->trace().extent())
            scope = "Hits in the measured range";
    }
    for (const auto& [chip, text] : {std::pair(m_highlight, highlight), std::pair(m_hidden, hidden),
                                     std::pair(m_scope, scope)}) {
        chip->setText(displayName(text).replace('&', "&&"));
        chip->setVisible(!text.empty());
    }
}

} // namespace stallview
