#include "core/report/why.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/answers.h"
#include "core/import/producers/short_name.h"
#include "core/panels/verdict_panel.h"
#include "core/report/report.h"
#include "core/write/table_writer.h"

#include <fmt/format.h>

namespace stallview {
namespace {

void writeBudget(JsonWriter& json, const Budget& budget) {
    json.beginObject().key("resource").text(budget.resource);
    json.key("resources").integer(static_cast<std::int64_t>(budget.resources));
    json.key("span_ns").integer(budget.span).key("total_ns").integer(budget.total());
    json.key("parts").beginArray();
    for (const BudgetPart& part : budget.parts) {
        json.beginObject().key("kind").text(part.kind).key("name").text(part.name);
        json.key("total_ns").integer(part.total).endObject();
    }
    json.endArray().endObject();
}

void writeDiagnosisMembers(JsonWriter& json, const Diagnosis& run) {
    json.key("verdict").text(run.verdict);
    writeBudget(json.key("budget"), run.budget);
    writeJson(json.key("findings"), run.findings);
}

/// The stalls by cause, with the names cut to what fits on a line.
std::vector<Section> stallSections(const WhyAnswer& answer) {
    constexpr std::size_t kMostCauses = 12;
    constexpr std::size_t kLongestName = 64;
    if (answer.stalls.causes.empty())
        return {{"rule", "Stalls", Paragraph{answer.rule + " There are none."}}};
    Table table = causeTable(answer.stalls);
    std::string text = fmt::format("{} Summed over the lanes, stalls last {}.", answer.rule,
                                   formatDuration(answer.stalls.stalled));
    if (table.rows.size() > kMostCauses) {
        text += fmt::format(" These are the first {} of {} causes; --csv gives all.", kMostCauses,
                            table.rows.size());
        table.rows.resize(kMostCauses);
    }
    for (std::vector<Value>& row : table.rows)
        row[1] = elided(shortName(std::get<std::string>(row[1])), kLongestName);
    std::vector<Section> sections{{"rule", "Stalls", Paragraph{std::move(text)}},
                                  {"causes", "", std::move(table)}};
    if (!answer.worstStall.empty())
        sections.push_back({"worst", "", Paragraph{answer.worstStall}});
    return sections;
}

} // namespace

WhyAnswer askWhy(const TracePtr& trace, Nanos threshold, TimeRange range, const Job& job) {
    WhyAnswer answer{diagnoseRuns(trace, range, job), threshold,
                     describeRule(trace->rule, threshold)};
    const StallSet stalls = findStalls(*trace, threshold, range, job);
    const auto explainer = stalls.stalls.empty() ? nullptr : explainerOf(trace, job);
    answer.stalls = totalCauses(stalls, explainer.get(), range, job);
    if (explainer == nullptr || answer.stalls.causes.empty())
        return answer;
    const Stall& worst = answer.stalls.causes.front().worst;
    const std::string sentence = explainer->explain(worst, Explainer::Detail::Full).sentence;
    if (!sentence.empty()) {
        answer.worstStall = fmt::format("The first cause's worst stall, at {} on {}:\n{}",
                                        formatDuration(worst.start - trace->start()),
                                        trace->lanePath(worst.lane), sentence);
    }
    return answer;
}

std::string toText(const WhyAnswer& answer) {
    std::vector<Section> sections = verdictSections(answer.runs);
    // The table says all that the bar does, so it takes the bar's place and title.
    const auto bar = std::find_if(sections.begin(), sections.end(), [](const Section& section) {
        return std::holds_alternative<ShareBar>(section.content);
    });
    if (bar != sections.end()) {
        std::next(bar)->title = bar->title;
        sections.erase(bar);
    }
    for (Section& section : stallSections(answer))
        sections.push_back(std::move(section));
    return toText(sections, 0, 0);
}

std::string toJson(const WhyAnswer& answer) {
    std::string out;
    JsonWriter json(out);
    writeDiagnosisMembers(json.beginObject(), answer.runs.front());
    if (answer.runs.size() > 1) {
        json.key("runs").beginArray();
        for (const Diagnosis& run : answer.runs) {
            json.beginObject().key("source").text(run.source).key("job").text(run.job);
            writeDiagnosisMembers(json, run);
            json.endObject();
        }
        json.endArray();
    }
    json.key("stalled_ns").integer(answer.stalls.stalled);
    json.key("threshold_ns").integer(answer.threshold);
    writeJson(json.key("causes"), causeTable(answer.stalls));
    json.endObject();
    return out + "\n";
}

} // namespace stallview
