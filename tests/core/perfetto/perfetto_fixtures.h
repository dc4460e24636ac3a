#pragma once

#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <stdexcept>
#include <string>
#include <zlib.h>
#include <zstd.h>

// Made-up Perfetto traces. Messages are strings, so that `+` joins their fields. The fields'
// numbers are spelt out here again, which keeps a wrong one in the reader from passing.
namespace stallview::test::proto {

inline std::string number(std::uint32_t field, std::int64_t value) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_int64(field, value);
    return bytes;
}

inline std::string fixed(std::uint32_t field, std::uint64_t value) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_fixed64(field, value);
    return bytes;
}

inline std::string real(std::uint32_t field, double value) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_double(field, value);
    return bytes;
}

/// A string, a message or a packed list.
inline std::string part(std::uint32_t field, const std::string& value) {
    std::string bytes;
    protozero::pbf_writer(bytes).add_string(field, value);
    return bytes;
}

inline std::string packet(const std::string& fields, int sequence = 1) {
    return part(1, fields + number(10, sequence));
}

inline const std::string kClears = number(13, 1);
inline const std::string kNeedsState = number(13, 2);

inline std::string track(int uuid, const std::string& fields) {
    return packet(part(60, number(1, uuid) + fields));
}

inline std::string process(int uuid, int pid, const std::string& name) {
    return track(uuid, part(3, number(1, pid) + part(6, name)));
}

inline std::string thread(int uuid, int pid, int tid, const std::string& name) {
    return track(uuid, part(4, number(1, pid) + number(2, tid) + part(5, name)));
}

inline std::string child(int uuid, int parent, const std::string& name,
                         const std::string& more = {}) {
    return track(uuid, number(5, parent) + part(2, name) + more);
}

inline std::string eventAt(std::int64_t time, const std::string& fields, int sequence = 1) {
    return packet(number(8, time) + part(11, fields), sequence);
}

inline std::string begin(std::int64_t time, int uuid, const std::string& name,
                         const std::string& more = {}) {
    return eventAt(time, number(9, 1) + number(11, uuid) + part(23, name) + more);
}

inline std::string end(std::int64_t time, int uuid, const std::string& more = {}) {
    return eventAt(time, number(9, 2) + number(11, uuid) + more);
}

inline std::string slice(std::int64_t from, std::int64_t to, int uuid, const std::string& name,
                         const std::string& more = {}) {
    return begin(from, uuid, name, more) + end(to, uuid);
}

inline std::string legacy(std::int64_t time, int uuid, char phase, const std::string& name,
                          const std::string& fields = {}, const std::string& more = {}) {
    return eventAt(time,
                   number(11, uuid) + part(23, name) + part(6, number(2, phase) + fields) + more);
}

inline std::string argument(const std::string& name, const std::string& value) {
    return part(4, part(10, name) + value);
}

inline std::string interned(std::uint32_t table, int id, const std::string& text) {
    return part(12, part(table, number(1, id) + part(2, text)));
}

inline std::string reading(int clock, std::int64_t value, const std::string& more = {}) {
    return part(1, number(1, clock) + number(2, value) + more);
}

inline std::string zlibPacket(const std::string& packets) {
    uLongf size = compressBound(packets.size());
    std::string packed(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                 reinterpret_cast<const Bytef*>(packets.data()), packets.size()) != Z_OK)
        throw std::runtime_error("zlib failed");
    return part(1, part(50, packed.substr(0, size)));
}

inline std::string zstdPacket(const std::string& packets) {
    std::string packed(ZSTD_compressBound(packets.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), packets.data(), packets.size(), 1));
    return part(1, part(133, packed));
}

/// Two threads as the SDK writes them: on incremental clocks, with defaults, and with the same ids
/// for different texts. Each step clears their state, and hands a task from one to the other.
inline std::string sdkTrace(int steps) {
    std::string bytes = packet(part(6, reading(6, 1'000'000) + reading(3, 400'000) +
                                           reading(1, 1'700'000'000'001'000'000))) +
                        process(1, 40, "/home/ann/server") + thread(2, 40, 2, "producer") +
                        thread(3, 40, 3, "consumer");
    for (int step = 0; step < steps; ++step) {
        const auto start = [step](int sequence, const std::string& name) {
            const std::string own = reading(64, 7, number(3, 1) + number(4, 1000));
            return packet(kClears + part(59, number(58, 64) + part(11, number(11, sequence))) +
                              part(6, reading(3, 500'000 + step * 100'000) + own) +
                              interned(1, 1, "work") + interned(2, 1, name + std::to_string(step)) +
                              interned(3, 1, name),
                          sequence);
        };
        const auto after = [](int sequence, int microseconds, const std::string& fields) {
            return packet(kNeedsState + number(8, microseconds) + part(11, fields), sequence);
        };
        const std::string task =
            number(9, 1) + number(3, 1) + number(10, 1) + part(4, number(1, 1) + number(4, step));
        bytes += start(2, "make") + start(3, "use") + after(2, 1, task + fixed(47, 9)) +
                 after(3, 60, task + fixed(48, 9)) + after(2, 50, number(9, 2)) +
                 after(3, 20, number(9, 2));
    }
    return bytes;
}

/// A GPU that waits for its host, which spends `pause` between launches, as rocprofv3 writes it.
inline std::string rocprofTrace(int kernels, std::int64_t pause = 1'000'000) {
    std::string calls = process(1, 40, "app") + thread(2, 40, 40, "app") +
                        child(3, 1, "STREAM [\" 1 \"] ") + child(4, 1, "THREAD 1 (41)") +
                        slice(1'000, 2'000, 4, "hsa_init", part(22, "hsa_api"));
    std::string work;
    for (int i = 1; i <= kernels; ++i) {
        const std::int64_t time = i * (pause + 120'000);
        calls +=
            slice(time - pause, time, 2, "prepare", part(22, "marker_api")) +
            slice(time, time + 5'000, 2, "hipLaunchKernel", part(22, "hip_api") + fixed(47, i));
        work += slice(time + 10'000, time + 110'000, 3, "multiply",
                      part(22, "kernel_dispatch") + fixed(47, i) +
                          argument("agent", part(6, "Agent-4")));
    }
    return calls + work;
}

/// Its descriptors and its snapshot follow the events that need them.
inline std::string lateTrace() {
    return slice(10, 20, 3, "early") +
           packet(number(8, 5) + number(58, 3) +
                  part(11, number(9, 1) + number(11, 2) + part(23, "shifted"))) +
           child(3, 1, "jobs") + end(140, 2) + thread(2, 40, 2, "main") + process(1, 40, "app") +
           packet(part(6, reading(3, 0) + reading(6, 100)));
}

/// Chrome's legacy events, counters and every kind of argument.
inline std::string variedTrace() {
    const std::string nested =
        part(8, number(1, 1) + part(2, "k") +
                    part(3, number(1, 2) + part(4, number(5, -1)) + part(4, part(8, "s"))));
    const std::string arguments =
        argument("b", number(2, 1)) + argument("u", number(3, -1)) + argument("i", number(4, -2)) +
        argument("d", real(5, 0.5)) + argument("s", part(6, "a\"\x01\xff")) +
        argument("p", number(7, 255)) + argument("n", nested) +
        argument("j", part(9, "{ \"a\": [1, 2] }")) + argument("bad", part(9, "{1")) +
        argument("o", part(11, part(10, "m") + part(12, number(4, 1)) + part(12, number(17, 3)))) +
        number(34, 2);
    return process(1, 40, "browser") + thread(2, 40, 2, "main") +
           packet(interned(29, 3, "kept") +
                  part(12, part(4, number(1, 2) + part(2, "a.cc") + part(3, "f") + number(4, 7)))) +
           begin(1'000, 2, "task", arguments) + end(9'000, 2, argument("last", number(4, 1))) +
           legacy(2'000, 2, 'X', "complete", number(3, 2) + number(8, 5) + number(13, 2)) +
           legacy(3'000, 2, 'b', "request", number(10, 7)) +
           legacy(8'000, 2, 'e', "", number(10, 7)) + legacy(3'000, 2, 'S', "old", number(6, 7)) +
           legacy(4'000, 2, 'T', "old", number(6, 7)) + legacy(5'000, 2, 'F', "old", number(6, 7)) +
           legacy(6'000, 2, 'R', "mark") +
           legacy(6'000, 2, 'X', "moved",
                  number(3, 1) + number(19, 3) + number(8, 5) + number(13, 1)) +
           legacy(7'000, 2, 'C', "heap", {},
                  argument("used", number(4, 3)) + argument("note", part(6, "x"))) +
           child(5, 1, "sent", part(8, number(3, 3) + number(4, 1024) + number(5, 1))) +
           eventAt(1'000, number(9, 4) + number(11, 5) + number(30, 2)) +
           eventAt(2'000, number(9, 4) + number(11, 5) + real(44, 0.5)) +
           eventAt(3'000, number(9, 4) + number(11, 5));
}

/// Those of its slice "task".
inline constexpr const char* kVariedArguments =
    R"({"b":true,"u":18446744073709551615,"i":-2,"d":0.5,"s":"a\"\u0001)"
    "\xef\xbf\xbd"
    R"(","p":"0xff","n":{"k":[-1,"s"]},"j":{"a":[1,2]},"bad":"{1","o":{"m":[1,"kept"]},)"
    R"("file":"a.cc","function":"f","line":7,"last":1})";

/// A canary in each place where a trace holds what must not be shown.
inline std::string secretTrace() {
    const std::string canary = "stallview-canary";
    return packet(part(33, part(22, canary)) +
                  part(45, part(1, part(1, canary)) + part(4, "v50"))) +
           packet(part(5, part(2, part(1, canary) + part(2, canary))) + part(51, part(4, canary))) +
           packet(part(2, part(1, number(1, 40) + part(3, canary)))) +
           packet(part(47, part(1, part(1, canary)))) + packet(part(39, part(1, part(8, canary)))) +
           rocprofTrace(3) +
           track(1, part(3, number(1, 40) + part(2, canary) +
                                part(6, "/home/" + canary + "/app --out /tmp/" + canary))) +
           slice(10, 20, 2, "draw", part(50, part(1, canary)) + argument("a", part(14, canary))) +
           // A message about damage must not quote it.
           packet(number(8, 30) + part(11, "\xff" + canary)) + canary;
}

} // namespace stallview::test::proto
