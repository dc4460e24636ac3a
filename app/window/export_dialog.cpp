#include "app/window/export_dialog.h"

#include "core/io/output_file.h"
#include "core/model/source_paths.h"
#include "core/write/table_writer.h"
#include "widgets/common/file_dialogs.h"
#include "widgets/state/view_figure.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace stallview {
namespace {

constexpr double kPixelsInAMillimetre = 96 / 25.4;

} // namespace

void copyFigure(BackgroundTask& task, const AnalysedPtr& analysed, const FigureOptions& options,
                const Page& page) {
    task.start(
        [=](const Job& job) {
            return renderImage(page, timelineFigure(analysed, options, page, job));
        },
        [](const QImage& image) { QApplication::clipboard()->setImage(image); });
}

ExportDialog::ExportDialog(const ViewState& state, const ExportChoices& earlier, QWidget* parent)
    : QDialog(parent), m_analysed(state.data()), m_view(figureOfView(state)),
      m_plainView(figureOfView(state, false)), m_range(new QComboBox), m_size(new QComboBox),
      m_width(new QDoubleSpinBox), m_height(new QDoubleSpinBox), m_dpi(new QComboBox),
      m_title(new QLineEdit), m_unit(new QComboBox), m_legend(new QCheckBox(tr("&Legend"))),
      m_stack(new QCheckBox(tr("Stac&k plot"))), m_markers(new QCheckBox(tr("&Markers"))),
      m_selection(new QCheckBox(tr("Selection &and its cause"))),
      m_caption(new QCheckBox(tr("&Verdict as caption"))), m_preview(new QLabel) {
    setWindowTitle(tr("Export figure"));
    m_preview->setObjectName("preview");
    m_preview->setAlignment(Qt::AlignCenter);
    m_preview->setTextFormat(Qt::PlainText);
    m_preview->setWordWrap(true);
    m_preview->setMinimumSize(360, 280);
    m_preview->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* columns = new QHBoxLayout;
    columns->setSpacing(16);
    columns->addLayout(makeForm(state));
    columns->addWidget(m_preview, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(columns, 1);
    layout->addLayout(makeButtons());
    for (BackgroundTask* task : {&m_previewing, &m_copying})
        connect(task, &BackgroundTask::failed, m_preview, &QLabel::setText);
    // On a large trace, the selected stall may be explained only after the dialog has opened.
    connect(&state, &ViewState::relationsChanged, this, [this, &state] {
        if (state.data() == m_analysed) {
            m_view = figureOfView(state);
            refresh();
        }
    });
    resize(earlier.dialogSize.isValid() ? earlier.dialogSize : QSize(1040, 600));
    const QSignalBlocker quietWidth(m_width);
    const QSignalBlocker quietHeight(m_height);
    m_width->setValue(earlier.customMillimetres.width());
    m_height->setValue(earlier.customMillimetres.height());
    m_size->setCurrentIndex(std::clamp(earlier.paper, 0, m_size->count() - 1));
}

ExportChoices ExportDialog::choices() const {
    return {size(), m_size->currentIndex(), {m_width->value(), m_height->value()}};
}

QFormLayout* ExportDialog::makeForm(const ViewState& state) {
    m_range->setObjectName("range");
    m_range->addItems({tr("Visible range"), tr("Whole run")});
    m_ranges = {state.range(), state.wholeRange()};
    if (const auto* area = std::get_if<Area>(&state.selection());
        area != nullptr && area->range.length() > 0) {
        m_range->addItem(tr("Measured range"));
        m_ranges.push_back(area->range);
    }
    m_size->setObjectName("size");
    m_size->addItem(tr("Two columns (175 mm)"), QSizeF(175, 0));
    m_size->addItem(tr("One column (85 mm)"), QSizeF(85, 0));
    m_size->addItem(tr("Page (254 mm)"), QSizeF(254, 0));
    m_size->addItem(tr("Slide (16:9)"), QSizeF(338.7, 190.5));
    m_size->addItem(tr("Custom"));
    for (QDoubleSpinBox* length : {m_width, m_height}) {
        length->setRange(30, 2000);
        length->setDecimals(1);
        length->setSuffix(" mm");
        length->setKeyboardTracking(false);
        connect(length, &QDoubleSpinBox::valueChanged, this, [this] {
            m_size->setCurrentIndex(m_size->count() - 1);
            refresh();
        });
    }
    for (const int dpi : {96, 150, 300, 600})
        m_dpi->addItem(tr("%1 dpi").arg(dpi), dpi);
    m_dpi->setCurrentIndex(2);
    m_dpi->setToolTip(tr("Of a PNG, and the finest detail of a PDF or SVG"));
    for (const auto& [name, unit] : {std::pair<const char*, Nanos>{"Automatic", 0},
                                     {"s", kSecond},
                                     {"ms", kMillisecond},
                                     {"µs", kMicrosecond},
                                     {"ns", 1}})
        m_unit->addItem(name, static_cast<qint64>(unit));
    m_title->setObjectName("title");
    m_title->setPlaceholderText(tr("None"));
    m_title->setText(m_view.title);
    m_title->setCursorPosition(0);
    m_selection->setObjectName("selection");
    m_caption->setObjectName("caption");
    for (const auto& [box, isPossible] : {std::pair(m_selection, m_view.focus || m_view.highlight),
                                          std::pair(m_caption, !m_view.caption.isEmpty())}) {
        box->setChecked(isPossible);
        box->setEnabled(isPossible);
    }
    m_legend->setChecked(true);
    m_stack->setChecked(m_view.showStack);
    m_markers->setChecked(!m_view.markers.empty());
    m_markers->setEnabled(!m_view.markers.empty());

    auto* form = new QFormLayout;
    form->addRow(tr("&Range"), m_range);
    form->addRow(tr("&Size"), m_size);
    form->addRow(tr("&Width"), m_width);
    form->addRow(tr("&Height"), m_height);
    form->addRow(tr("Res&olution"), m_dpi);
    form->addRow(tr("&Title"), m_title);
    form->addRow(tr("Time &unit"), m_unit);
    for (QCheckBox* box : {m_selection, m_caption, m_legend, m_stack, m_markers}) {
        form->addRow(QString(), box);
        connect(box, &QCheckBox::toggled, this, &ExportDialog::refresh);
    }
    for (QComboBox* box : {m_range, m_size, m_unit})
        connect(box, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    connect(m_title, &QLineEdit::textChanged, this, &ExportDialog::refresh);
    return form;
}

QLayout* ExportDialog::makeButtons() {
    auto* row = new QHBoxLayout;
    const auto add = [&](const QString& text, const std::function<void()>& action) {
        auto* button = new QPushButton(text);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
        return button;
    };
    add(tr("&Copy image"), [this] {
        copyFigure(m_copying, m_analysed, options(), page());
    })->setObjectName("copy");
    add(tr("Save &numbers…"), [this] { saveNumbers(); });
    row->addStretch(1);
    add(tr("Close"), [this] { reject(); });
    add(tr("&Export…"), [this] {
        exportTo(askSaveFigurePath(this, "timeline"));
    })->setDefault(true);
    return row;
}

FigureOptions ExportDialog::options() const {
    FigureOptions chosen = m_selection->isChecked() ? m_view : m_plainView;
    if (!m_caption->isChecked())
        chosen.caption.clear();
    chosen.range = m_ranges[m_range->currentIndex()];
    chosen.title = m_title->text().trimmed();
    chosen.axisUnit = m_unit->currentData().toLongLong();
    chosen.showLegend = m_legend->isChecked();
    chosen.showStack = m_stack->isChecked();
    if (!m_markers->isChecked())
        chosen.markers.clear();
    return chosen;
}

Page ExportDialog::page() const {
    const QSizeF millimetres = m_size->currentData().isValid()
                                   ? m_size->currentData().toSizeF()
                                   : QSizeF(m_width->value(), m_height->value());
    Page sheet =
        figurePage(*m_analysed->trace, options(), millimetres.width() * kPixelsInAMillimetre);
    if (millimetres.height() > 0)
        sheet.size.setHeight(millimetres.height() * kPixelsInAMillimetre);
    sheet.dpi = m_dpi->currentData().toDouble();
    return sheet;
}

void ExportDialog::refresh() {
    Page sheet = page();
    const QSignalBlocker quietWidth(m_width);
    const QSignalBlocker quietHeight(m_height);
    m_width->setValue(sheet.size.width() / kPixelsInAMillimetre);
    m_height->setValue(sheet.size.height() / kPixelsInAMillimetre);
    const double ratio = devicePixelRatioF();
    sheet.dpi = 96 * ratio * sheet.size.scaled(m_preview->size(), Qt::KeepAspectRatio).width() /
                sheet.size.width();
    m_previewing.start(
        [analysed = m_analysed, chosen = options(), sheet](const Job& job) {
            return renderImage(sheet, timelineFigure(analysed, chosen, sheet, job));
        },
        [this, ratio](QImage image) {
            image.setDevicePixelRatio(ratio);
            m_preview->setPixmap(QPixmap::fromImage(std::move(image)));
        });
}

void ExportDialog::resizeEvent(QResizeEvent* /*event*/) {
    refresh();
}

void ExportDialog::exportTo(const QString& path) {
    if (path.isEmpty())
        return;
    saveInBackground(parentWidget(), path,
                     [analysed = m_analysed, chosen = options(),
                      sheet = page()](const std::string& target, const Job& job) {
                         writePage(target, sheet, timelineFigure(analysed, chosen, sheet, job),
                                   sourcePaths(*analysed->trace));
                     });
    accept();
}

void ExportDialog::saveNumbers() {
    const QString path =
        askSavePath(this, tr("Save the stack plot's numbers"), "timeline.csv", {"CSV (*.csv)"});
    if (path.isEmpty())
        return;
    saveInBackground(
        parentWidget(), path,
        [analysed = m_analysed, chosen = options()](const std::string& target, const Job& job) {
            writeWholeFile(target, toCsv(figureNumbers(*analysed, chosen, kFigureNumberRows, job)),
                           sourcePaths(*analysed->trace));
        });
}

} // namespace stallview
