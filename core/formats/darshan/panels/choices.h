#pragma once

#include "core/formats/darshan/records/log.h"
#include "core/panels/panel_builder.h"

// The controls and notes that several Darshan panels have.
namespace stallview::darshan {

/// One module in one log.
struct ModuleRef {
    LogRef ref;
    const Module* module = nullptr;
};

/// Returns the chosen logs. With several there is a control, which offers "all" if `mayBeSeveral`.
std::vector<LogRef> chooseLogs(PanelBuilder& panel, const Trace& trace, bool mayBeSeveral = true);
/// Returns all logs of the chosen log's run.
std::vector<LogRef> chooseRun(PanelBuilder& panel, const Trace& trace);
/// Returns the chosen module in each log that has it, of those that `isOffered` accepts.
std::vector<ModuleRef> chooseModule(PanelBuilder& panel, const std::vector<LogRef>& logs,
                                    const std::function<bool(const Module&)>& isOffered);

/// Adds a paragraph if any of the modules is partial.
void noteIfPartial(PanelBuilder& panel, const std::vector<ModuleRef>& modules);

} // namespace stallview::darshan
