#include "app/window/reading_dialog.h"

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/model/source_paths.h"
#include "widgets/common/qt_text.h"
#include "widgets/tables/flat_items.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPlainTextEdit>
#include <QTableWidget>

namespace stallview {

ReadingDialog::ReadingDialog(LoadRequest request, const Trace& trace, QWidget* parent)
    : QDialog(parent), m_request(std::move(request)), m_paths(sourcePaths(trace)),
      m_offsets(new QTableWidget(static_cast<int>(m_paths.size()), 2)), m_unit(new QComboBox),
      m_waitNames(new QPlainTextEdit), m_problem(new QLabel) {
    setWindowTitle(tr("Reading options"));
    m_offsets->setHorizontalHeader(new FlatHeader(m_offsets));
    m_offsets->setHorizontalHeaderLabels({tr("File"), tr("Add to its times")});
    m_offsets->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_offsets->horizontalHeader()->resizeSection(1, fontMetrics().height() * 9);
    m_offsets->verticalHeader()->hide();
    m_offsets->setTextElideMode(Qt::ElideLeft);
    m_offsets->setWordWrap(false);
    m_offsets->setTabKeyNavigation(false);
    for (int row = 0; row < m_offsets->rowCount(); ++row) {
        m_offsets->setItem(row, 0, new QTableWidgetItem(displayName(m_paths[row])));
        m_offsets->item(row, 0)->setFlags(Qt::ItemIsEnabled);
        m_offsets->setItem(
            row, 1,
            new QTableWidgetItem(toQt(formatExactDuration(trace.sources[row].clockOffset))));
    }
    m_unit->addItem(tr("As the log suggests"), 0);
    m_unit->addItem(tr("Milliseconds"), static_cast<int>(kMillisecond));
    m_unit->addItem(tr("Microseconds"), static_cast<int>(kMicrosecond));
    m_unit->setCurrentIndex(
        m_unit->findData(static_cast<int>(m_request.options.timeUnit.value_or(0))));
    m_unit->setToolTip(tr("For a log that does not say which unit it uses"));
    m_waitNames->setPlaceholderText(
        tr("One name a line, with * for any text. Empty: the format's own list."));
    m_waitNames->setTabChangesFocus(true);
    m_waitNames->setMaximumHeight(fontMetrics().height() * 7);
    for (const std::string& name : m_request.options.waitNames.value_or(std::vector<std::string>{}))
        m_waitNames->appendPlainText(toQt(name));
    m_problem->setTextFormat(Qt::PlainText);
    m_problem->setWordWrap(true);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(tr("Read again"), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &ReadingDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* form = new QFormLayout(this);
    form->addRow(tr("&Clock offsets"), m_offsets);
    form->addRow(tr("Time &unit"), m_unit);
    form->addRow(tr("Slices that are &waits"), m_waitNames);
    form->addRow(m_problem);
    form->addRow(buttons);
    resize(680, 400);
}

void ReadingDialog::accept() {
    m_request.clockOffsets.clear();
    try {
        for (int row = 0; row < m_offsets->rowCount(); ++row) {
            const QString text = m_offsets->item(row, 1)->text().trimmed();
            if (const Nanos offset = text.isEmpty() ? 0 : parseDuration(text.toStdString()))
                m_request.clockOffsets[m_paths[row]] = offset;
        }
    } catch (const UsageError& error) {
        m_problem->setText(error.what());
        return;
    }
    const Nanos unit = m_unit->currentData().toInt();
    m_request.options.timeUnit = unit != 0 ? std::optional(unit) : std::nullopt;
    std::vector<std::string> names;
    for (const QString& line : m_waitNames->toPlainText().split('\n')) {
        if (!line.trimmed().isEmpty())
            names.push_back(line.trimmed().toStdString());
    }
    m_request.options.waitNames = names.empty() ? std::nullopt : std::optional(names);
    QDialog::accept();
}

} // namespace stallview
