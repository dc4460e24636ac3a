#include "core/report/map_set.h"

#include "core/base/text.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <set>

namespace stallview {
namespace {

constexpr std::size_t kLongestFileName = 200;

std::string uniqueFileName(const std::string& counter, std::set<std::string>& taken) {
    std::string base = counter.substr(0, kLongestFileName);
    std::replace_if(
        base.begin(), base.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    std::string name = base;
    for (int copy = 2; !taken.insert(asciiLower(name)).second; ++copy)
        name = fmt::format("{}_{}", base, copy);
    return name;
}

} // namespace

std::size_t forEachMap(const Panel& panel, PanelSettings settings, const Job& job,
                       const std::function<void(const std::string& name, Section map)>& visit) {
    std::set<std::string> taken;
    for (const Control& control : panel.compute(settings, job).controls) {
        if (control.key != "counter")
            continue;
        for (const std::string& counter : control.choices) {
            job.checkpoint();
            settings["counter"] = counter;
            for (Section& section : panel.compute(settings, job).sections) {
                if (std::holds_alternative<HeatMap>(section.content))
                    visit(uniqueFileName(counter, taken), std::move(section));
            }
        }
    }
    return taken.size();
}

} // namespace stallview
