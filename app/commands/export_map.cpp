#include "app/commands/export_map.h"

#include "app/commands/common_options.h"
#include "app/commands/figure_output.h"
#include "app/commands/headless_qt.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/registry.h"
#include "core/write/table_writer.h"
#include "widgets/print/section_figure.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fmt/format.h>
#include <set>

namespace stallview {
namespace {

class MapExport {
public:
    MapExport(const Arguments& arguments, const TracePtr& trace)
        : m_arguments(arguments), m_trace(trace),
          m_panels(formatOf(*trace).panels(trace, {trace->rule.threshold})) {
        for (const char* key : {"phase", "reset", "value", "colours", "script"})
            if (const std::optional<std::string> value = arguments.value(key))
                m_settings[key] = *value;
        choiceOf(arguments, "phase", {"load", "run", "extract", "none"});
        choiceOf(arguments, "value", {"latest", "total"});
        choiceOf(arguments, "map-format", {"png", "pdf", "svg"});
    }

    void list() const {
        const PanelContent content = compute("counters", m_settings);
        const Section& section = content.sections.front();
        if (const auto* table = std::get_if<Table>(&section.content))
            printResult(toText(*table));
        else
            printMessage(std::get<Paragraph>(section.content).text);
    }

    void writeOne(const std::string& counter) const {
        const std::string path = m_arguments.value("output").value_or("Plot." + extension());
        Section section = mapOf(counter);
        requireMap(section);
        section.title = m_arguments.value("title").value_or(section.title);
        write(section, path);
    }

    void writeAll() const {
        const std::filesystem::path folder = m_arguments.value("output").value_or(".");
        const PanelContent first = compute("map", m_settings);
        const auto counters =
            std::find_if(first.controls.begin(), first.controls.end(),
                         [](const Control& control) { return control.key == "counter"; });
        std::set<std::string> taken;
        if (counters != first.controls.end()) {
            for (const std::string& counter : counters->choices) {
                const Section section = mapOf(counter);
                if (!std::holds_alternative<HeatMap>(section.content))
                    continue;
                std::error_code failure;
                if (std::filesystem::create_directories(folder, failure); failure)
                    throw Error(
                        fmt::format("cannot create {}: {}", folder.string(), failure.message()));
                const std::string path = (folder / fileNameOf(counter, taken)).string();
                write(section, path);
                printResult(printable(path) + '\n');
            }
        }
        if (taken.empty())
            requireMap(first.sections.front());
    }

private:
    static void requireMap(const Section& section) {
        if (const auto* reason = std::get_if<Paragraph>(&section.content))
            throw Error(reason->text);
    }

    [[nodiscard]] PanelContent compute(std::string_view key, const PanelSettings& settings) const {
        const auto panel = std::find_if(m_panels.begin(), m_panels.end(),
                                        [&](const Panel& each) { return each.key == key; });
        if (m_trace->format != "spinnaker" || panel == m_panels.end())
            throw UsageError("--map draws the counters of SpiNNaker provenance, and this is " +
                             std::string(formatOf(*m_trace).title()));
        return panel->compute(settings, jobOf(m_arguments));
    }

    /// The map, or a paragraph that says why there is none.
    [[nodiscard]] Section mapOf(const std::string& counter) const {
        PanelSettings settings = m_settings;
        settings["counter"] = counter;
        return compute("map", settings).sections.front();
    }

    [[nodiscard]] std::string extension() const {
        return asciiLower(m_arguments.value("map-format").value_or("png"));
    }

    /// A counter's name comes from the file, so it must not steer the path.
    [[nodiscard]] std::string fileNameOf(const std::string& counter,
                                         std::set<std::string>& taken) const {
        std::string base = counter.substr(0, 200);
        std::replace_if(
            base.begin(), base.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
        std::string name = base;
        for (int copy = 2; !taken.insert(asciiLower(name)).second; ++copy)
            name = fmt::format("{}_{}", base, copy);
        return name + "." + extension();
    }

    void write(const Section& section, const std::string& path) const {
        startHeadlessQt();
        const Page page = pageOf(m_arguments, path, sectionPage(section));
        writePage(path, page, sectionFigure(section, page), inputPaths(m_arguments, *m_trace));
    }

    const Arguments& m_arguments;
    TracePtr m_trace;
    std::vector<Panel> m_panels;
    PanelSettings m_settings;
};

} // namespace

std::vector<Option> mapOptions() {
    return {
        {"map", "NAME",
         "Draw this SpiNNaker counter on the chip grid; \"list\" lists the counters, and \"all\" "
         "writes each into the output folder"},
        {"phase", "PHASE", "With --map: Run (the default), Load, Extract or none"},
        {"reset", "N", "With --map: the reset; by default the last that has counters"},
        {"value", "WHICH", "With --map: total (the default for packet counts) or latest"},
        {"colours", "NAME", fmt::format("With --map: {}", fmt::join(kColourMaps, ", "))},
        {"script", "NAME", "With --map: the report folder, if several are open"},
        {"map-format", "TYPE", "With --map all: png (the default), pdf or svg"},
    };
}

int exportMaps(const Arguments& arguments, const TracePtr& trace) {
    const MapExport maps(arguments, trace);
    const std::string name = arguments.value("map").value_or("");
    if (name == "list")
        maps.list();
    else if (name == "all")
        maps.writeAll();
    else
        maps.writeOne(name);
    return ExitDone;
}

} // namespace stallview
