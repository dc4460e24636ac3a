#pragma once

#include "core/load/loader.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QPlainTextEdit;
class QTableWidget;

namespace stallview {

/// The choices that change how a tab's files are read: clock offsets, time unit and wait names.
class ReadingDialog : public QDialog {
    Q_OBJECT
public:
    ReadingDialog(LoadRequest request, const Trace& trace, QWidget* parent);

    /// With the user's changes, once accepted.
    [[nodiscard]] const LoadRequest& request() const noexcept { return m_request; }
    void accept() override;

private:
    LoadRequest m_request;
    std::vector<std::string> m_paths;
    QTableWidget* m_offsets;
    QComboBox* m_unit;
    QPlainTextEdit* m_waitNames;
    QLabel* m_problem;
};

} // namespace stallview
