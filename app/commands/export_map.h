#pragma once

#include "app/commands/common_options.h"
#include "app/commands/figure_output.h"
#include "core/model/panel.h"

// The part of `export` that draws counters on the chip grid.
namespace stallview {

/// The options of `export` that a map depends on.
struct MapOptions : CommonOptions {
    FigureOutput figure;
    std::optional<std::string> title;
    std::optional<std::string> map;
    std::string mapFormat = "png";
    PanelSettings mapSettings;
};

/// Adds --map and the options that apply only with it.
void addMapOptions(Command& command, MapOptions& options);

/// Lists the counters, or writes the map of one or of all, as --map says.
void exportMaps(const MapOptions& options, const TracePtr& trace);

} // namespace stallview
