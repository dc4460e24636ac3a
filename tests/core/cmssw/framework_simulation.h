#pragma once

#include <cmath>
#include <deque>
#include <fmt/format.h>
#include <functional>
#include <map>
#include <random>
#include <utility>
#include <vector>

// A simulated cmsRun that shares no code with the replay that it tests. Like the real one, it has a
// deque of tasks for each thread and steals work, and it writes `p` only once a task has a thread.
namespace stallview::test {

/// Times are means in milliseconds.
struct FrameworkModule {
    std::string label;
    double run = 1;
    std::vector<std::size_t> inputs; ///< earlier modules
    std::string resource;            ///< modules with the same one take turns
    int concurrency = 1;             ///< of that resource
    double read = 0;
    double external = 0;
};

struct FrameworkJob {
    std::uint32_t seed = 1;
    int threads = 8;
    int streams = 8;
    int events = 200;
    double source = 0.1; ///< within its logged calls
    std::vector<FrameworkModule> modules;
};

class FrameworkSimulation {
public:
    explicit FrameworkSimulation(FrameworkJob job)
        : m_job(std::move(job)), m_deques(m_job.threads), m_streams(m_job.streams) {
        m_log = "# Transition Symbol\n# eventSetupCall 5\n# Simulated. Time since beginJob\n";
        for (std::size_t id = 0; id < m_job.modules.size(); ++id) {
            m_log += fmt::format("#M {} {}\n", id + 1, m_job.modules[id].label);
            m_queues[m_job.modules[id].resource].free = m_job.modules[id].concurrency;
        }
        for (int thread = 1; thread < m_job.threads; ++thread)
            m_idle.push_back(thread);
        for (int stream = 0; stream < m_job.streams; ++stream)
            askForEvent(stream);
        release();
        while (!m_agenda.empty()) {
            auto entry = m_agenda.extract(m_agenda.begin());
            m_now = entry.key();
            entry.mapped()();
        }
    }

    [[nodiscard]] const std::string& log() const { return m_log; }
    [[nodiscard]] double seconds() const { return static_cast<double>(m_lastRecord) / 1e6; }

private:
    /// A task runs on the thread m_thread, and must call release() when it is done with it.
    using Task = std::function<void()>;
    struct Queue {
        int free = 1;
        std::deque<Task> waiting;
    };
    struct Stream {
        int event = 0;
        std::vector<std::size_t> inputsLeft;
        std::size_t modulesLeft = 0;
    };

    void write(char letter, const std::string& fields) {
        m_log += fmt::format("{} {} {}\n", letter, fields, m_now);
        m_lastRecord = m_now;
    }
    /// The same call takes the same time in every run with this seed.
    [[nodiscard]] double vary(double mean, int event, std::size_t salt) const {
        const auto noise = [&](std::size_t more) {
            std::uint64_t bits = (m_job.seed * 1'000'003ULL + event) * 10'007 + more;
            for (int round = 0; round < 3; ++round)
                bits = (bits ^ (bits >> 31)) * 0x9e3779b97f4a7c15ULL;
            return static_cast<double>(bits >> 44) / (1 << 19) - 1;
        };
        return mean * (1 + 0.3 * noise(0)) * (1 + 0.5 * noise(salt + 1));
    }
    void hold(double milliseconds, Task then) {
        m_agenda.emplace(m_now + 20 + std::llround(milliseconds * 1000),
                         [this, thread = m_thread, next = std::move(then)] {
                             m_thread = thread;
                             next();
                         });
    }
    void spawn(Task task) { m_deques[m_thread].push_back(std::move(task)); }

    /// A thread takes its own newest task, or else steals another's oldest.
    void release() {
        for (m_idle.push_back(m_thread); !m_idle.empty(); m_idle.pop_back()) {
            m_thread = m_idle.back();
            if (std::deque<Task>& own = m_deques[m_thread]; !own.empty()) {
                hold(0.05, std::move(own.back()));
                own.pop_back();
                continue;
            }
            std::size_t victim = m_random() % m_deques.size();
            for (std::size_t tried = 0; m_deques[victim].empty();
                 victim = (victim + 1) % m_deques.size()) {
                if (++tried > m_deques.size())
                    return;
            }
            hold(0.08, std::move(m_deques[victim].front()));
            m_deques[victim].pop_front();
        }
    }
    void enqueue(Queue& queue, Task task) {
        if (queue.free == 0)
            return queue.waiting.push_back(std::move(task));
        --queue.free;
        spawn(std::move(task));
    }
    void leave(Queue& queue) {
        ++queue.free;
        if (!queue.waiting.empty()) {
            enqueue(queue, std::move(queue.waiting.front()));
            queue.waiting.pop_front();
        }
    }
    void call(char letter, const std::string& fields, double milliseconds, const Task& then) {
        write(letter, fields);
        hold(milliseconds, [=, this] {
            write(static_cast<char>(letter | 0x20), fields);
            then();
            release();
        });
    }

    [[nodiscard]] std::string eventFields(int stream) const {
        return fmt::format("{} 1 1 {}", stream, m_streams[stream].event + 1);
    }

    void askForEvent(int stream) {
        enqueue(m_source, [=, this] {
            if (m_eventsRead == m_job.events) {
                leave(m_source);
                return release();
            }
            const int event = m_streams[stream].event = m_eventsRead++;
            hold(0, [=, this] {
                call('S', std::to_string(stream), vary(m_job.source, event, 5001), [=, this] {
                    spawn([=, this] { startEvent(stream); });
                    leave(m_source);
                });
            });
        });
    }

    void startEvent(int stream) {
        write('E', eventFields(stream));
        Stream& state = m_streams[stream];
        state.modulesLeft = m_job.modules.size();
        state.inputsLeft.clear();
        for (std::size_t id = 0; id < m_job.modules.size(); ++id) {
            const FrameworkModule& module = m_job.modules[id];
            state.inputsLeft.push_back(module.inputs.size() + 1);
            if (module.read == 0) {
                giveInput(stream, id);
                continue;
            }
            enqueue(m_source, [=, this, time = vary(module.read, state.event, 1000 + id)] {
                call('R', fmt::format("{} {}", stream, id + 1), time, [=, this] {
                    giveInput(stream, id);
                    leave(m_source);
                });
            });
        }
        release();
    }

    void giveInput(int stream, std::size_t id) {
        if (--m_streams[stream].inputsLeft[id] > 0)
            return;
        spawn([=, this] {
            const FrameworkModule& module = m_job.modules[id];
            const std::string fields = fmt::format("{} {}", stream, id + 1);
            write('p', fields);
            if (module.external > 0) {
                call('A', fields, 1,
                     [=, this, time = vary(module.external, m_streams[stream].event, 2000 + id)] {
                         hold(time, [=, this] { answerArrives(stream, id); });
                     });
            } else if (module.resource.empty()) {
                hold(0, [=, this] { runModule(stream, id); });
            } else {
                enqueue(m_queues[module.resource], [=, this] { runModule(stream, id); });
                release();
            }
        });
    }

    void answerArrives(int stream, std::size_t id) {
        if (m_idle.empty())
            return m_deques[m_thread].push_front([=, this] { runModule(stream, id); });
        m_thread = m_idle.back();
        m_idle.pop_back();
        runModule(stream, id);
    }

    void runModule(int stream, std::size_t id) {
        const double time = vary(m_job.modules[id].run, m_streams[stream].event, id);
        call('M', fmt::format("{} {} 0", stream, id + 1), time, [=, this] {
            for (std::size_t next = id + 1; next < m_job.modules.size(); ++next) {
                for (const std::size_t input : m_job.modules[next].inputs) {
                    if (input == id)
                        giveInput(stream, next);
                }
            }
            if (--m_streams[stream].modulesLeft == 0)
                endEvent(stream);
            if (!m_job.modules[id].resource.empty())
                leave(m_queues[m_job.modules[id].resource]);
        });
    }

    void endEvent(int stream) {
        write('e', eventFields(stream));
        askForEvent(stream);
    }

    FrameworkJob m_job;
    std::vector<std::deque<Task>> m_deques;
    std::vector<Stream> m_streams;
    std::vector<int> m_idle;
    std::map<std::string, Queue> m_queues;
    std::multimap<std::int64_t, Task> m_agenda;
    Queue m_source;
    std::mt19937 m_random{m_job.seed};
    std::string m_log;
    std::int64_t m_now = 0;
    std::int64_t m_lastRecord = 0;
    int m_thread = 0;
    int m_eventsRead = 0;
};

} // namespace stallview::test
