#include "app/commands/export_map.h"

#include "app/commands/headless_qt.h"
#include "app/commands/output_guard.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/registry.h"
#include "core/report/map_set.h"
#include "core/write/table_writer.h"
#include "widgets/print/section_figure.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview {
namespace {

class MapExport {
public:
    MapExport(const MapOptions& options, const TracePtr& trace)
        : m_options(options), m_trace(trace),
          m_panels(formatOf(*trace).panels(trace, {trace->rule.threshold})) {}

    void list() const {
        const PanelContent content = compute("counters", m_options.mapSettings);
        const Section& section = content.sections.front();
        if (const auto* table = std::get_if<Table>(&section.content))
            printResult(toText(*table));
        else
            printMessage(std::get<Paragraph>(section.content).text);
    }

    void writeOne(const std::string& counter) const {
        const std::string path = m_options.figure.path.value_or("Plot." + m_options.mapFormat);
        PanelSettings settings = m_options.mapSettings;
        settings["counter"] = counter;
        Section section = compute("map", settings).sections.front();
        requireMap(section);
        section.title = m_options.title.value_or(section.title);
        write(section, path);
    }

    void writeAll() const {
        const std::filesystem::path folder = m_options.figure.path.value_or(".");
        const auto writeInFolder = [&](const std::string& name, const Section& map) {
            std::error_code failure;
            if (std::filesystem::create_directories(folder, failure); failure)
                throw Error(
                    fmt::format("cannot create {}: {}", folder.string(), failure.message()));
            const std::string path = (folder / (name + "." + m_options.mapFormat)).string();
            write(map, path);
            printResult(printable(path) + '\n');
        };
        if (forEachMap(panelOf("map"), m_options.mapSettings, m_options.job, writeInFolder) == 0)
            requireMap(compute("map", m_options.mapSettings).sections.front());
    }

private:
    static void requireMap(const Section& section) {
        if (const auto* reason = std::get_if<Paragraph>(&section.content))
            throw Error(reason->text);
    }

    [[nodiscard]] const Panel& panelOf(std::string_view key) const {
        const auto panel = std::ranges::find(m_panels, key, &Panel::key);
        if (m_trace->format != "spinnaker" || panel == m_panels.end())
            throw UsageError("--map draws the counters of SpiNNaker provenance, and this is " +
                             std::string(formatOf(*m_trace).title()));
        return *panel;
    }

    [[nodiscard]] PanelContent compute(std::string_view key, const PanelSettings& settings) const {
        return panelOf(key).compute(settings, m_options.job);
    }

    void write(const Section& section, const std::string& path) const {
        guardOutput(m_options, path);
        startHeadlessQt();
        const Page page = m_options.figure.page(path, sectionPage(section), m_options.job);
        writePage(path, page, sectionFigure(section, page));
    }

    const MapOptions& m_options;
    TracePtr m_trace;
    std::vector<Panel> m_panels;
};

} // namespace

void addMapOptions(Command& command, MapOptions& options) {
    // Without `choices`, the panel judges the value.
    const auto setting = [&](const std::string& key, const std::string& valueName,
                             const std::string& help,
                             const std::vector<std::string>& choices = {}) {
        command.option({"--" + key, valueName, "With --map: " + help},
                       [&options, key, choices](const std::string& text) {
                           if (!choices.empty())
                               placeAmong(choices, text);
                           options.mapSettings[key] = text;
                       });
    };
    command.option({"--map", "NAME",
                    "Draw this SpiNNaker counter on the chip grid;\n\"list\" lists the counters, "
                    "and \"all\" writes each\ninto the output folder"},
                   options.map);
    setting("phase", "PHASE", "Run (default), Load, Extract or none",
            {"load", "run", "extract", "none"});
    setting("reset", "N", "one reset (default: all)");
    setting("value", "WHICH", "total (default for packets) or latest", {"latest", "total"});
    setting("colours", "NAME", fmt::format("{}", fmt::join(kColourMaps, ", ")));
    setting("script", "NAME", "the report folder, if several are open");
    command.option({"--map-format", "TYPE", "With --map all: png (default), pdf or svg"},
                   options.mapFormat, [](const std::string& text) {
                       placeAmong({"png", "pdf", "svg"}, text);
                       return asciiLower(text);
                   });
}

void exportMaps(const MapOptions& options, const TracePtr& trace) {
    const MapExport maps(options, trace);
    const std::string name = options.map.value_or("");
    if (name == "list")
        maps.list();
    else if (name == "all")
        maps.writeAll();
    else
        maps.writeOne(name);
}

} // namespace stallview
