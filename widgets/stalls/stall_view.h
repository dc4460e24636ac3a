#pragma once

#include "widgets/common/row_export.h"
#include "widgets/stalls/stall_model.h"

#include <QTableView>

namespace stallview {

/// Shows a StallModel as a tree with bars, and copies and saves its rows.
class StallView : public QTableView {
    Q_OBJECT
public:
    StallView(StallModel& model, QWidget* parent);

    void setEmptyText(const QString& text);
    [[nodiscard]] const QString& emptyText() const noexcept { return m_emptyText; }
    /// The stalls of the selected row, or with none selected the whole table, tab-separated.
    void copyRows();
    /// A row for each name, or with `everyStall` for each stall.
    void saveCsv(const QString& path, bool everyStall);

signals:
    /// By Enter or a double click.
    void rowActivated(int row);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    /// Opens or closes the row if `position` is on its arrow.
    bool toggleAt(QPoint position);
    void copyTable();

    StallModel& m_model;
    QString m_emptyText;
    RowCopier m_copier;
};

} // namespace stallview
