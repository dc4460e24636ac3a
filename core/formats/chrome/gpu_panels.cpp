#include "core/base/error.h"
#include "core/base/interval_set.h"
#include "core/base/units.h"
#include "core/formats/chrome/gpu_index.h"
#include "core/formats/chrome/panels.h"
#include "core/formats/chrome/sorting.h"
#include "core/formats/chrome/states.h"

#include <fmt/format.h>
#include <unordered_map>

namespace stallview::chrome {
namespace {

Column rankColumn() {
    return {"rank", "Rank", ColumnKind::Text};
}

Column durationColumn(std::string key, std::string title) {
    return {std::move(key), std::move(title), ColumnKind::Duration};
}

Nanos unionOf(std::initializer_list<const std::vector<DeviceSlice>*> lists) {
    std::vector<TimeRange> ranges;
    for (const std::vector<DeviceSlice>* list : lists) {
        const auto sorted = static_cast<std::ptrdiff_t>(ranges.size());
        for (const DeviceSlice& slice : *list)
            ranges.push_back(slice.range);
        std::inplace_merge(ranges.begin(), ranges.begin() + sorted, ranges.end(),
                           [](TimeRange a, TimeRange b) { return a.begin < b.begin; });
    }
    return IntervalSet(std::move(ranges)).total();
}

/// Compute, exposed communication, exposed memory and idle time add up to the span.
struct Breakdown {
    TimeRange span;
    Nanos compute = 0;
    Nanos communication = 0;
    Nanos exposedCommunication = 0;
    Nanos memory = 0;
    Nanos exposedMemory = 0;
    Nanos idle = 0;
};

Breakdown breakdownOf(const Device& device) {
    Breakdown time{device.compute.front().range};
    for (const auto* list : {&device.compute, &device.communication, &device.transfer}) {
        for (const DeviceSlice& slice : *list)
            time.span = time.span.united(slice.range);
    }
    const Nanos kernels = unionOf({&device.compute, &device.communication});
    const Nanos busy = unionOf({&device.compute, &device.communication, &device.transfer});
    time.compute = unionOf({&device.compute});
    time.communication = unionOf({&device.communication});
    time.exposedCommunication = kernels - time.compute;
    time.memory = unionOf({&device.transfer});
    time.exposedMemory = busy - kernels;
    time.idle = time.span.length() - busy;
    return time;
}

/// Collectives make every rank's steps equally long, so the slowest is the one that waits least.
void addSlowest(PanelContent& content, const std::vector<Device>& devices,
                const std::vector<Breakdown>& times) {
    if (devices.size() < 2)
        return;
    const bool coupled = std::all_of(times.begin(), times.end(),
                                     [](const Breakdown& time) { return time.communication > 0; });
    const auto [fastest, slowest] =
        std::minmax_element(times.begin(), times.end(), [&](const auto& a, const auto& b) {
            return coupled ? a.exposedCommunication > b.exposedCommunication
                           : a.compute < b.compute;
        });
    const std::string& name = devices[static_cast<std::size_t>(slowest - times.begin())].name;
    const std::string& other = devices[static_cast<std::size_t>(fastest - times.begin())].name;
    content.sections.push_back(
        {"slowest", {}, Facts{{{{"slowest_rank", "Slowest rank", ColumnKind::Text}, name}}}});
    content.sections.push_back(
        {"slowest_reason",
         {},
         Paragraph{coupled ? fmt::format("Of all ranks, {} waits least for communication: {}, "
                                         "against {} on {}.",
                                         name, formatDuration(slowest->exposedCommunication),
                                         formatDuration(fastest->exposedCommunication), other)
                           : fmt::format("Of all ranks, {} computes longest: {}, against {} on {}.",
                                         name, formatDuration(slowest->compute),
                                         formatDuration(fastest->compute), other)}});
}

PanelContent rankTimes(const Trace& trace, const Job& job) {
    const std::vector<Device> devices = findDevices(trace, job);
    std::vector<Breakdown> times(devices.size());
    parallelFor(job, devices.size(), [&](std::size_t i) { times[i] = breakdownOf(devices[i]); });
    Table table{{rankColumn(),
                 durationColumn("span_ns", "Span"),
                 durationColumn("compute_ns", "Compute"),
                 durationColumn("communication_ns", "Communication"),
                 durationColumn("exposed_communication_ns", "Exposed"),
                 {"communication_overlap", "Overlap", ColumnKind::Share},
                 durationColumn("memory_ns", "Memory"),
                 durationColumn("idle_ns", "Idle"),
                 {"idle_share", "Idle share", ColumnKind::Share}}};
    BarChart chart{.series = {{"Compute", Hue::Green},
                              {"Exposed communication", Hue::Pink},
                              {"Exposed memory", Hue::Orange},
                              {"Idle", Hue::Grey}},
                   .value = {"GPU time", ColumnKind::Duration},
                   .stacked = true,
                   .horizontal = true};
    std::vector<Link> links;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const Breakdown& time = times[i];
        table.rows.push_back(
            {devices[i].name, time.span.length(), time.compute, time.communication,
             time.exposedCommunication,
             shareOf(time.communication - time.exposedCommunication, time.communication),
             time.memory, time.idle, shareOf(time.idle, time.span.length())});
        chart.categories.push_back(devices[i].name);
        auto series = chart.series.begin();
        for (const Nanos part :
             {time.compute, time.exposedCommunication, time.exposedMemory, time.idle})
            (series++)->values.push_back(static_cast<double>(part));
        links.push_back({.range = time.span, .lane = devices[i].lanes.front()});
    }
    table.link = chart.link = linksTo(std::move(links));
    PanelContent content;
    addSlowest(content, devices, times);
    content.sections.push_back({"ranks", "Time per rank", std::move(table)});
    content.sections.push_back({"ranks_chart", "Where the time goes", std::move(chart)});
    return content;
}

struct KernelSum {
    StringId name = 0;
    std::int64_t count = 0;
    Nanos total = 0;
    Nanos longest = 0;
};

/// Largest total first.
std::vector<KernelSum> kernelSums(const Trace& trace, const Device& device) {
    std::unordered_map<StringId, KernelSum> byName;
    for (const auto* list : {&device.compute, &device.communication}) {
        for (const DeviceSlice& kernel : *list) {
            const StringId name = trace.labels[kernel.label].name;
            KernelSum& sum = byName[name];
            sum = {name, sum.count + 1, saturatingAdd(sum.total, kernel.range.length()),
                   std::max(sum.longest, kernel.range.length())};
        }
    }
    std::vector<KernelSum> sums;
    sums.reserve(byName.size());
    for (const auto& entry : byName)
        sums.push_back(entry.second);
    std::sort(sums.begin(), sums.end(), [](const KernelSum& a, const KernelSum& b) {
        return a.total != b.total ? a.total > b.total : a.name < b.name;
    });
    return sums;
}

PanelContent topKernels(const Trace& trace, const PanelSettings& settings, const Job& job) {
    const std::vector<Device> devices = findDevices(trace, job);
    Control rank{"rank", "Rank", Control::Kind::Choice, "all", {"all"}};
    for (const Device& device : devices)
        rank.choices.push_back(device.name);
    if (const auto chosen = settings.find("rank"); chosen != settings.end())
        rank.value = chosen->second;
    if (std::find(rank.choices.begin(), rank.choices.end(), rank.value) == rank.choices.end())
        throw UsageError("there is no rank called \"" + rank.value + "\"");
    const std::size_t shown = rank.value != "all" ? 100 : devices.size() > 2 ? 5 : 10;

    Table table{{rankColumn(),
                 {"name", "Kernel", ColumnKind::Text},
                 {"count", "Count", ColumnKind::Integer},
                 durationColumn("total_ns", "Total"),
                 durationColumn("mean_ns", "Mean"),
                 durationColumn("max_ns", "Longest"),
                 {"share", "Share", ColumnKind::Share}}};
    std::vector<Link> links;
    for (const Device& device : devices) {
        job.checkpoint();
        if (rank.value != "all" && rank.value != device.name)
            continue;
        std::vector<KernelSum> sums = kernelSums(trace, device);
        Nanos total = 0;
        for (const KernelSum& sum : sums)
            total = saturatingAdd(total, sum.total);
        sums.resize(std::min(sums.size(), shown));
        for (const KernelSum& sum : sums) {
            const std::string name(trace.strings[sum.name]);
            table.rows.push_back({device.name, name, sum.count, sum.total, sum.total / sum.count,
                                  sum.longest, shareOf(sum.total, total)});
            links.push_back({.name = name});
        }
    }
    table.link = linksTo(std::move(links));
    return {{std::move(rank)}, {{"kernels", {}, std::move(table)}}};
}

PanelContent launchDelays(const Trace& trace, const Job& job) {
    const std::vector<Device> devices = findDevices(trace, job);
    const LaunchIndex index(trace, job);
    std::vector<std::vector<std::pair<Nanos, SliceId>>> delays(devices.size());
    parallelFor(job, devices.size(), [&](std::size_t i) {
        Pacer pacer(job);
        for (const auto* list : {&devices[i].compute, &devices[i].communication}) {
            for (const DeviceSlice& kernel : *list) {
                pacer.step();
                if (const auto launch = index.launchOf(kernel.id))
                    delays[i].emplace_back(
                        std::max<Nanos>(0, kernel.range.begin - trace.slice(*launch).end()),
                        kernel.id);
            }
        }
        sortRecords(delays[i], job, std::less<>());
    });
    Table table{{rankColumn(),
                 {"launches", "Launches", ColumnKind::Integer},
                 durationColumn("median_ns", "Median"),
                 durationColumn("p95_ns", "95th percentile"),
                 durationColumn("max_ns", "Longest")}};
    std::vector<Link> links;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const auto& sorted = delays[i];
        const auto percentile = [&](std::size_t percent) {
            return sorted.empty() ? Value() : sorted[(sorted.size() * percent - 1) / 100].first;
        };
        table.rows.push_back({devices[i].name, static_cast<std::int64_t>(sorted.size()),
                              percentile(50), percentile(95), percentile(100)});
        links.push_back(
            {.slice = sorted.empty() ? 0 : sorted.back().second, .lane = devices[i].lanes.front()});
    }
    table.link = linksTo(std::move(links));
    return {{},
            {{"about",
              {},
              Paragraph{"From the end of the host's call to the start of its kernel. A "
                        "long delay means that the GPU has a queue of work; one near "
                        "zero, that it is waiting for the host."}},
             {"delays", {}, std::move(table)}}};
}

} // namespace

std::vector<Panel> gpuPanels(const TracePtr& trace) {
    return {
        {"gpu", "GPU time",
         [trace](const auto&, const Job& job) { return rankTimes(*trace, job); }},
        {"kernels", "Top kernels",
         [trace](const auto& settings, const Job& job) {
             return topKernels(*trace, settings, job);
         }},
        {"launches", "Launch delay",
         [trace](const auto&, const Job& job) { return launchDelays(*trace, job); }},
    };
}

} // namespace stallview::chrome
