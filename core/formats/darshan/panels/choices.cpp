#include "core/formats/darshan/panels/choices.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/darshan/job_identity.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {

std::vector<LogRef> chooseLogs(PanelBuilder& panel, const Trace& trace, bool mayBeSeveral) {
    std::vector<LogRef> all = logsOf(trace);
    if (all.empty())
        throw Error("this trace has lost its Darshan records: open the log itself");
    if (all.size() == 1)
        return all;
    std::vector<std::string> titles;
    if (mayBeSeveral)
        titles.emplace_back("all");
    for (const LogRef& log : all)
        titles.push_back(log.title);
    const auto linked =
        std::find_if(all.begin(), all.end(), [given = panel.given("log")](const LogRef& log) {
            return log.linkName() == given;
        });
    if (linked != all.end()) {
        panel.addControl({"log", "Log", Control::Kind::Choice, linked->title, std::move(titles)});
        return {*linked};
    }
    if (const std::string chosen = panel.choice("log", "Log", std::move(titles)); chosen != "all")
        std::erase_if(all, [&](const LogRef& log) { return log.title != chosen; });
    return all;
}

std::vector<LogRef> chooseRun(PanelBuilder& panel, const Trace& trace) {
    const std::vector<std::uint32_t> runs = runOfLogs(trace);
    const std::uint32_t chosen = runs[chooseLogs(panel, trace, false).front().source];
    std::vector<LogRef> logs = logsOf(trace);
    std::erase_if(logs, [&](const LogRef& log) { return runs[log.source] != chosen; });
    return logs;
}

std::vector<ModuleRef> chooseModule(PanelBuilder& panel, const std::vector<LogRef>& logs,
                                    const std::function<bool(const Module&)>& isOffered) {
    std::vector<ModuleRef> offered;
    std::vector<std::string> names;
    for (const ModuleSpec& spec : moduleSpecs()) {
        const std::size_t before = offered.size();
        for (const LogRef& log : logs)
            if (const Module& one = log.log->module(spec.id);
                !one.entries.empty() && isOffered(one))
                offered.push_back({log, &one});
        if (offered.size() > before)
            names.emplace_back(spec.name);
    }
    if (names.empty())
        return {};
    const std::string chosen = panel.choice("module", "Module", std::move(names));
    std::erase_if(offered, [&](const ModuleRef& one) { return one.module->name() != chosen; });
    return offered;
}

void noteIfPartial(PanelBuilder& panel, const std::vector<ModuleRef>& modules) {
    if (std::none_of(modules.begin(), modules.end(),
                     [](const ModuleRef& one) { return one.module->partial; }))
        return;
    const std::string_view name = modules.front().module->name();
    panel.addParagraph(asciiLower(specOf(modules.front().module->id).prefix) + "partial",
                       fmt::format("The {} data is partial: Darshan ran out of memory for it, so "
                                   "its totals are lower bounds.",
                                   name));
}

} // namespace stallview::darshan
