#include "tests/support/cmssw_simulation.h"

#include <cmath>
#include <deque>
#include <fmt/format.h>
#include <functional>
#include <map>
#include <memory>
#include <random>

namespace stallview::cmssw {
namespace {

constexpr unsigned kSimulatedRun = 380'100;
constexpr std::string_view kSimulatedLegend = "# Transition       Symbol\n"
                                              "# eventSetupCall  5\n"
                                              "# A simulated job. Each record ends with the Time "
                                              "since beginJob, in microseconds.\n";

/// A discrete-event simulation. Each activity is given what to do when it is over.
class Simulator {
public:
    explicit Simulator(const SimulatedJob& job)
        : m_job(&job), m_random(job.seed), m_threads{job.threads}, m_streams(job.streams) {
        m_log = kSimulatedLegend;
        for (const auto& stage : job.stages) {
            m_firstOfStage.push_back(m_modules.size());
            for (const SimulatedModule& module : stage) {
                m_modules.push_back({&module, m_modules.size() + 1});
                m_log += fmt::format("#M {} {}\n", m_modules.size(), module.label);
            }
        }
    }

    std::string run() && {
        transition(m_job->streams, 4, &SimulatedModule::beginLumi, 0, [this] {
            for (unsigned stream = 0; stream < m_job->streams; ++stream)
                nextEvent(stream);
        });
        while (!m_agenda.empty()) {
            auto entry = m_agenda.extract(m_agenda.begin());
            m_now = entry.key();
            entry.mapped()();
        }
        return std::move(m_log);
    }

private:
    using Then = std::function<void()>;
    struct Pool {
        unsigned free = 1;
        std::deque<Then> waiting;
    };
    struct ModuleState {
        const SimulatedModule* module = nullptr;
        std::size_t id = 0;
        Pool lock;
    };
    struct StreamState {
        unsigned lumi = 0;
        unsigned event = 0;
        std::size_t modulesLeft = 0;
    };

    void write(char letter, const std::string& fields) {
        m_log += fmt::format("{} {} {}\n", letter, fields, m_now);
    }

    void after(double milliseconds, const Then& then) {
        // Not a standard distribution, whose values differ between libraries.
        const double spread = std::exp2(static_cast<double>(m_random() % 2001) / 1000 - 1);
        m_agenda.emplace(m_now + 2 + std::llround(milliseconds * 1000 * spread), then);
    }

    void take(Pool& pool, const Then& then) {
        if (pool.free == 0)
            return pool.waiting.push_back(then);
        --pool.free;
        after(0, then);
    }

    void give(Pool& pool) {
        ++pool.free;
        if (!pool.waiting.empty()) {
            take(pool, pool.waiting.front());
            pool.waiting.pop_front();
        }
    }

    /// Logs a start and a finish around work that needs a thread, and `lock` if there is one.
    void work(char letter, const std::string& fields, double milliseconds, Pool* lock,
              const Then& then) {
        const Then finish = [=, this] {
            write(static_cast<char>(letter | 0x20), fields);
            give(m_threads);
            if (lock != nullptr)
                give(*lock);
            then();
        };
        const Then start = [=, this] {
            take(m_threads, [=, this] {
                write(letter, fields);
                after(milliseconds, finish);
            });
        };
        lock != nullptr ? take(*lock, start) : start();
    }

    /// Calls, one after another, the modules from `first` on that take part.
    void transition(unsigned row, int code, double SimulatedModule::*cost, std::size_t first,
                    const Then& then) {
        while (first < m_modules.size() && m_modules[first].module->*cost == 0)
            ++first;
        if (first == m_modules.size())
            return then();
        ModuleState& state = m_modules[first];
        work('M', fmt::format("{} {} {}", row, state.id, code), state.module->*cost,
             state.module->serialised ? &state.lock : nullptr,
             [=, this] { transition(row, code, cost, first + 1, then); });
    }

    void nextEvent(unsigned stream) {
        StreamState& state = m_streams[stream];
        const bool over = m_eventsRead == m_job->events;
        const unsigned lumi = over ? 0 : m_eventsRead / m_job->eventsPerLumi + 1;
        if (lumi == state.lumi && !over) {
            state.event = ++m_eventsRead;
            return work('S', std::to_string(stream), 2, &m_source, [=, this] {
                write('E', eventFields(stream));
                runStage(stream, 0);
            });
        }
        if (state.lumi != 0 && --m_streamsInLumi[state.lumi] == 0)
            transition(m_job->streams, -2, &SimulatedModule::endLumi, 0, [] {});
        state.lumi = lumi;
        if (over)
            return;
        ++m_streamsInLumi[lumi];
        transition(stream, 1, &SimulatedModule::beginLumi, 0, [=, this] { nextEvent(stream); });
    }

    [[nodiscard]] std::string eventFields(unsigned stream) const {
        const StreamState& state = m_streams[stream];
        return fmt::format("{} {} {} {}", stream, kSimulatedRun, state.lumi, state.event);
    }

    void runStage(unsigned stream, std::size_t stage) {
        if (stage == m_job->stages.size()) {
            write('e', eventFields(stream));
            return nextEvent(stream);
        }
        const std::size_t count = m_job->stages[stage].size();
        m_streams[stream].modulesLeft = count;
        for (std::size_t i = 0; i < count; ++i) {
            runModule(stream, &m_modules[m_firstOfStage[stage] + i], [=, this] {
                if (--m_streams[stream].modulesLeft == 0)
                    runStage(stream, stage + 1);
            });
        }
    }

    void runModule(unsigned stream, ModuleState* state, const Then& then) {
        const SimulatedModule* module = state->module;
        const std::string fields = fmt::format("{} {}", stream, state->id);
        const Then call = [=, this] {
            work('M', fields + " 0", module->run, module->serialised ? &state->lock : nullptr,
                 then);
        };
        const Then acquire = [=, this] {
            work('A', fields, 2, nullptr, [=, this] { after(module->external, call); });
        };
        const Then ready = [=, this] {
            write('p', fields);
            after(0, module->external > 0 ? acquire : call);
        };
        module->read > 0 ? work('R', fields, module->read, &m_source, ready) : ready();
    }

    const SimulatedJob* m_job;
    std::mt19937 m_random;
    Pool m_threads;
    Pool m_source;
    std::vector<StreamState> m_streams;
    std::vector<ModuleState> m_modules;
    std::vector<std::size_t> m_firstOfStage;
    std::map<unsigned, unsigned> m_streamsInLumi;
    std::multimap<std::int64_t, Then> m_agenda;
    std::int64_t m_now = 0;
    unsigned m_eventsRead = 0;
    std::string m_log;
};

} // namespace

std::string simulateLog(const SimulatedJob& job) {
    return Simulator(job).run();
}

SimulatedJob demoJob() {
    return {
        .seed = 7,
        .streams = 8,
        .threads = 12,
        .events = 64,
        .eventsPerLumi = 24,
        .stages = {{{.label = "rawDataCollector", .run = 12, .read = 55}},
                   {{.label = "siPixelDigis", .run = 45, .beginLumi = 30},
                    {.label = "ecalDigis", .run = 25}},
                   {{.label = "siStripClusters", .run = 70}},
                   {{.label = "pixelTracksGPU", .run = 14, .external = 150}},
                   {{.label = "initialStepTracks", .run = 210, .beginLumi = 45},
                    {.label = "ecalRecHits", .run = 80},
                    {.label = "hcalRecHits", .run = 45}},
                   {{.label = "offlinePrimaryVertices", .run = 60}},
                   {{.label = "particleFlow", .run = 150}, {.label = "muons", .run = 55}},
                   {{.label = "dqmTrackMonitor", .run = 30, .serialised = true, .endLumi = 420}},
                   {{.label = "ak4PFJets", .run = 55}},
                   {{.label = "AODoutput", .run = 105, .serialised = true, .endLumi = 40}}}};
}

} // namespace stallview::cmssw
