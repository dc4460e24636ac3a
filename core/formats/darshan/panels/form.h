#pragma once

#include "core/formats/darshan/records/log.h"
#include "core/model/panel.h"

namespace stallview::darshan {

/// One module in one log.
struct ModuleRef {
    LogRef ref;
    const Module* module = nullptr;
};

/// Reads a panel's settings, and makes a control of each one that is asked for. Throws UsageError
/// for a setting that makes no sense.
class Form {
public:
    /// Both must outlive the form.
    Form(const Trace& trace, const PanelSettings& settings);

    [[nodiscard]] const Trace& trace() const noexcept { return *m_trace; }

    /// The first choice is the default.
    std::string choice(std::string key, std::string title, std::vector<std::string> choices);
    std::string text(std::string key, std::string title, std::string hint);
    /// The most rows to show.
    std::size_t limit(std::size_t usual);

    /// The chosen logs. With several there is a control, which offers "all" if `mayBeSeveral`.
    std::vector<LogRef> logs(bool mayBeSeveral = true);
    /// The chosen module in each log that has it, of those that `isOffered` accepts.
    std::vector<ModuleRef> module(const std::vector<LogRef>& logs,
                                  const std::function<bool(const Module&)>& isOffered);

    [[nodiscard]] std::vector<Control> controls() && { return std::move(m_controls); }

private:
    const Trace* m_trace;
    const PanelSettings* m_settings;
    std::vector<Control> m_controls;
};

/// Opens the records panel on one module of a log.
[[nodiscard]] Link linkToRecords(const LogRef& log, const Module& module,
                                 PanelSettings settings = {});
/// Adds a paragraph if any of these is partial.
void noteIfPartial(std::vector<Section>& sections, const std::vector<ModuleRef>& modules);

} // namespace stallview::darshan
