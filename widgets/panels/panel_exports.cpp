#include "widgets/panels/panel_exports.h"

#include "core/base/error.h"
#include "core/io/output_file.h"
#include "core/report/map_set.h"
#include "core/report/panel_list.h"
#include "widgets/charts/chart_view.h"
#include "widgets/common/file_dialogs.h"
#include "widgets/print/report_document.h"
#include "widgets/print/section_figure.h"

#include <QWidget>
#include <algorithm>

namespace stallview {
namespace {

/// Computes on a worker what `done` then draws on the GUI thread, since charts are widgets.
template <class Work, class Done>
void prepareExport(QWidget* parent, Work work, Done done) {
    auto* task = new BackgroundTask(parent);
    parent->setCursor(Qt::BusyCursor);
    const auto finish = [parent, task] {
        parent->unsetCursor();
        task->deleteLater();
    };
    QObject::connect(task, &BackgroundTask::failed, parent,
                     [parent, finish](const QString& message) {
                         finish();
                         showWarning(parent, QObject::tr("Cannot export"), message);
                     });
    task->start(std::move(work), [finish, use = std::move(done)](auto result) {
        finish();
        use(std::move(result));
    });
}

/// A widget's visible region leaves out its opaque children, and a plot covers all of its view.
bool isInSight(const QWidget& widget) {
    const auto shows = [](const QWidget* part) { return !part->visibleRegion().isEmpty(); };
    const QList<QWidget*> parts = widget.findChildren<QWidget*>();
    return shows(&widget) || std::any_of(parts.begin(), parts.end(), shows);
}

} // namespace

void exportReport(QWidget* parent, const QString& path, const TracePtr& trace, Nanos threshold,
                  std::vector<Panel> panels) {
    const ReportForm form =
        path.endsWith(".pdf", Qt::CaseInsensitive) ? ReportForm::Pdf : ReportForm::Html;
    std::erase_if(panels, [](const Panel& panel) { return !panel.inReport; });
    prepareExport(
        parent,
        [=, chosen = std::move(panels)](const Job& job) {
            Report report = makeReport(*trace, threshold, chosen, {}, job);
            dropRepeatedFindings(report);
            limitRows(report, usualRows(form));
            addExampleChart(report, trace, job);
            return report;
        },
        [=](Report report) {
            saveInBackground(
                parent, path,
                [write = reportWriter(std::move(report), trace, form)](
                    const std::string& name, const Job& job) { writeWholeFile(name, write(job)); });
        });
}

ChartView* chartOnScreen(const QWidget& window) {
    ChartView* found = nullptr;
    for (ChartView* chart : window.findChildren<ChartView*>()) {
        if (isInSight(*chart) && (!found || chart == window.focusWidget()))
            found = chart;
    }
    return found;
}

void exportAllMaps(QWidget* parent, const QString& folder, Panel mapPanel, PanelSettings settings) {
    using Maps = std::vector<std::pair<std::string, Section>>;
    prepareExport(
        parent,
        [panel = std::move(mapPanel), chosen = std::move(settings)](const Job& job) {
            Maps maps;
            forEachMap(panel, chosen, job, [&](const std::string& name, Section map) {
                maps.emplace_back(name, std::move(map));
            });
            if (maps.empty())
                throw Error("This run has no counter that can be drawn as a map.");
            return maps;
        },
        [=](const Maps& maps) {
            std::vector<std::tuple<std::string, Page, PagePainter>> figures;
            figures.reserve(maps.size());
            for (const auto& [name, map] : maps) {
                const Page page = sectionPage(map);
                figures.emplace_back("/" + name + ".png", page, sectionFigure(map, page));
            }
            saveInBackground(parent, folder,
                             [all = std::move(figures)](const std::string& path, const Job& job) {
                                 for (const auto& [name, page, paint] : all) {
                                     job.checkpoint();
                                     writePage(path + name, page, paint);
                                 }
                             });
        });
}

} // namespace stallview
