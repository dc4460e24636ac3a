#pragma once

#include "core/base/json_members.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <numeric>
#include <random>
#include <stdexcept>

// Long inputs that are made of recorded ones, by repeating their records at later times. All else
// stays as its producer wrote it, so the result is as hard to parse as the original. Each function
// that returns a path makes its file once.
namespace stallview::test {

enum class Order : std::uint8_t { Recorded, Shuffled };

struct Recording {
    std::string_view head;
    std::vector<std::string_view> records;
    std::string_view separator;
    std::string_view tail;
    /// Appends a record as it is in that copy, of which the first is 0.
    std::function<void(std::string& out, std::string_view record, std::int64_t copy)> append;

    void write(const std::string& path, int copies, Order order) const {
        std::vector<std::uint32_t> numbers(records.size() * static_cast<std::size_t>(copies));
        std::iota(numbers.begin(), numbers.end(), 0);
        if (order == Order::Shuffled)
            std::shuffle(numbers.begin(), numbers.end(), std::mt19937(1));
        std::ofstream file(path);
        file << head;
        std::string text;
        for (const std::uint32_t& number : numbers) {
            text = &number == numbers.data() ? "" : separator;
            append(text, records[number % records.size()],
                   static_cast<std::int64_t>(number / records.size()));
            file << text;
        }
        if (!(file << tail << std::flush))
            throw std::runtime_error("cannot write " + path);
    }
};

inline int copiesToFill(int megabytes, std::string_view text) {
    return std::max(1, static_cast<int>(std::lround(megabytes * 1e6 / std::ssize(text))));
}

inline std::string inputName(std::string_view stem, int size, Order order, std::string_view type) {
    return fmt::format("{}-{}{}.{}", stem, size, order == Order::Shuffled ? "-shuffled" : "", type);
}

/// Moves `text` past the integer at its start.
inline std::int64_t takeInteger(std::string_view& text) {
    std::int64_t number = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return number;
}

/// Appends a JSON event, with `change(isTime, number)` in place of each time and id.
template <class Change>
void appendChanged(std::string& out, std::string_view event, const Change& change) {
    for (std::size_t colon = 0; (colon = event.find("\":")) != std::string_view::npos;) {
        const std::string_view before = event.substr(0, colon);
        const std::size_t value = event.find_first_not_of(' ', colon + 2);
        out += event.substr(0, value);
        event.remove_prefix(value);
        const bool isTime = before.ends_with("\"ts");
        const bool isId = before.ends_with("\"id") || before.ends_with("\"correlation") ||
                          before.ends_with("\"External id");
        if ((isTime || isId) && event.front() >= '0' && event.front() <= '9')
            out += std::to_string(change(isTime, takeInteger(event)));
    }
    out += event;
}

/// Public PyTorch traces. docs/performance.md says where they are from.
inline constexpr std::array<const char*, 4> kRealTraces = {"owlv2-h100", "hta-control",
                                                           "vllm-eager-b200", "mtia"};
/// For the rows that need only one.
inline constexpr const char* kUsualTrace = "hta-control";

inline std::optional<std::string> findRealTrace(const std::string& name, const std::string& what) {
    return realInput("samples/chrome-trace/diagnosis/" + name + ".json.gz", what);
}

inline std::string realTrace(const std::string& name) {
    return readGzipFile(findRealTrace(name, name).value_or(name));
}

/// Says so in place of the rows about `what` if they are missing.
inline bool hasRealTraces(const std::string& what) {
    return std::ranges::all_of(
        kRealTraces, [&](const char* name) { return findRealTrace(name, what).has_value(); });
}

inline std::string repeatedJson(const std::string& name, int copies,
                                Order order = Order::Recorded) {
    return benchInput(inputName(name, copies, order, "json"), [&](const std::string& path) {
        constexpr std::int64_t kIdsPerCopy = 10'000'000;
        const std::string json = realTrace(name);
        const std::string_view list = memberOf(json, "traceEvents");
        Recording recording{.head = {json.data(), list.data() + 1},
                            .separator = ",",
                            .tail = {&list.back(), json.data() + json.size()}};
        std::int64_t first = INT64_MAX;
        std::int64_t last = 0;
        const char* begin = list.data() + 1;
        for (const JsonMember& event : membersOf(list)) {
            // With the white space before it.
            const char* end = event.value.data() + event.value.size();
            recording.records.emplace_back(begin, end);
            begin = std::find(end, &list.back(), ',') + 1;
            std::string unused;
            appendChanged(unused, event.value, [&](bool isTime, std::int64_t number) {
                first = isTime ? std::min(first, number) : first;
                last = isTime ? std::max(last, number) : last;
                return number;
            });
        }
        recording.append = [&](std::string& out, std::string_view event, std::int64_t copy) {
            appendChanged(out, event, [&](bool isTime, std::int64_t number) {
                return number + copy * (isTime ? last - first + 1000 : kIdsPerCopy);
            });
        };
        recording.write(path, copies, order);
    });
}

/// As many whole copies as come nearest to that size.
inline std::string longJson(int megabytes, const std::string& name = kUsualTrace,
                            Order order = Order::Recorded) {
    return repeatedJson(name, copiesToFill(megabytes, realTrace(name)), order);
}

/// `text` ends with a newline, and so does each line.
inline std::vector<std::string_view> wholeLines(std::string_view text) {
    std::vector<std::string_view> lines;
    for (; !text.empty(); text.remove_prefix(lines.back().size()))
        lines.push_back(text.substr(0, text.find('\n') + 1));
    return lines;
}

/// The StallMonitor log of the demo.
inline std::string longStallLog(int megabytes, Order order = Order::Recorded) {
    return benchInput(inputName("stalls", megabytes, order, "log"), [&](const std::string& path) {
        const std::string log = readFile(sourcePath("resources/cmssw-demo.log"));
        const std::string_view head = std::string_view(log).substr(0, log.find("\nS ") + 1);
        Recording recording{head, wholeLines(std::string_view(log).substr(head.size()))};
        const std::int64_t period = std::stoll(log.substr(log.rfind(' '))) + 1000;
        const auto events = std::ranges::count(recording.records, 'E',
                                               [](std::string_view line) { return line.front(); });
        recording.append = [&](std::string& out, std::string_view line, std::int64_t copy) {
            // The time comes last, and an event's number before it.
            const bool isEvent = line.front() == 'E' || line.front() == 'e';
            const std::size_t time = line.rfind(' ');
            const std::size_t kept = (isEvent ? line.rfind(' ', time - 1) : time) + 1;
            out += line.substr(0, kept);
            line.remove_prefix(kept);
            if (isEvent) {
                out += std::to_string(takeInteger(line) + copy * events) + ' ';
                line.remove_prefix(1);
            }
            out += std::to_string(takeInteger(line) + copy * period) + '\n';
        };
        // Later copies have longer times.
        std::string sample;
        for (const std::string_view line : recording.records)
            recording.append(sample, line, copiesToFill(megabytes, log) / 3);
        recording.write(path, copiesToFill(megabytes, sample), order);
    });
}

/// A recorded job's Tracer text, with the lines of its event loop repeated.
inline std::string longTracerText(const std::string& recorded, int megabytes) {
    const std::string name = inputName("tracer", megabytes, Order::Recorded, "log");
    return benchInput(name, [&](const std::string& path) {
        constexpr const char* kStamp = "%d-%b-%Y %H:%M:%S";
        constexpr std::int64_t kSecondsPerCopy = 3;
        const std::string log = readGzipFile(recorded);
        const std::string_view text = log;
        const std::size_t begin = text.rfind('\n', text.find("starting: source event")) + 1;
        const std::size_t end = text.find('\n', text.rfind("finished: processing event :")) + 1;
        Recording recording{text.substr(0, begin), wholeLines(text.substr(begin, end - begin))};
        recording.append = [&](std::string& out, std::string_view line, std::int64_t copy) {
            std::tm stamp{};
            if (const char* rest = strptime(line.data(), kStamp, &stamp)) {
                const std::time_t time = timegm(&stamp) + copy * kSecondsPerCopy;
                std::array<char, 32> later{};
                out.append(later.data(), std::strftime(later.data(), later.size(), kStamp,
                                                       gmtime_r(&time, &stamp)));
                line.remove_prefix(static_cast<std::size_t>(rest - line.data()));
            }
            out += line;
        };
        recording.write(path, copiesToFill(megabytes, text.substr(begin, end - begin)),
                        Order::Recorded);
    });
}

} // namespace stallview::test
