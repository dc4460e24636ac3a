#include "core/formats/darshan/panels/form.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/darshan/text/text_lines.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {

Form::Form(const Trace& trace, const PanelSettings& settings)
    : m_trace(&trace), m_settings(&settings) {}

std::string Form::choice(std::string key, std::string title, std::vector<std::string> choices) {
    auto chosen = choices.begin();
    if (const auto set = m_settings->find(key); set != m_settings->end() && !set->second.empty()) {
        chosen = std::find_if(choices.begin(), choices.end(), [&](const std::string& one) {
            // A log's title starts with its number, which is enough to name it.
            return asciiLower(one) == asciiLower(set->second) || one.starts_with(set->second + ":");
        });
        if (chosen == choices.end())
            throw UsageError(fmt::format("{} cannot be \"{}\" here; choose from: {}", key,
                                         set->second, fmt::join(choices, ", ")));
    }
    std::string value = *chosen;
    m_controls.push_back(
        {std::move(key), std::move(title), Control::Kind::Choice, value, std::move(choices)});
    return value;
}

std::string Form::text(std::string key, std::string title, std::string hint) {
    const auto set = m_settings->find(key);
    const std::string value = set == m_settings->end() ? "" : set->second;
    m_controls.push_back(
        {std::move(key), std::move(title), Control::Kind::Text, value, {}, std::move(hint)});
    return std::string(trimmed(value));
}

std::size_t Form::limit(std::size_t usual) {
    const std::string typed = text("limit", "Rows", std::to_string(usual));
    const auto count = typed.empty() ? usual : parseInteger<std::size_t>(typed).value_or(0);
    if (count == 0)
        throw UsageError(fmt::format("limit is a number of rows from 1 up, not \"{}\"", typed));
    return count;
}

std::vector<LogRef> Form::logs(bool mayBeSeveral) {
    std::vector<LogRef> all = logsOf(*m_trace);
    if (all.empty())
        throw Error("this trace has lost its Darshan records: open the log itself");
    if (all.size() == 1)
        return all;
    std::vector<std::string> titles;
    if (mayBeSeveral)
        titles.emplace_back("all");
    for (const LogRef& log : all)
        titles.push_back(log.title);
    if (const std::string chosen = choice("log", "Log", std::move(titles)); chosen != "all")
        std::erase_if(all, [&](const LogRef& log) { return log.title != chosen; });
    return all;
}

std::vector<ModuleRef> Form::module(const std::vector<LogRef>& logs,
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
    const std::string chosen = choice("module", "Module", std::move(names));
    std::erase_if(offered, [&](const ModuleRef& one) { return one.module->name() != chosen; });
    return offered;
}

Link linkToRecords(const LogRef& log, const Module& module, PanelSettings settings) {
    settings["log"] = log.title;
    settings["module"] = module.name();
    return {"records", std::move(settings)};
}

void noteIfPartial(std::vector<Section>& sections, const std::vector<ModuleRef>& modules) {
    if (std::none_of(modules.begin(), modules.end(),
                     [](const ModuleRef& one) { return one.module->partial; }))
        return;
    const std::string_view name = modules.front().module->name();
    sections.push_back({asciiLower(specOf(modules.front().module->id).prefix) + "partial", "",
                        Paragraph{fmt::format("The {} data is partial: Darshan ran out of memory "
                                              "for it, so its totals are lower bounds.",
                                              name)}});
}

} // namespace stallview::darshan
