#pragma once

#include "core/model/panel.h"

namespace stallview {

/// Makes one panel's content. Asking for a setting also adds its control, and throws UsageError for
/// a value that makes no sense. An empty setting has its default.
///
///     makePanel("files", "Files", [trace](PanelBuilder& panel) {
///         const std::string order = panel.choice("sort", "Sort by", {"time", "bytes"});
///         panel.addTable("files", "", fileTable(*trace, order), "No file was opened.");
///     });
class PanelBuilder {
public:
    /// Both must outlive the builder.
    PanelBuilder(const PanelSettings& settings, const Job& job) noexcept
        : m_settings(&settings), m_job(&job) {}

    [[nodiscard]] const Job& job() const noexcept { return *m_job; }

    /// Returns one of `choices`: by default `usual`, or the first. Case is ignored, and a numbered
    /// choice such as "2: ior" also answers to "2".
    std::string choice(std::string key, std::string title, std::vector<std::string> choices,
                       const std::string& usual = {});
    /// Works as choice(), but returns the place of the chosen one.
    std::size_t choiceIndex(std::string key, std::string title, std::vector<std::string> choices,
                            const std::string& usual = {});
    /// Returns the text without the white space around it.
    std::string text(std::string key, std::string title, std::string hint);
    bool toggle(std::string key, std::string title);
    /// Returns a whole number from `smallest` to `largest`, typed as text.
    std::int64_t number(std::string key, std::string title, std::int64_t usual,
                        std::int64_t smallest = 0, std::int64_t largest = INT64_MAX);
    /// Returns the most rows to show, from the setting "limit".
    std::size_t rowLimit(std::size_t usual);

    /// Returns a setting as it was given, for a panel that makes the control itself.
    [[nodiscard]] std::optional<std::string> given(std::string_view key) const;
    void addControl(Control control) { m_content.controls.push_back(std::move(control)); }

    void add(std::string key, std::string title, decltype(Section::content) content);
    void addParagraph(std::string key, std::string text);
    /// Adds the table. If it has no rows, adds `whyEmpty` under the key with "_note" appended, so
    /// that a script finds either rows or nothing under the table's own key.
    void addTable(std::string key, std::string title, Table table, std::string whyEmpty);

    [[nodiscard]] PanelContent finish() && { return std::move(m_content); }

private:
    const PanelSettings* m_settings;
    const Job* m_job;
    PanelContent m_content;
};

/// Returns a panel that `fill` computes on a worker, so `fill` must own what it uses.
[[nodiscard]] Panel makePanel(std::string key, std::string title,
                              std::function<void(PanelBuilder&)> fill, bool inReport = true);

} // namespace stallview
