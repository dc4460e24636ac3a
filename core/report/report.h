#pragma once

#include "core/model/panel.h"
#include "core/model/trace.h"

namespace stallview {

class JsonWriter;

/// A computed panel.
struct ReportPanel : PanelContent {
    std::string key;
    std::string title;
    std::string error; ///< why it has no sections
};

struct Report {
    std::string title;
    std::string subtitle;
    std::string format;
    Nanos threshold = 0;
    Nanos origin = 0; ///< of the times in tables and facts
    std::vector<ReportPanel> panels;
    std::optional<Section> exampleChart; ///< the chart that the top finding leads to
};

/// What every format has: the trace's totals, its warnings and its worst stalls. Its key is
/// "trace".
[[nodiscard]] Panel tracePanel(const TracePtr& trace, std::string formatTitle, Nanos threshold);

/// "run.log", or "rank0.json and 3 more files".
[[nodiscard]] std::string traceTitle(const Trace& trace);

/// Computes `panels`, which ignore settings that are not their own. An Error empties
/// only its own panel. Throws UsageError for a bad setting, and for one that no panel has.
[[nodiscard]] Report makeReport(const Trace& trace, Nanos threshold,
                                const std::vector<Panel>& panels,
                                const PanelSettings& settings = {}, const Job& job = {});

/// Returns the findings of the panel "verdict", or null if the report has none.
[[nodiscard]] const Section* verdictFindings(const Report& report);

/// Takes out the findings that another panel only repeats from the verdict, and that panel too if
/// it has nothing else.
void dropRepeatedFindings(Report& report);

/// "The first 50 of 1,359 rows. ..."
[[nodiscard]] std::string describeCut(std::size_t shown, std::size_t total);
/// Cuts tables and findings to `rows`, with a paragraph after each that says so.
void limitRows(Report& report, std::size_t rows);

/// "Module: POSIX · Group by: rank". Leaves out controls that are empty or off.
[[nodiscard]] std::string describeSettings(const std::vector<Control>& controls);

/// For a terminal. A chart's numbers are cut to `rows`, unless that is 0.
[[nodiscard]] std::string toText(const Report& report, std::size_t rows = 0);
[[nodiscard]] std::string toText(const std::vector<Section>& sections, Nanos origin,
                                 std::size_t rows);
[[nodiscard]] std::string toJson(const Report& report);
void writeJson(JsonWriter& json, const std::vector<Finding>& findings);

/// Each panel's key, title and controls.
[[nodiscard]] std::string panelListText(const Report& report);
[[nodiscard]] std::string panelListJson(const Report& report);

} // namespace stallview
