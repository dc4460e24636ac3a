#pragma once

#include "core/formats/darshan/panels/choices.h"

// Each function here is the body of one panel.
namespace stallview::darshan {

void fillJobPanel(PanelBuilder& panel, const Trace& trace);
void fillHeatMapPanel(PanelBuilder& panel, const Trace& trace);
void fillOperationPanel(PanelBuilder& panel, const Trace& trace);
void fillFilePanel(PanelBuilder& panel, const Trace& trace);
void fillRecordPanel(PanelBuilder& panel, const Trace& trace);

void fillFindingPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);
void fillOffsetPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);
void fillTargetPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);

} // namespace stallview::darshan
