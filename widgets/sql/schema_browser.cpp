#include "widgets/sql/schema_browser.h"

#include "core/sql/query.h"
#include "core/sql/table_data.h"
#include "core/sqlite/database.h"
#include "widgets/common/qt_text.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QRegularExpression>

namespace stallview {
namespace {

QString nameInSql(const std::string& name) {
    static const QRegularExpression plain("\\A[A-Za-z_][A-Za-z0-9_]*\\z");
    return toQt(plain.match(toQt(name)).hasMatch() && !isSqlKeyword(name) ? name
                                                                          : quotedName(name));
}

QTreeWidgetItem* newSchemaItem(const std::string& name, const std::string& type) {
    auto* item = new QTreeWidgetItem({displayName(name), toQt(type).toLower()});
    item->setData(0, Qt::UserRole, nameInSql(name));
    item->setToolTip(0, plainToolTip(displayName(name)));
    // A middle grey is muted in either theme.
    item->setForeground(1, QColor(128, 128, 128));
    return item;
}

} // namespace

SchemaBrowser::SchemaBrowser(QWidget* parent) : QTreeWidget(parent) {
    setColumnCount(2);
    setHeaderHidden(true);
    header()->setStretchLastSection(false);
    header()->setMinimumSectionSize(0);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    setUniformRowHeights(true);
    setExpandsOnDoubleClick(false);
    setIndentation(14);
    setTextElideMode(Qt::ElideMiddle);
    setAccessibleName(tr("Tables"));
    connect(this, &QTreeWidget::itemDoubleClicked, this, &SchemaBrowser::choose);
}

void SchemaBrowser::setTrace(TracePtr trace) {
    m_unlisted = std::move(trace);
    if (!m_unlisted) {
        m_task.cancel();
        list({});
    } else if (isVisible()) {
        refresh();
    }
}

void SchemaBrowser::showEvent(QShowEvent* event) {
    QTreeWidget::showEvent(event);
    if (m_unlisted)
        refresh();
}

void SchemaBrowser::keyPressEvent(QKeyEvent* event) {
    if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && currentItem())
        choose(currentItem());
    else
        QTreeWidget::keyPressEvent(event);
}

void SchemaBrowser::refresh() {
    m_task.start(
        [trace = std::move(m_unlisted)](const Job& job) {
            std::vector<Entry> entries;
            for (const auto& table : sqlTablesOf(trace, 0, job)) {
                entries.push_back({table->name, {}});
                for (const SqlColumn& column : table->columns)
                    entries.back().columns.emplace_back(column.name, column.type);
            }
            return entries;
        },
        [this](std::vector<Entry> entries) { list(std::move(entries)); });
}

void SchemaBrowser::list(std::vector<Entry> entries) {
    // Snapshots mostly have the same tables; what is open stays open.
    if (entries == m_entries)
        return;
    m_entries = std::move(entries);
    clear();
    for (const Entry& entry : m_entries) {
        QTreeWidgetItem* table = newSchemaItem(entry.table, {});
        for (const auto& [name, type] : entry.columns)
            table->addChild(newSchemaItem(name, type));
        addTopLevelItem(table);
        table->setFirstColumnSpanned(true);
    }
}

void SchemaBrowser::choose(QTreeWidgetItem* item) {
    const QString name = item->data(0, Qt::UserRole).toString();
    if (item->parent())
        emit columnChosen(name);
    else
        emit tableChosen(name);
}

} // namespace stallview
