#pragma once

#include "core/formats/cmssw/grapher/grapher_lines.h"

namespace stallview::cmssw {

/// The text that edmStreamStallGrapher.py makes of a log, from its steps.
class GrapherText {
public:
    /// `log` must outlive this. Without `printLines` there is no ASCII graph.
    GrapherText(const LogInfo& log, GrapherLines::Print printLines, bool keepTimings);

    void add(std::span<const Step> steps);
    /// Prints the rest of the ASCII graph.
    void finish();

    [[nodiscard]] std::string stallTable() const;
    /// The content of module-timings.json.
    [[nodiscard]] std::string timingsJson() const;

private:
    /// Durations by name, with the names in the order met.
    struct NamedDurations {
        std::vector<std::pair<std::string, std::vector<Nanos>>> lists;
        std::map<std::string, std::size_t, std::less<>> places;

        void add(std::string_view name, Nanos duration);
    };

    void time(const Step& step);

    const LogInfo* m_log;
    std::optional<GrapherLines> m_lines;
    bool m_keepTimings;
    WaitTracker m_waits;
    NamedDurations m_stalls;
    NamedDurations m_timings;
    std::unordered_map<std::uint64_t, Nanos> m_starts; // by row and module
};

} // namespace stallview::cmssw
