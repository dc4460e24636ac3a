#include "app/window/window_actions.h"
#include "core/base/version.h"
#include "widgets/common/qt_text.h"
#include "widgets/tables/table_view.h"

#include <QDialog>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QVBoxLayout>

namespace stallview {
namespace {

/// What the menus cannot say.
constexpr std::array<std::pair<const char*, const char*>, 15> kGestures{{
    {"Zoom at the pointer", "Ctrl+wheel, pinch, W and S; the wheel over the axis or stack plot"},
    {"Pan", "Right-drag, Shift+drag, Shift+wheel, sideways swipe, A and D, Left and Right"},
    {"Scroll the lanes", "Wheel, Up and Down, Page Up and Page Down"},
    {"Select", "Click"},
    {"Cancel a load; clear the selection, then the search", "Esc"},
    {"Zoom to a slice or stall", "Double-click, middle-click"},
    {"Measure a range", "Drag; with Alt its edges do not snap"},
    {"Zoom to a range", "Middle-drag, Ctrl+drag, or drag in the overview"},
    {"What ran and waited at an instant", "Click the stack plot"},
    {"Choose a lane or group", "Shift+Up, Shift+Down"},
    {"Open or close it", "Space, or click its name"},
    {"Pin it; hide it", "P; H"},
    {"Move it", "Alt+Up, Alt+Down, or drag its name"},
    {"Open or close a row of the stall table", "Right, Left"},
    {"Copy rows of a table", "Ctrl+C"},
}};

void listShortcuts(const QList<QAction*>& actions, Table& table) {
    for (const QAction* action : actions) {
        if (const QMenu* menu = action->menu())
            listShortcuts(menu->actions(), table);
        else if (!action->shortcuts().isEmpty())
            table.rows.push_back(
                {action->text().remove('&').remove(u'…').toStdString(),
                 QKeySequence::listToString(action->shortcuts(), QKeySequence::NativeText)
                     .replace("; ", "  or  ")
                     .toStdString()});
    }
}

} // namespace

void WindowActions::makeHelpMenu(QMenu* menu) {
    add(menu, "keys", tr("&Keys and mouse"), {Qt::Key_Question, Qt::Key_F1},
        [this] { showKeys(); });
    add(menu, "about", tr("&About Stallview"), {}, [this] {
        QMessageBox::about(
            &m_window, tr("About Stallview"),
            tr("<b>Stallview %1</b><p>Where did my parallel job wait, and why?<p>Free software "
               "under the GNU General Public License, version 3 or later.")
                .arg(toQt(version())));
    });
}

void WindowActions::showKeys() {
    Table table{{{"action", "To"}, {"keys", "Use"}}};
    for (const auto& [action, keys] : kGestures)
        table.rows.push_back({action, keys});
    listShortcuts(m_window.menuBar()->actions(), table);
    auto* dialog = new QDialog(&m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Keys and mouse"));
    auto* view = new TableView;
    view->setTable(std::make_shared<const Table>(std::move(table)), 0);
    (new QVBoxLayout(dialog))->addWidget(view);
    dialog->resize(view->contentSize().width() + 60, 620);
    dialog->show();
}

} // namespace stallview
