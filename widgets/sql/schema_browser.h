#pragma once

#include "core/model/trace.h"
#include "widgets/common/background_task.h"

#include <QTreeWidget>

namespace stallview {

/// Lists a trace's SQL tables and their columns. It reads them only while it is shown.
class SchemaBrowser : public QTreeWidget {
    Q_OBJECT
public:
    explicit SchemaBrowser(QWidget* parent = nullptr);

    void setTrace(TracePtr trace);

signals:
    /// A double click or Enter. Names are as SQL needs them, in quotes where necessary.
    void tableChosen(const QString& name);
    void columnChosen(const QString& name);

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Entry {
        std::string table;
        std::vector<std::pair<std::string, std::string>> columns; // name and type
        friend bool operator==(const Entry&, const Entry&) = default;
    };

    void refresh();
    void list(std::vector<Entry> entries);
    void choose(QTreeWidgetItem* item);

    TracePtr m_unlisted;
    std::vector<Entry> m_entries;
    BackgroundTask m_task;
};

} // namespace stallview
