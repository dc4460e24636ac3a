#include "core/formats/spinnaker/record/demo.h"

#include "core/formats/spinnaker/record/recorder.h"

#include <cmath>
#include <filesystem>
#include <fmt/format.h>
#include <random>

namespace stallview::spinnaker {
namespace {

struct DemoStep {
    const char* algorithm;
    const char* work;
    double seconds; ///< 0: skipped
};

class DemoScript {
public:
    std::vector<Insert> inserts() && {
        add(Insert::Kind::Version, {{"description", "simulated_by"}, {"the_value", "Stallview"}});
        log(20, "This script is simulated: every number in it is invented");
        stage("SETTING_UP", {}, 0.4);
        stage("WAITING", {}, 1.1);
        stage("GET_MACHINE", {{"Machine allocator", "GET_MACHINE", 4.2}});
        stage("MAPPING", {{"Network specification report", "REPORT", 0},
                          {"Splitter partitioner", "OTHER", 1.3},
                          {"Application placer", "OTHER", 2.1},
                          {"Routing table generator", "OTHER", 0.9},
                          {"Router report", "REPORT", 0.7}});
        stage("LOADING", {{"Routing table compressor", "COMPRESSING", 1.6},
                          {"Load application data", "LOADING_DATA", 2.4},
                          {"Synapse expander", "SYNAPSE", 3.8},
                          {"Load executable images", "LOADING", 1.2}});
        add(Insert::Kind::Board, {{"address", "192.0.2.1"}, {"x", 0}, {"y", 0}});
        for (; m_run <= 4; ++m_run)
            run();
        stage("SHUTTING_DOWN", {{"Energy report", "REPORT", 0.6}});
        return std::move(m_inserts);
    }

private:
    void add(Insert::Kind kind, decltype(Insert::fields) fields) {
        m_inserts.push_back({kind, std::move(fields)});
    }

    /// Within 10% of `value`. The standard fixes this engine's output, unlike a distribution's.
    double about(double value) {
        return value * (0.9 + static_cast<double>(m_random() % 200) / 1e3);
    }
    static Nanos nanosOf(double seconds) { return std::llround(seconds * 1e6) * kMicrosecond; }

    [[nodiscard]] std::string stamp() const {
        return fmt::format("2026-03-02 10:{:02}:{:02}.{:06}", m_now / kSecond / 60,
                           m_now / kSecond % 60, m_now % kSecond / kMicrosecond);
    }
    void log(std::int64_t level, const std::string& message) {
        add(Insert::Kind::Log, {{"level", level}, {"message", message}, {"timestamp", stamp()}});
    }

    void stage(const char* category, std::initializer_list<DemoStep> steps, double untimed = 0.15) {
        const Nanos start = m_now;
        add(Insert::Kind::Category, {{"category", storedCategory(category)},
                                     {"n_run", m_run},
                                     {"machine_on", m_now > 2 * kSecond ? 1 : 0}});
        for (const DemoStep& step : steps) {
            const Nanos duration = nanosOf(about(step.seconds > 0 ? step.seconds : 2e-5));
            m_now += nanosOf(about(0.04)) + duration;
            std::vector<Insert> end =
                timerEnd(0, step.algorithm, storedWork(step.work), duration, {});
            if (step.seconds == 0) {
                const std::string reason = "its report is turned off in the cfg file";
                end[0].fields["skip_reason"] = reason;
                end[1].fields["message"] = fmt::format("{} skipped as {}", step.algorithm, reason);
            }
            end[1].fields["timestamp"] = stamp();
            m_inserts.insert(m_inserts.end(), end.begin(), end.end());
        }
        m_now += nanosOf(about(untimed));
        add(Insert::Kind::CategoryTiming, {{"delta", m_now - start}});
    }

    void run() {
        const bool isBusy = m_run == 3;
        log(20, fmt::format("Starting run {}", m_run));
        stage("RUN_LOOP", {{"Runtime update", "CONTROL", 0.25},
                           {"Application runner", "RUNNING", 5},
                           {"Buffer extractor", "EXTRACT_DATA", isBusy ? 5.5 : 0.9},
                           {"Router provenance gatherer", "EXTRACTING", 0.35}});
        for (int y = 0; y < 8; ++y)
            for (int x = 0; x < 8; ++x)
                if (x - y <= 4 && y - x <= 3 && !(x == 6 && y == 3)) // a hexagon; one chip is dead
                    readChip(x, y, isBusy ? 1.0 : 0.25);
        if (isBusy) {
            const std::string message = "The router on 3, 4 dropped multicast packets";
            log(30, message);
            add(Insert::Kind::Report, {{"message", message}});
        }
        add(Insert::Kind::Power, {{"description", "Exec energy (Joules)"},
                                  {"the_value", 760.5 * static_cast<double>(m_run)}});
        stage("WAITING", {}, 0.8);
    }

    void readChip(int x, int y, double activity) {
        const double heat = std::exp(-((x - 3) * (x - 3) + (y - 4) * (y - 4)) / 5.0);
        const auto count = [&](double value) {
            return static_cast<std::int64_t>(std::max(0.0, about(value)));
        };
        const auto router = [&](const char* name, std::int64_t value) {
            add(Insert::Kind::Router,
                {{"x", x}, {"y", y}, {"description", name}, {"the_value", value}});
        };
        router("RunLocal_Multicast_Packets", count(2e5 * activity * (0.3 + heat)));
        router("RunExternal_Multicast_Packets", count(9e5 * activity * (0.1 + heat)));
        router("RunDropped_Multicast_Packets", count(4000 * activity * (heat - 0.1)));
        router("RunMissed_For_Reinjection",
               m_run < 3 ? 0 : std::max(0L, std::lround(300 * (heat - 0.7))));
        for (int p = 2; p < 6; ++p) {
            const auto core = [&](const char* name, std::int64_t value) {
                add(Insert::Kind::Core,
                    {{"x", x},
                     {"y", y},
                     {"p", p},
                     {"core_name", fmt::format("excitatory_{}", (y * 8 + x) * 4 + p)},
                     {"description", name},
                     {"the_value", value}});
            };
            core("Total_pre_synaptic_events",
                 count(1e6 * static_cast<double>(m_run) * (0.2 + heat)));
            core("Number_of_late_spikes",
                 m_run < 3 ? 0 : std::max(0L, std::lround(200 * p * (heat - 0.75))));
            core("Times_the_timer_tic_over_ran", 0);
        }
        if (m_run == 1 && x == 0 && y == 0)
            add(Insert::Kind::Connector, {{"pre_population", "input"},
                                          {"post_population", "excitatory"},
                                          {"the_type", "OneToOneConnector"},
                                          {"description", "Times_synaptic_delays_got_clipped"},
                                          {"the_value", 0}});
    }

    std::vector<Insert> m_inserts;
    std::minstd_rand m_random;
    Nanos m_now = 0;
    std::int64_t m_run = 1;
};

} // namespace

std::string writeDemo(const std::string& folder) {
    // Recording adds to what is there, so an earlier demo is used as it is.
    const std::filesystem::path report = std::filesystem::path(folder) / "simulated-spinnaker";
    std::error_code ignored;
    if (!std::filesystem::exists(report / "global_provenance.sqlite3", ignored))
        record(report.string(), DemoScript().inserts());
    return report.string();
}

} // namespace stallview::spinnaker
