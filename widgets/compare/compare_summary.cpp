#include "widgets/compare/compare_summary.h"

#include "core/compare/compare_table.h"
#include "core/compare/compare_text.h"
#include "widgets/charts/chart_view.h"
#include "widgets/common/qt_text.h"

#include <QBoxLayout>
#include <QLabel>

namespace stallview {
namespace {

QLabel* sentenceLabel(const char* name) {
    auto* label = new QLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumWidth(1);
    return label;
}

} // namespace

CompareSummary::CompareSummary(QWidget* tools, QWidget* parent)
    : QWidget(parent), m_headline(sentenceLabel("headline")), m_causes(sentenceLabel("causes")),
      m_scope(sentenceLabel("scope")), m_budgets(new ChartView) {
    constexpr double kHeadlineScale = 1.25;
    constexpr int kChartLines = 9;
    QFont large = font();
    large.setWeight(QFont::DemiBold);
    if (large.pixelSize() > 0)
        large.setPixelSize(qRound(large.pixelSize() * kHeadlineScale));
    else
        large.setPointSizeF(large.pointSizeF() * kHeadlineScale);
    m_headline->setFont(large);
    m_headline->setText(tr("Comparing…"));
    m_scope->setForegroundRole(QPalette::PlaceholderText);
    m_budgets->setFixedHeight(kChartLines * fontMetrics().height());
    m_budgets->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_budgets->setAccessibleName(tr("The budgets of both runs"));

    auto* words = new QVBoxLayout;
    words->setSpacing(4);
    for (QLabel* label : {m_headline, m_causes, m_scope})
        words->addWidget(label);
    words->addStretch();
    words->addWidget(tools);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 8, 8, 4);
    layout->setSpacing(16);
    layout->addLayout(words, 5);
    layout->addWidget(m_budgets, 4, Qt::AlignTop);
}

void CompareSummary::clear() {
    for (QLabel* label : {m_headline, m_causes, m_scope})
        label->clear();
    m_budgets->hide();
}

void CompareSummary::setComparison(const Comparison& comparison) {
    m_headline->setText(toQt(describeHeadline(comparison)));
    m_causes->setText(toQt(describeCauses(comparison)));
    m_scope->setText(toQt(describeScope(comparison)));
    m_budgets->setSection({"budgets", "", budgetChangeChart(comparison)});
    m_budgets->setVisible(!comparison.budget.empty());
}

} // namespace stallview
