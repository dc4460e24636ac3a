#pragma once

#include "core/formats/darshan/panels/choices.h"

// Each function here is the body of one panel. Only the last three keep to the range.
namespace stallview::darshan {

void fillJobPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);
void fillHeatMapPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);
void fillOperationPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);
void fillFilePanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);
void fillRecordPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);

void fillFindingPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);
void fillOffsetPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);
void fillTargetPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range);

} // namespace stallview::darshan
