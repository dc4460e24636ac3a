#pragma once

#include "core/model/panel.h"
#include "core/model/trace.h"

class QWidget;

// What the File menu exports. The work runs in the background, and a failure shows its message.
namespace stallview {

class ChartView;

/// Saves those of `panels` that belong in a report: as a PDF if `path` ends so, or else as HTML.
void exportReport(QWidget* parent, const QString& path, const TracePtr& trace, Nanos threshold,
                  std::vector<Panel> panels);

/// Returns the chart in sight that has the focus, or else the first one in sight, or null.
[[nodiscard]] ChartView* chartOnScreen(const QWidget& window);

/// Saves a PNG in `folder` for each counter of the panel "map", with its other `settings`.
void exportAllMaps(QWidget* parent, const QString& folder, Panel mapPanel, PanelSettings settings);

} // namespace stallview
