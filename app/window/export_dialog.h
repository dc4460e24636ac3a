#pragma once

#include "app/window/preferences.h"
#include "widgets/state/view_state.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace stallview {

/// Draws the figure on `task`'s worker, then puts it on the clipboard.
void copyFigure(BackgroundTask& task, const AnalysedPtr& analysed, const FigureOptions& options,
                const Page& page);

/// The choices for a figure, beside a preview of it.
class ExportDialog : public QDialog {
    Q_OBJECT
public:
    ExportDialog(const ViewState& state, const ExportChoices& earlier, QWidget* parent);

    [[nodiscard]] ExportChoices choices() const;
    [[nodiscard]] FigureOptions options() const;

    /// Writes in the background, in the format that the extension names, and closes the dialog.
    void exportTo(const QString& path);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QFormLayout* makeForm(const ViewState& state);
    [[nodiscard]] QLayout* makeButtons();
    [[nodiscard]] Page page() const;
    void refresh();
    void saveNumbers();

    AnalysedPtr m_analysed;
    FigureOptions m_view;
    FigureOptions m_plainView; // without the selection
    std::vector<TimeRange> m_ranges;
    QComboBox* m_range;
    QComboBox* m_size;
    QDoubleSpinBox* m_width;
    QDoubleSpinBox* m_height;
    QComboBox* m_dpi;
    QLineEdit* m_title;
    QComboBox* m_unit;
    QCheckBox* m_legend;
    QCheckBox* m_stack;
    QCheckBox* m_markers;
    QCheckBox* m_selection;
    QCheckBox* m_caption;
    QLabel* m_preview;
    BackgroundTask m_previewing;
    BackgroundTask m_copying;
};

} // namespace stallview
