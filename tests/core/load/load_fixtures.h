#pragma once

#include "core/formats/format.h"
#include "core/load/loader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <random>
#include <stdexcept>
#include <unistd.h>

namespace stallview::test {

/// A simulated Chrome trace of exactly `slices` slices, as complete events and as pairs.
inline std::string chromeText(int slices, unsigned seed = 1) {
    std::mt19937 random(seed);
    std::string text = "[\n";
    for (int i = 0; i < slices; ++i) {
        const std::string common =
            fmt::format(R"("name":"tâche {}","pid":1,"tid":{},)", random() % 9, i % 3);
        const int start = 1000 + 100 * i;
        const auto duration = 1 + random() % 250;
        if (i > 0)
            text += ",\n";
        if (i % 4 == 0)
            text += fmt::format(R"({{"ph":"B",{0}"ts":{1}}},{{"ph":"E",{0}"ts":{2}}})", common,
                                start, start + duration);
        else
            text += fmt::format(R"({{"ph":"X",{}"ts":{},"dur":{},"args":{{"n":{}}}}})", common,
                                start, duration, i);
    }
    return text + "\n]\n";
}

/// A simulated StallMonitor log in which each event runs one module, some after a stall.
inline std::string cmsswText(int events, unsigned seed = 1) {
    std::mt19937 random(seed);
    std::string text =
        "# Transition       Symbol\n"
        "# Event           0\n"
        "# Step                       Symbol Entries\n"
        "# preSourceEvent                S   <Stream ID> <Time since beginJob (ms)>\n"
        "# preModuleTransition           M   <Stream ID> <Module ID> <Transition "
        "type> <Time since beginJob (ms)>\n"
        "#  Module ID  Module label\n"
        "#M 1          tracks\n"
        "#M 2          jets\n\n";
    std::uint64_t time = 1000;
    for (int event = 1; event <= events; ++event) {
        const std::uint64_t start = time + 30 + random() % 200'000;
        const std::uint64_t end = start + 1 + random() % 50'000;
        text += fmt::format("S {0} {3}\ns {0} {4}\nE {0} 1 1 {2} {4}\np {0} {1} {4}\n"
                            "M {0} {1} 0 {5}\nm {0} {1} 0 {6}\ne {0} 1 1 {2} {6}\n",
                            event % 2, 1 + random() % 2, event, time, time + 20, start, end);
        time = end + 5;
    }
    return text;
}

/// A pipe whose reading end has a path.
class TestPipe {
public:
    TestPipe() {
        if (pipe2(m_ends, O_CLOEXEC) != 0)
            throw std::runtime_error("cannot make a pipe");
    }
    TestPipe(const TestPipe&) = delete;
    TestPipe& operator=(const TestPipe&) = delete;
    ~TestPipe() {
        end();
        close(m_ends[0]);
    }

    [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(m_ends[0]); }
    void write(std::string_view bytes) const {
        if (::write(m_ends[1], bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size()))
            throw std::runtime_error("cannot write to a pipe");
    }
    void end() {
        if (m_ends[1] >= 0)
            close(m_ends[1]);
        m_ends[1] = -1;
    }

private:
    int m_ends[2] = {-1, -1};
};

inline TracePtr loadPaths(std::vector<std::string> paths, const Job& job = {}) {
    return loadTrace({.paths = std::move(paths)}, job);
}

/// Every diagnostic's summary, each on its own line.
inline std::string diagnosticsText(const Trace& trace) {
    std::string text;
    for (const Diagnostic& diagnostic : trace.diagnostics.all())
        text += diagnostic.summary() + "\n";
    return text;
}

} // namespace stallview::test

#define VERIFY_HOLDS(text, part)                                                                   \
    do {                                                                                           \
        const std::string& heldText = (text);                                                      \
        QVERIFY2(heldText.find(part) != std::string::npos, heldText.c_str());                      \
    } while (false)
