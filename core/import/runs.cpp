#include "core/import/runs.h"

#include "core/base/stable_sort.h"
#include "core/import/classifier.h"
#include "core/model/building/finishing.h"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

namespace stallview {
namespace {

struct FileOutline {
    std::string folder;
    std::string node;
    std::int64_t worldSize = 0;
    const Producer* producer = nullptr;
    std::set<std::string_view> pids; // of its workers and hosts
    TimeRange extent;
    bool isEmpty = false;
    bool communicates = false; // looked for only in a whole session that names no rank

    [[nodiscard]] bool isSession() const { return producer != nullptr && producer->writesSessions; }
};

bool hasCommunication(const Trace& trace, const Lane& lane) {
    for (const Row& row : lane.rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (const Label& label = trace.labels[row.label(i)];
                label.state == state::Communication || label.role == SliceRole::Collective ||
                label.role == SliceRole::MessageWait)
                return true;
        }
    }
    return false;
}

std::vector<FileOutline> outlinesOf(const Trace& trace) {
    std::vector<FileOutline> files;
    files.reserve(trace.sources.size());
    for (const Source& source : trace.sources) {
        FileOutline& file = files.emplace_back();
        file.folder = std::filesystem::path(source.path).parent_path();
        file.node = source.node;
        file.producer = producerOf(source);
        file.worldSize = worldSizeOf(source);
    }
    std::vector<Totals> totals(files.size());
    for (const Lane& lane : trace.lanes) {
        includeLane(totals[lane.source], trace, lane);
        FileOutline& file = files[lane.source];
        if (!lane.rows.empty() && (lane.role == LaneRole::Worker || lane.role == LaneRole::Host))
            file.pids.insert(lane.pid);
        if (file.isSession() && file.node.empty() && !file.communicates)
            file.communicates = hasCommunication(trace, lane);
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
        files[i].extent = totals[i].extent.value_or(TimeRange{});
        files[i].isEmpty = !totals[i].extent;
    }
    return files;
}

/// A run while its files are being gathered, in order of start.
class GatheredRun {
public:
    explicit GatheredRun(const FileOutline& first) : m_first(&first), m_extent(first.extent) {}

    void add(const FileOutline& file) {
        m_extent = m_extent.united(file.extent);
        m_lastOfNode[file.node] = &file;
        m_pids.insert(file.pids.begin(), file.pids.end());
    }

    [[nodiscard]] bool accepts(const FileOutline& file) const {
        constexpr Nanos kLongestPause = 3600 * kSecond;
        const bool sameFolder = file.folder == m_first->folder;
        if (file.producer != nullptr && file.producer->writesParts)
            return file.producer == m_first->producer && distanceTo(file) <= kLongestPause;
        if (file.worldSize != m_first->worldSize || file.node.empty() != m_first->node.empty())
            return false;
        // The hosts' clocks may disagree by about this much.
        if (constexpr Nanos kClockError = kSecond; file.isSession())
            return distanceTo(file) <= kClockError &&
                   (file.node.empty() ? file.communicates && m_first->communicates
                                      : !m_lastOfNode.contains(file.node));
        const auto earlier = m_lastOfNode.find(file.node);
        if (earlier == m_lastOfNode.end())
            return (sameFolder && !isFromAnotherDay(file)) || distanceTo(file) == 0;
        const FileOutline& window = *earlier->second;
        if (!file.pids.empty() && file.pids == window.pids)
            return file.folder == window.folder && isProfilingWindow(file) &&
                   file.extent.begin >= window.extent.end && distanceTo(file) <= kLongestPause;
        return file.node.empty() && distanceTo(file) == 0 &&
               std::none_of(file.pids.begin(), file.pids.end(),
                            [this](std::string_view pid) { return m_pids.contains(pid); });
    }

    /// Of the runs that accept a file, it joins the one for which this is least.
    [[nodiscard]] std::pair<bool, Nanos> remoteness(const FileOutline& file) const {
        return {file.folder != m_first->folder, distanceTo(file)};
    }

private:
    /// Other programs' files with one pid are repeated runs, whose clocks each start from zero.
    static bool isProfilingWindow(const FileOutline& file) {
        return !file.node.empty() || (file.producer != nullptr && file.producer->writesWindows);
    }

    /// Clocks that count from a boot may differ by anything, but those that tell the date do not.
    [[nodiscard]] bool isFromAnotherDay(const FileOutline& file) const {
        constexpr Nanos kDay = 86'400 * kSecond;
        constexpr Nanos kYear2000 = 10'957 * kDay;
        return m_extent.begin > kYear2000 && distanceTo(file) > kDay;
    }

    [[nodiscard]] Nanos distanceTo(const FileOutline& file) const {
        return std::max<Nanos>(0, file.extent.begin - m_extent.end);
    }

    const FileOutline* m_first;
    TimeRange m_extent;
    std::map<std::string_view, const FileOutline*> m_lastOfNode;
    std::set<std::string_view> m_pids;
};

} // namespace

std::int64_t worldSizeOf(const Source& source) {
    for (const auto& [key, value] : source.meta) {
        if (const auto* size = std::get_if<std::int64_t>(&value);
            size != nullptr && key.ends_with("world_size"))
            return *size;
    }
    return 0;
}

bool hasCutFile(const Trace& run) {
    return std::ranges::any_of(run.diagnostics.all(),
                               [](const Diagnostic& each) { return each.key.starts_with("cut_"); });
}

std::vector<std::uint32_t> runsOfEventFiles(const Trace& trace) {
    // Files are taken in order of start, so a file's own run is among the latest.
    constexpr std::size_t kMostRunsTried = 256;
    std::vector<std::uint32_t> runOf(trace.sources.size());
    if (runOf.size() == 1)
        return runOf;
    const std::vector<FileOutline> files = outlinesOf(trace);
    std::vector<std::size_t> order(files.size());
    std::iota(order.begin(), order.end(), 0);
    stableSort(order, [&files](std::size_t a, std::size_t b) {
        return std::pair(files[a].isEmpty, files[a].extent.begin) <
               std::pair(files[b].isEmpty, files[b].extent.begin);
    });
    std::vector<GatheredRun> runs;
    std::map<std::string_view, std::set<std::uint32_t>> runsOfFolder;
    for (const std::size_t source : order) {
        const FileOutline& file = files[source];
        if (const auto known = runsOfFolder.find(file.folder);
            file.isEmpty && known != runsOfFolder.end() && known->second.size() == 1) {
            runOf[source] = *known->second.begin();
            continue;
        }
        std::size_t best = runs.size();
        for (std::size_t run = runs.size() - std::min(runs.size(), kMostRunsTried);
             run < runs.size(); ++run) {
            if (runs[run].accepts(file) &&
                (best == runs.size() || runs[run].remoteness(file) < runs[best].remoteness(file)))
                best = run;
        }
        if (best == runs.size())
            runs.emplace_back(file);
        runs[best].add(file);
        runOf[source] = static_cast<std::uint32_t>(best);
        if (!file.isEmpty)
            runsOfFolder[file.folder].insert(runOf[source]);
    }
    return runOf;
}

} // namespace stallview
