#pragma once

#include "core/formats/spinnaker/script.h"
#include "core/model/panel.h"

namespace stallview::spinnaker {

/// One panel's content in the making. Asking for a setting also adds its control.
class PanelDraft {
public:
    /// Adds the choice of script, if several are open.
    PanelDraft(TracePtr trace, const PanelSettings& settings, const Job& job);

    [[nodiscard]] const Script& script() const noexcept { return m_script; }
    [[nodiscard]] const Job& job() const noexcept { return m_job; }

    /// Case is ignored. Throws UsageError for a value that is not among `choices`.
    std::string choice(const std::string& key, const std::string& title,
                       std::vector<std::string> choices, const std::string& fallback);
    std::string text(const std::string& key, const std::string& title, const std::string& hint);
    bool toggle(const std::string& key, const std::string& title);
    /// A number up to `largest`, typed as text. Throws UsageError.
    std::int64_t number(const std::string& key, const std::string& title, std::int64_t largest);
    /// The setting as given, for a panel that interprets it before offering the control.
    [[nodiscard]] std::optional<std::string> given(std::string_view key) const;
    void addControl(Control control) { m_content.controls.push_back(std::move(control)); }

    /// The data file of the chosen reset: by default the last with counters. Null if none is open.
    ProvenancePtr chooseReset();
    /// The data files of the chosen reset, or by default of all.
    std::vector<ProvenancePtr> chooseResets();

    void add(std::string key, std::string title, decltype(Section::content) content);
    /// The table, or if it has no rows, why not.
    void addTable(std::string key, std::string title, Table table, const std::string& whyEmpty);
    /// Why the open files give nothing of `part`. `absent` is the reason if its table is empty.
    [[nodiscard]] std::string whyNo(Part part, const std::string& absent) const;
    [[nodiscard]] std::string whyNoCounters(Scope scope) const;

    /// To another panel, for the same script.
    [[nodiscard]] Link linkTo(std::string panel, PanelSettings settings) const;
    /// Links for a table whose first three columns are the reset, x and y.
    void linkRowsToChips(Table& table) const;
    /// Links that select the timeline's slice, or zoom to the stretch, at each of `ranges`.
    [[nodiscard]] std::function<Link(std::size_t)>
    linksToTimes(std::vector<TimeRange> ranges) const;
    /// A time of the global database on the trace's clock.
    [[nodiscard]] Nanos onClock(Nanos time) const;

    [[nodiscard]] PanelContent finish() && { return std::move(m_content); }

private:
    TracePtr m_trace;
    const PanelSettings& m_settings;
    const Job& m_job;
    Script m_script;
    PanelSettings m_linkSettings;
    PanelContent m_content;
};

// Each fills one panel.
void draftFindings(PanelDraft& draft);
void draftTime(PanelDraft& draft);
void draftRuns(PanelDraft& draft);
void draftTimers(PanelDraft& draft);
void draftMap(PanelDraft& draft);
void draftCounters(PanelDraft& draft);
void draftValues(PanelDraft& draft);
void draftChip(PanelDraft& draft);
void draftCores(PanelDraft& draft);
void draftPower(PanelDraft& draft);
void draftLog(PanelDraft& draft);
void draftVersions(PanelDraft& draft);

/// SQL's LIKE: the whole text, ASCII case ignored, `%` for any run and `_` for one character.
[[nodiscard]] bool isLike(const std::string& pattern, const std::string& text);
[[nodiscard]] inline Value countValue(std::size_t count) {
    return static_cast<std::int64_t>(count);
}

inline const Column kResetColumn{"n_reset", "Reset", ColumnKind::Id};
inline const Column kXColumn{"x", "x", ColumnKind::Id};
inline const Column kYColumn{"y", "y", ColumnKind::Id};
inline const Column kCoreColumn{"p", "p", ColumnKind::Id};

} // namespace stallview::spinnaker
