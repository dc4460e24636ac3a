#include "app/window/export_dialog.h"
#include "app/window/lower_dock.h"
#include "app/window/reading_dialog.h"
#include "app/window/window_actions.h"
#include "app/window/workspace.h"
#include "core/formats/registry.h"
#include "core/report/section_table.h"
#include "widgets/charts/chart_view.h"
#include "widgets/common/file_dialogs.h"
#include "widgets/common/icons.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_view.h"
#include "widgets/panels/panel_browser.h"
#include "widgets/panels/panel_exports.h"
#include "widgets/panels/panel_view.h"
#include "widgets/print/section_figure.h"
#include "widgets/state/view_figure.h"
#include "widgets/state/view_file.h"

#include <QFileDialog>
#include <QMainWindow>
#include <QMenu>
#include <QTabWidget>

namespace stallview {
namespace {

/// The chart on screen under its finding's title, if the last finding chosen has led to one.
std::optional<Section> chartOfChosenFinding(TraceTab& tab) {
    const ViewState& state = tab.state();
    const PanelBrowser& report = tab.dock().report();
    const PanelContent* content = report.view().content();
    if (!state.topic() || state.diagnosis() == nullptr || content == nullptr ||
        tab.dock().page() != LowerDock::Report || !isNothing(state.selection()))
        return {};
    const auto hasLedHere = [&](const Finding& finding) {
        return finding.title == state.topic()->title && finding.link &&
               finding.link->panel == report.currentKey() &&
               finding.link->settings == report.view().settings();
    };
    const auto chart = std::ranges::find_if(content->sections, isChart);
    if (chart == content->sections.end() ||
        std::ranges::none_of(state.diagnosis()->findings, hasLedHere))
        return {};
    return Section{chart->key, state.topic()->title + ". " + chart->title, chart->content};
}

void askToExportChart(QWidget* parent, const Section& chart) {
    const QString path = askSaveFigurePath(parent, "finding");
    if (path.isEmpty())
        return;
    const Page page = sectionPage(chart);
    saveInBackground(
        parent, path,
        [page, paint = sectionFigure(chart, page)](const std::string& target, const Job&) {
            writePage(target, page, paint);
        });
}

} // namespace

void WindowActions::makeFileMenu(QMenu* menu) {
    const auto onToolBar = [](QAction* action, Icon icon, const QString& text) {
        action->setIcon(themedIcon(icon));
        action->setIconText(text);
        action->setPriority(QAction::HighPriority);
    };
    const auto hasFiles = [this] { return loadedTab() != nullptr && loadedTab()->canReadAgain(); };

    QAction* open = add(menu, "open", tr("&Open…"), {QKeySequence::Open}, [this] {
        m_workspace.openPaths(askForTraces(&m_window, tr("Open traces or a saved view")));
    });
    onToolBar(open, Icon::Open, tr("Open"));
    connect(&m_workspace, &Workspace::openDialogRequested, open, &QAction::trigger);
    add(menu, "openFolder", tr("Open &folder…"), {QKeySequence("Ctrl+Shift+O")}, [this] {
        if (const QString folder =
                QFileDialog::getExistingDirectory(&m_window, tr("Open a folder of traces"));
            !folder.isEmpty())
            m_workspace.openPaths({folder});
    });
    QMenu* recent = menu->addMenu(tr("Open &recent"));
    recent->setObjectName("recentFiles");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(recent); });
    QMenu* demos = menu->addMenu(tr("Open &demo"));
    for (auto format = allFormats().rbegin(); format != allFormats().rend(); ++format) {
        if (const std::optional<Demo> demo = (*format)->demo())
            demos->addAction(toQt(demo->title), this, [this, id = std::string((*format)->id())] {
                m_workspace.openDemo(id);
            });
    }
    menu->addSeparator();

    enableWhen(addForTab(menu, "addFiles", tr("&Add files to this timeline…"), {},
                         [this](TraceTab& tab) {
                             const QStringList paths = askForTraces(&tab, tr("Add files"));
                             if (paths.isEmpty())
                                 return;
                             TraceOrigin more = tab.origin();
                             for (const QString& path : paths)
                                 more.request.paths.push_back(path.toStdString());
                             tab.load(std::move(more), tab.isFollowing());
                         }),
               hasFiles);
    addForTab(menu, "compare", tr("Co&mpare with…"), {}, [this](TraceTab& tab) {
        if (const QStringList paths = askForTraces(&tab, tr("Compare with another run"));
            !paths.isEmpty())
            m_workspace.compareWith(tab, paths);
    });
    enableWhen(addForTab(menu, "reload", tr("Re&load"), {QKeySequence("F5")},
                         [](TraceTab& tab) { tab.load(tab.origin(), tab.isFollowing()); }),
               hasFiles);
    QAction* follow = addForTab(menu, "follow", tr("Follo&w as it grows"), {QKeySequence("Ctrl+L")},
                                [](TraceTab& tab) { tab.setFollowing(!tab.isFollowing()); });
    const auto isFollowing = [this] {
        return m_workspace.currentTrace() != nullptr && m_workspace.currentTrace()->isFollowing();
    };
    onToolBar(follow, Icon::Follow, tr("Follow"));
    enableWhen(follow, [=] { return hasFiles() || isFollowing(); });
    checkWhen(follow, isFollowing);
    enableWhen(addForTab(menu, "reading", tr("Readin&g options…"), {},
                         [this](TraceTab& tab) { editReading(tab); }),
               hasFiles);
    menu->addSeparator();

    enableWhen(addForTab(menu, "saveView", tr("&Save view…"), {QKeySequence::Save},
                         [this](TraceTab& tab) { saveView(tab); }),
               hasFiles);
    onToolBar(addForState(menu, "export", tr("&Export figure…"), {QKeySequence("Ctrl+E")},
                          [this](ViewState& state) {
                              if (auto* comparison = qobject_cast<CompareView*>(
                                      m_workspace.tabs().currentWidget())) {
                                  comparison->askToExport();
                                  return;
                              }
                              TraceTab* tab = m_workspace.currentTrace();
                              if (const std::optional<Section> chart =
                                      tab != nullptr ? chartOfChosenFinding(*tab) : std::nullopt) {
                                  askToExportChart(tab, *chart);
                                  return;
                              }
                              auto* dialog =
                                  new ExportDialog(state, m_preferences.figure, &m_window);
                              connect(dialog, &QDialog::finished, this,
                                      [this, dialog] { m_preferences.figure = dialog->choices(); });
                              dialog->setAttribute(Qt::WA_DeleteOnClose);
                              dialog->open();
                          }),
              Icon::Export, tr("Export figure"));
    addForState(menu, "copyFigure", tr("Co&py figure"), {QKeySequence("Ctrl+Shift+C")},
                [this](ViewState& state) {
                    const FigureOptions options = figureOfView(state);
                    Page page = figurePage(state.trace(), options);
                    page.dpi = 192;
                    copyFigure(m_copying, state.data(), options, page);
                });
    addPanelExports(menu);
    menu->addSeparator();

    enableWhen(add(menu, "closeTab", tr("&Close tab"), {QKeySequence("Ctrl+W")},
                   [this] { m_workspace.closeTab(m_workspace.tabs().currentIndex()); }),
               [this] { return m_workspace.tabs().count() > 0; });
    add(menu, "quit", tr("&Quit"), {QKeySequence("Ctrl+Q")}, [this] { m_window.close(); });
}

void WindowActions::addPanelExports(QMenu* menu) {
    const auto wholeRunPanels = [](TraceTab& tab) {
        return tab.dock().panels({tab.state().data()->stalls->threshold});
    };
    const auto mapOf = [wholeRunPanels](TraceTab& tab) -> std::optional<Panel> {
        const std::vector<Panel> panels = wholeRunPanels(tab);
        const auto map = std::ranges::find(panels, "map", &Panel::key);
        return map != panels.end() ? std::optional(*map) : std::nullopt;
    };
    addForTab(menu, "exportReport", tr("Export repor&t…"), {QKeySequence("Ctrl+Shift+E")},
              [wholeRunPanels](TraceTab& tab) {
                  const QString path = askSavePath(&tab, tr("Export report"), "report",
                                                   {"HTML (*.html)", "PDF (*.pdf)"});
                  if (!path.isEmpty())
                      exportReport(&tab, path, tab.state().data()->trace,
                                   tab.state().data()->stalls->threshold, wholeRunPanels(tab));
              });
    QAction* chart = add(menu, "exportChart", tr("Export the c&hart on screen…"), {}, [this] {
        if (ChartView* view = chartOnScreen(m_window))
            view->askToExport();
    });
    QAction* maps =
        addForTab(menu, "exportMaps", tr("Export all maps…"), {}, [this, mapOf](TraceTab& tab) {
            std::optional<Panel> map = mapOf(tab);
            const PanelBrowser& report = tab.dock().report();
            PanelSettings settings =
                report.currentKey() == "map" ? report.view().settings() : PanelSettings();
            const QString folder =
                map ? QFileDialog::getExistingDirectory(&m_window, tr("Export all maps"))
                    : QString();
            if (!folder.isEmpty())
                exportAllMaps(&m_window, folder, std::move(*map), std::move(settings));
        });
    connect(menu, &QMenu::aboutToShow, this, [this, chart, maps, mapOf] {
        chart->setEnabled(chartOnScreen(m_window) != nullptr);
        maps->setEnabled(loadedTab() != nullptr && mapOf(*loadedTab()));
    });
}

QStringList WindowActions::askForTraces(QWidget* asker, const QString& caption) const {
    // Formats are told by content, so there is no filter by name.
    const QString folder = m_preferences.recentFiles.isEmpty()
                               ? QString()
                               : QFileInfo(m_preferences.recentFiles.front()).path();
    return askOpenPaths(asker, caption, folder);
}

void WindowActions::listRecentFiles(QMenu* menu) {
    menu->clear();
    for (const QString& path : m_preferences.recentFiles)
        menu->addAction(displayName(path.toStdString()).replace('&', "&&"), this,
                        [this, path] { m_workspace.openPaths({path}); });
    if (menu->isEmpty())
        menu->addAction(tr("None yet"))->setEnabled(false);
}

void WindowActions::saveView(TraceTab& tab) {
    const QFileInfo first(toQt(tab.origin().request.paths.front()));
    const QString path = askSavePath(&tab, tr("Save view"),
                                     first.absolutePath() + "/" + first.baseName() + ".stallview",
                                     {tr("Stallview view (*.stallview *.json)")});
    if (path.isEmpty())
        return;
    saveInBackground(
        &m_window, path,
        [view = SavedView::capture(tab.state(), tab.origin().request, m_preferences.palette)](
            const std::string& target, const Job&) { writeViewFile(target, view); });
    m_preferences.addRecent(path);
}

void WindowActions::editReading(TraceTab& tab) {
    auto* dialog = new ReadingDialog(tab.origin().request, tab.state().trace(), &tab);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, &tab,
            [dialog, &tab] { tab.load({dialog->request()}, tab.isFollowing()); });
    dialog->open();
}

} // namespace stallview
