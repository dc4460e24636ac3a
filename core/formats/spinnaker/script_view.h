#pragma once

#include "core/formats/spinnaker/script.h"
#include "core/model/table.h"

namespace stallview::spinnaker {

/// One script as it lies in a trace: its times on the trace's clock, and the links that lead to it.
class ScriptView {
public:
    /// `range` is the part in question, on the trace's clock.
    ScriptView(TracePtr trace, Script script, TimeRange range);

    [[nodiscard]] const Script& script() const noexcept { return m_script; }
    /// The part in question, on the script's own clock.
    [[nodiscard]] TimeRange range() const noexcept { return m_range; }

    /// Returns why the open files give nothing of `part`, which is `absent` if its table is empty.
    [[nodiscard]] std::string whyNo(Part part, const std::string& absent) const;
    [[nodiscard]] std::string whyNoCounters(Scope scope) const;

    /// Returns a link to a panel of this script.
    [[nodiscard]] Link linkTo(std::string panel, PanelSettings settings) const;
    /// Links the rows of a table whose first three columns are the reset, x and y.
    void linkRowsToChips(Table& table) const;
    /// Returns a link that selects the slice at `range`, or else zooms to it.
    [[nodiscard]] Link linkToTime(TimeRange range) const;
    [[nodiscard]] std::function<Link(std::size_t)>
    linksToTimes(std::vector<TimeRange> ranges) const;

    /// Moves a time of the global database onto the trace's clock.
    [[nodiscard]] Nanos onClock(Nanos time) const;

private:
    TracePtr m_trace;
    Script m_script;
    TimeRange m_range;
};

/// Returns the trace's scripts. Throws Error if it has none.
[[nodiscard]] std::vector<Script> requireScripts(const Trace& trace);

/// SQL's LIKE: the whole text, ASCII case ignored, `%` for any run and `_` for one character.
[[nodiscard]] bool isLike(const std::string& pattern, const std::string& text);

} // namespace stallview::spinnaker
