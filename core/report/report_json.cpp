#include "core/diagnosis/diagnosis.h"
#include "core/report/report.h"
#include "core/report/section_table.h"
#include "core/write/table_writer.h"

namespace stallview {
namespace {

class SectionEncoder {
public:
    explicit SectionEncoder(JsonWriter& json) : m_json(&json) {}

    void operator()(const Paragraph& paragraph) const { m_json->text(paragraph.text); }

    void operator()(const Facts& facts) const {
        m_json->beginObject();
        for (const auto& [column, value] : facts.entries)
            m_json->key(column.key).value(value);
        m_json->endObject();
    }

    void operator()(const Findings& findings) const { writeJson(*m_json, findings.entries); }

    void operator()(const Table& table) const { writeJson(*m_json, table); }

    void operator()(const BarChart& chart) const {
        m_json->beginObject().key("categories").texts(chart.categories);
        writeSeries(chart.series, chart.categories.size(), chart.value.kind);
        m_json->endObject();
    }

    void operator()(const LineChart& chart) const {
        m_json->beginObject().key("x").beginArray();
        for (const double x : chart.x)
            m_json->value(chartValue(x, chart.xAxis.kind));
        m_json->endArray();
        writeSeries(chart.series, chart.x.size(), chart.yAxis.kind);
        m_json->endObject();
    }

    void operator()(const HeatMap& map) const {
        m_json->beginObject().key("width").integer(static_cast<std::int64_t>(map.width));
        m_json->key("height").integer(static_cast<std::int64_t>(map.height));
        m_json->key("column_width")
            .value(map.columnWidth > 0 ? chartValue(map.columnWidth, map.xAxis.kind) : Value());
        m_json->key("cells").beginArray();
        for (std::size_t y = 0; y < map.height; ++y) {
            m_json->beginArray();
            for (std::size_t x = 0; x < map.width; ++x)
                m_json->value(chartValue(valueAt(map, x, y), map.value.kind));
            m_json->endArray();
        }
        m_json->endArray().endObject();
    }

    void operator()(const ScatterChart& chart) const { (*this)(numbersOf(chart)); }
    void operator()(const ShareBar& bar) const { (*this)(numbersOf(bar)); }
    void operator()(const FlameGraph& graph) const { (*this)(numbersOf(graph)); }

private:
    void writeSeries(const std::vector<Series>& all, std::size_t count, ColumnKind kind) const {
        m_json->key("series").beginArray();
        for (const Series& series : all) {
            m_json->beginObject().key("name").text(series.name).key("values").beginArray();
            for (std::size_t i = 0; i < count; ++i)
                m_json->value(chartValue(valueAt(series, i), kind));
            m_json->endArray().endObject();
        }
        m_json->endArray();
    }

    JsonWriter* m_json;
};

/// The frame of both documents; `writeRest` adds to each panel's object.
std::string panelsAsJson(const Report& report,
                         const std::function<void(JsonWriter&, const ReportPanel&)>& writeRest) {
    std::string text;
    JsonWriter json(text);
    json.beginObject().key("format").text(report.format);
    json.key("threshold_ns").integer(report.threshold);
    json.key("start_ns").integer(report.origin).key("panels").beginObject();
    for (const ReportPanel& panel : report.panels) {
        json.key(panel.key).beginObject().key("title").text(panel.title);
        json.key("error").value(panel.error.empty() ? Value() : Value(panel.error));
        json.key("settings").beginObject();
        for (const Control& control : panel.controls)
            json.key(control.key).text(control.value);
        json.endObject();
        writeRest(json, panel);
        json.endObject();
    }
    json.endObject().endObject();
    return text + '\n';
}

} // namespace

void writeJson(JsonWriter& json, const std::vector<Finding>& findings) {
    json.beginArray();
    for (const Finding& finding : findings) {
        json.beginObject().key("key").text(finding.key);
        json.key("severity").text(severityName(finding.severity));
        json.key("title").text(finding.title).key("name").text(finding.name);
        json.key("detail").text(finding.detail).key("advice").text(finding.advice);
        json.key("cost_ns").integer(finding.cost);
        json.key("speedup").value(finding.speedup ? Value(*finding.speedup) : Value());
        json.key("bound").raw(finding.bound ? "true" : "false");
        json.key("evidence").text(evidenceName(finding.evidence)).endObject();
    }
    json.endArray();
}

std::string toJson(const Report& report) {
    return panelsAsJson(report, [](JsonWriter& json, const ReportPanel& panel) {
        json.key("sections").beginObject();
        for (const Section& section : panel.sections) {
            json.key(section.key);
            std::visit(SectionEncoder(json), section.content);
        }
        json.endObject();
    });
}

std::string panelListJson(const Report& report) {
    return panelsAsJson(report, [](JsonWriter& json, const ReportPanel& panel) {
        json.key("choices").beginObject();
        for (const Control& control : panel.controls) {
            if (control.kind == Control::Kind::Text)
                continue;
            const std::vector<std::string> toggle{"true", "false"};
            json.key(control.key)
                .texts(control.kind == Control::Kind::Toggle ? toggle : control.choices);
        }
        json.endObject();
    });
}

} // namespace stallview
