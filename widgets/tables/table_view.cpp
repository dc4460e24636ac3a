#include "widgets/tables/table_view.h"

#include "widgets/common/file_dialogs.h"
#include "widgets/common/links.h"
#include "widgets/common/qt_text.h"
#include "widgets/tables/column_widths.h"
#include "widgets/tables/flat_items.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <algorithm>
#include <numeric>

namespace stallview {
namespace {

/// Up to this many rows, handing work to a worker takes longer than doing it.
constexpr std::size_t kFewRows = 2000;
constexpr int kMeasuredRows = 100;
constexpr int kMostExtraWidth = 48;

bool haveSameColumns(const Table& a, const Table& b) {
    return std::equal(a.columns.begin(), a.columns.end(), b.columns.begin(), b.columns.end(),
                      [](const Column& x, const Column& y) { return x.key == y.key; });
}

RowSource rowsOfTable(std::shared_ptr<const Table> table, RowOrder rows) {
    return [table = std::move(table), rows = std::move(rows)](RowSink& sink) {
        sink.addHeader(table->columns);
        for (const std::uint32_t row : rows)
            sink.add(table->rows[row]);
    };
}

} // namespace

TableView::TableView(QWidget* parent) : QTableView(parent), m_model(new TableModel(this)) {
    setHorizontalHeader(new FlatHeader(this));
    setItemDelegate(new PaddedDelegate(this));
    setModel(m_model);
    setSelectionBehavior(SelectRows);
    setEditTriggers(NoEditTriggers);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setWordWrap(false);
    setAlternatingRowColors(true);
    setTextElideMode(Qt::ElideMiddle);
    setHorizontalScrollMode(ScrollPerPixel);
    setFrameShape(NoFrame);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);

    QHeaderView* header = horizontalHeader();
    // With the view's own selection, each paint of the header would walk every selected row.
    header->setSelectionModel(new QItemSelectionModel(m_model, this));

    disconnect(header, &QHeaderView::sectionPressed, this, nullptr);
    disconnect(header, &QHeaderView::sectionEntered, this, nullptr);
    connect(header, &QHeaderView::sectionClicked, this, &TableView::chooseSort);
    connect(header, &QHeaderView::sectionResized, this, [this] { m_userSetWidths |= !m_fitting; });

    connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) {
        const auto link = linkAt(index);
        if (link && link->panel.empty() && QApplication::keyboardModifiers() == Qt::NoModifier)
            emit linkActivated(*link);
    });
    connect(this, &QTableView::doubleClicked, this, [this](const QModelIndex& index) {
        if (const auto link = linkAt(index); link && !link->panel.empty())
            emit linkActivated(*link);
    });
    connect(&m_sorting, &BackgroundTask::runningChanged, this,
            [this](bool running) { running ? setCursor(Qt::BusyCursor) : unsetCursor(); });
}

void TableView::setTable(std::shared_ptr<const Table> table, Nanos origin, CellStyler styler) {
    const bool sameColumns = table && haveSameColumns(*table, *m_model->table());
    const int scrolled = verticalScrollBar()->value();
    m_sorting.cancel();
    if (!sameColumns) {
        m_sortColumn = -1;
        m_userSetWidths = false;
    }
    // Resetting the model lays the view out, which must not use the old columns' widths.
    m_naturalWidths.clear();
    m_model->setTable(std::move(table), origin, std::move(styler));
    horizontalHeader()->setVisible(m_model->rowCount() > 0);
    measureColumns();
    fitColumns();
    sortRows();
    updateGeometries();
    verticalScrollBar()->setValue(sameColumns ? scrolled : 0);
}

void TableView::setEmptyText(QString text) {
    m_emptyText = std::move(text);
    viewport()->update();
}

RowOrder TableView::selectedTableRows() const {
    std::vector<bool> selected(table()->rows.size());
    for (const QItemSelectionRange& range : selectionModel()->selection())
        std::fill(selected.begin() + range.top(), selected.begin() + range.bottom() + 1, true);
    RowOrder rows;
    for (int shown = 0; shown < m_model->rowCount(); ++shown) {
        if (selected[static_cast<std::size_t>(shown)])
            rows.push_back(static_cast<std::uint32_t>(m_model->tableRow(shown)));
    }
    return rows;
}

RowOrder TableView::allTableRows() const {
    RowOrder rows(table()->rows.size());
    for (std::size_t shown = 0; shown < rows.size(); ++shown)
        rows[shown] = static_cast<std::uint32_t>(m_model->tableRow(static_cast<int>(shown)));
    return rows;
}

QSize TableView::contentSize() const {
    const int rows = std::clamp(m_model->rowCount(), 1, 10'000);
    return {std::accumulate(m_naturalWidths.begin(), m_naturalWidths.end(), 0),
            horizontalHeader()->sizeHint().height() +
                rows * verticalHeader()->defaultSectionSize() + 2 * frameWidth()};
}

int TableView::slack() const {
    int slack = 0;
    for (const int width : m_naturalWidths)
        slack += std::max(0, width - fontMetrics().averageCharWidth() * 36);
    return slack;
}

void TableView::copyRows() {
    RowOrder rows = selectionModel()->hasSelection() ? selectedTableRows() : allTableRows();
    const std::size_t count = rows.size();
    m_copier.copy(count, rowsOfTable(table(), std::move(rows)));
}

void TableView::saveCsv(const QString& path) {
    saveRowsAsCsv(this, path, rowsOfTable(table(), allTableRows()));
}

void TableView::chooseSort(int column) {
    // First the direction that people want, then the other, then the table's own order.
    const bool isText = table()->columns[static_cast<std::size_t>(column)].kind == ColumnKind::Text;
    const Qt::SortOrder first = isText ? Qt::AscendingOrder : Qt::DescendingOrder;
    if (column != m_sortColumn) {
        m_sortColumn = column;
        m_sortDirection = first;
    } else if (m_sortDirection == first) {
        m_sortDirection = isText ? Qt::DescendingOrder : Qt::AscendingOrder;
    } else {
        m_sortColumn = -1;
    }
    sortRows();
}

void TableView::sortRows() {
    horizontalHeader()->setSortIndicator(m_sortColumn, m_sortDirection);
    horizontalHeader()->viewport()->update();
    m_sorting.cancel();
    auto sort = [source = table(), column = static_cast<std::size_t>(m_sortColumn),
                 direction = m_sortDirection](const Job& job) {
        return sortedRows(*source, column, direction, job);
    };
    if (m_sortColumn < 0)
        applyOrder({});
    else if (table()->rows.size() <= kFewRows)
        applyOrder(sort({}));
    else
        m_sorting.start(sort, [this](RowOrder order) { applyOrder(std::move(order)); });
}

void TableView::applyOrder(RowOrder order) {
    if (!selectionModel()->hasSelection()) {
        m_model->setOrder(std::move(order));
        return;
    }
    std::vector<bool> selected(table()->rows.size());
    for (const std::uint32_t row : selectedTableRows())
        selected[row] = true;
    const QModelIndex current = currentIndex();
    const std::size_t currentRow = m_model->tableRow(std::max(0, current.row()));
    m_model->setOrder(std::move(order));

    std::vector<std::pair<int, int>> runs;
    QModelIndex moved;
    for (int shown = 0; shown < m_model->rowCount(); ++shown) {
        const std::size_t row = m_model->tableRow(shown);
        if (row == currentRow)
            moved = m_model->index(shown, current.column());
        if (selected[row] && !runs.empty() && runs.back().second == shown - 1)
            runs.back().second = shown;
        else if (selected[row])
            runs.emplace_back(shown, shown);
    }
    // Qt compares every range with every other, so a selection in very many pieces is dropped.
    if (runs.size() > kFewRows)
        runs.clear();
    QItemSelection selection;
    for (const auto& [first, last] : runs)
        selection.select(m_model->index(first, 0),
                         m_model->index(last, m_model->columnCount() - 1));
    selectionModel()->setCurrentIndex(moved, QItemSelectionModel::NoUpdate);
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
}

void TableView::measureColumns() {
    const QFontMetrics metrics = fontMetrics();
    const int rows = m_model->rowCount();
    const int measured = std::min(rows, kMeasuredRows);
    m_naturalWidths.clear();
    for (int column = 0; column < m_model->columnCount(); ++column) {
        const QString title =
            m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        int widest = metrics.horizontalAdvance(title) + 3; // the sort arrow also uses the inset
        for (int i = 0; i < measured; ++i) {
            // The first rows, and others from all over, since ids and times grow.
            const int row = i < measured / 2
                                ? i
                                : static_cast<int>(std::int64_t{rows} * (i + 1) / measured) - 1;
            widest = std::max(
                widest, metrics.horizontalAdvance(m_model->index(row, column).data().toString()));
        }
        m_naturalWidths.push_back(std::min(widest, metrics.averageCharWidth() * 60) +
                                  2 * kItemInset + 2);
    }
}

void TableView::fitColumns() {
    if (m_userSetWidths || m_naturalWidths.empty())
        return;
    std::vector<int> widths = m_naturalWidths;
    narrowText(widths, *table(), viewport()->width(), fontMetrics().averageCharWidth() * 18);
    const int spare = viewport()->width() - std::accumulate(widths.begin(), widths.end(), 0);
    if (spare < -viewport()->width() / 2) // it scrolls anyway, so the text may as well be read
        widths = m_naturalWidths;
    // Spare room is shared, but not so much that a name is far from its numbers.
    const int count = static_cast<int>(widths.size());
    const int share = std::clamp(spare / count, 0, kMostExtraWidth);
    if (share < kMostExtraWidth && spare > 0)
        widths.front() += spare - share * count;
    const QScopedValueRollback fitting(m_fitting, true);
    for (int column = 0; column < count; ++column)
        setColumnWidth(column, widths[static_cast<std::size_t>(column)] + share);
}

std::optional<Link> TableView::linkAt(const QModelIndex& index) const {
    if (!index.isValid() || !table()->link)
        return {};
    Link link = table()->link(m_model->tableRow(index.row()));
    return leadsSomewhere(link) ? std::optional(std::move(link)) : std::nullopt;
}

bool TableView::event(QEvent* event) {
    // The window has its own use for Ctrl+C.
    if (event->type() == QEvent::ShortcutOverride &&
        static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy))
        event->accept();
    return QTableView::event(event);
}

void TableView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        copyRows();
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        if (const auto link = linkAt(currentIndex()))
            emit linkActivated(*link);
    } else {
        QTableView::keyPressEvent(event);
    }
}

void TableView::contextMenuEvent(QContextMenuEvent* event) {
    if (m_model->rowCount() == 0)
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const auto link = linkAt(currentIndex())) {
        menu->addAction(link->panel.empty() ? tr("S&how in timeline") : tr("S&how details"),
                        Qt::Key_Return, this, [this, link] { emit linkActivated(*link); });
    }
    QMenu* sorting = menu->addMenu(tr("Sort &by"));
    for (int column = 0; column < m_model->columnCount(); ++column) {
        QString title = m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        QAction* action = sorting->addAction(title.replace('&', "&&"), this, [this, column] {
            if (column < m_model->columnCount())
                chooseSort(column);
        });
        action->setCheckable(true);
        action->setChecked(column == m_sortColumn);
    }
    menu->addSeparator();
    if (const QString cell = currentIndex().data().toString(); !cell.isEmpty())
        menu->addAction(tr("Copy c&ell"), [cell] { QApplication::clipboard()->setText(cell); });
    menu->addAction(tr("&Copy rows"), QKeySequence::Copy, this, &TableView::copyRows);
    menu->addAction(tr("Select &all"), QKeySequence::SelectAll, this, &TableView::selectAll);
    addDialogAction(*menu, tr("&Save as CSV…"), this, [this] {
        const QString path = askSavePath(this, tr("Save table"), "table", {"CSV (*.csv)"});
        if (!path.isEmpty())
            saveCsv(path);
    });
    menu->popup(event->globalPos());
}

void TableView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (m_model->rowCount() == 0)
        return paintEmptyText(*viewport(), m_emptyText);
    QPainter painter(viewport());
    // The stripes go on past the last column.
    const int end = horizontalHeader()->length() - horizontalOffset();
    for (int row = std::max(0, rowAt(0)) | 1;
         row < m_model->rowCount() && rowViewportPosition(row) < height(); row += 2)
        painter.fillRect(end, rowViewportPosition(row), width(), rowHeight(row),
                         palette().alternateBase());
}

void TableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

} // namespace stallview
