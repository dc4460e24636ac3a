#include "core/panels/panel_builder.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/number_text.h"

#include <algorithm>
#include <cassert>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview {

std::optional<std::string> PanelBuilder::given(std::string_view key) const {
    const auto found = m_settings->find(key);
    if (found == m_settings->end() || found->second.empty())
        return {};
    return found->second;
}

std::string PanelBuilder::choice(std::string key, std::string title,
                                 std::vector<std::string> choices, const std::string& usual) {
    choiceIndex(std::move(key), std::move(title), std::move(choices), usual);
    return m_content.controls.back().value;
}

std::size_t PanelBuilder::choiceIndex(std::string key, std::string title,
                                      std::vector<std::string> choices, const std::string& usual) {
    assert(!choices.empty());
    const std::string wanted = given(key).value_or(usual.empty() ? choices.front() : usual);
    auto found = std::find(choices.begin(), choices.end(), wanted);
    if (found == choices.end())
        found = std::find_if(choices.begin(), choices.end(), [&](const std::string& candidate) {
            return asciiLower(candidate) == asciiLower(wanted) ||
                   candidate.starts_with(wanted + ": ");
        });
    if (found == choices.end())
        throw UsageError(fmt::format("{} cannot be \"{}\" here; choose from: {}", key, wanted,
                                     fmt::join(choices, ", ")));
    const auto index = static_cast<std::size_t>(found - choices.begin());
    addControl(
        {std::move(key), std::move(title), Control::Kind::Choice, *found, std::move(choices)});
    return index;
}

std::string PanelBuilder::text(std::string key, std::string title, std::string hint) {
    const std::string value = given(key).value_or("");
    addControl({std::move(key), std::move(title), Control::Kind::Text, value, {}, std::move(hint)});
    return std::string(trimmed(value));
}

bool PanelBuilder::toggle(std::string key, std::string title) {
    const std::string value = given(key).value_or("false");
    if (value != "true" && value != "false")
        throw UsageError(fmt::format("{} is true or false, not \"{}\"", key, value));
    addControl({std::move(key), std::move(title), Control::Kind::Toggle, value});
    return value == "true";
}

std::int64_t PanelBuilder::number(std::string key, std::string title, std::int64_t usual,
                                  std::int64_t smallest, std::int64_t largest) {
    const std::string typed = text(std::move(key), std::move(title), std::to_string(usual));
    if (typed.empty()) {
        m_content.controls.back().value = std::to_string(usual);
        return usual;
    }
    const std::optional<std::int64_t> value = numberFrom(typed);
    if (!value || *value < smallest || *value > largest)
        throw UsageError(fmt::format(
            "{} is a whole number from {} {}, not \"{}\"", m_content.controls.back().key, smallest,
            largest == INT64_MAX ? "up" : fmt::format("to {}", largest), typed));
    return *value;
}

std::size_t PanelBuilder::rowLimit(std::size_t usual) {
    const std::int64_t limit = number("limit", "Rows", static_cast<std::int64_t>(usual), 1);
    // A report cuts tables further, so the usual limit would mislead among its settings.
    m_content.controls.back().value = given("limit").value_or("");
    return static_cast<std::size_t>(limit);
}

void PanelBuilder::add(std::string key, std::string title, decltype(Section::content) content) {
    m_content.sections.push_back({std::move(key), std::move(title), std::move(content)});
}

void PanelBuilder::addParagraph(std::string key, std::string text) {
    add(std::move(key), "", Paragraph{std::move(text)});
}

void PanelBuilder::addTable(std::string key, std::string title, Table table, std::string whyEmpty) {
    if (table.rows.empty())
        add(std::move(key) + "_note", std::move(title), Paragraph{std::move(whyEmpty)});
    else
        add(std::move(key), std::move(title), std::move(table));
}

Panel makePanel(std::string key, std::string title, std::function<void(PanelBuilder&)> fill,
                bool inReport) {
    auto compute = [fillPanel = std::move(fill)](const PanelSettings& settings, const Job& job) {
        PanelBuilder builder(settings, job);
        fillPanel(builder);
        return std::move(builder).finish();
    };
    return {std::move(key), std::move(title), std::move(compute), inReport};
}

} // namespace stallview
