#pragma once

#include "core/model/panel.h"

namespace stallview {

/// Calls `visit` with the heat map of each choice of the panel's setting "counter", and with a
/// name for its file that is unique and cannot steer a path. Returns how many there were.
std::size_t forEachMap(const Panel& panel, PanelSettings settings, const Job& job,
                       const std::function<void(const std::string& name, Section map)>& visit);

} // namespace stallview
