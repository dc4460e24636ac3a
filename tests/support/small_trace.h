#pragma once

#include <string>

namespace stallview::test {

/// A second of two threads. Past 10 ms, "<b>merge</b>" is kept waiting twice on "worker", for 300
/// and 50 ms, and "=1+1" once on "main", for 100 ms.
inline std::string smallTrace() {
    std::string json = R"([{"ph":"M","name":"process_name","pid":1,"args":{"name":"job"}},
{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"main"}},
{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"worker"}},
{"ph":"s","name":"hand over","cat":"c","id":1,"pid":1,"tid":1,"ts":310000},
{"ph":"f","name":"hand over","cat":"c","id":1,"bp":"e","pid":1,"tid":2,"ts":400000})";
    const auto add = [&json](const std::string& name, int thread, int from, int to,
                             const std::string& arguments = "{}") {
        json += ",\n"
                R"({"ph":"X","pid":1,"name":")" +
                name + R"(","tid":)" + std::to_string(thread) + R"(,"ts":)" +
                std::to_string(from * 1000) + R"(,"dur":)" + std::to_string((to - from) * 1000) +
                R"(,"args":)" + arguments + "}";
    };
    add("produce", 1, 0, 700, R"({"shape":[3,224],"note":"needle"})");
    add("kernel<float, 4>", 1, 100, 200);
    add("kernel<float, 4>", 1, 300, 390);
    add("=1+1", 1, 800, 1000);
    add("start", 2, 0, 100);
    add("<b>merge</b>", 2, 400, 600);
    add("<b>merge</b>", 2, 650, 1000);
    return json + "]\n";
}

} // namespace stallview::test
