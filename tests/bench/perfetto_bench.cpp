#include "core/analysis/drawing/analysed_trace.h"
#include "core/base/memory.h"
#include "core/load/loader.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <map>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <stdexcept>
#include <zlib.h>

using namespace stallview;
using namespace stallview::test;

namespace {

using protozero::pbf_reader;
using protozero::pbf_writer;

/// Copies a message, but for the fields that `rewrite` takes from the reader itself.
template <class Rewrite>
std::string rewritten(protozero::data_view message, const Rewrite& rewrite) {
    std::string copy;
    pbf_writer out(copy);
    pbf_reader in(message);
    for (const char* start = message.data(); in.next(); start = in.data().data()) {
        if (rewrite(in, out))
            continue;
        in.skip();
        copy.append(start, in.data().data());
    }
    return copy;
}

std::uint64_t numberIn(protozero::data_view message, std::uint32_t field, std::uint64_t absent) {
    pbf_reader in(message);
    return in.next(field) ? in.get_uint64() : absent;
}

std::string withPacketsUnpacked(const std::string& trace) {
    return rewritten(trace, [](pbf_reader& in, pbf_writer& out) {
        const protozero::data_view packet = in.get_view();
        pbf_reader fields(packet);
        if (!fields.next(50)) {
            out.add_message(1, packet);
            return true;
        }
        const protozero::data_view packed = fields.get_view();
        uLongf size = 16 << 20;
        std::string unpacked(size, '\0');
        if (uncompress(reinterpret_cast<Bytef*>(unpacked.data()), &size,
                       reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK)
            throw std::runtime_error("cannot unpack a sample");
        for (pbf_reader inner(unpacked.data(), size); inner.next();)
            out.add_message(1, inner.get_view());
        return true;
    });
}

/// Makes one repetition of a sample, later than the one before and with flows of its own.
struct Repetition {
    struct Defaults {
        std::uint64_t clock = 0;
        std::uint64_t track = 0;
    };

    std::uint64_t number = 0;
    bool withArguments = true;
    std::map<std::uint64_t, Defaults> defaults; // by sequence
    std::map<std::uint64_t, int> depths;        // by track
    std::uint64_t start = 0;                    // on the monotonic clock

    [[nodiscard]] std::uint64_t delay() const { return number * 30 * kSecond; }

    [[nodiscard]] std::string event(protozero::data_view bytes) const {
        return rewritten(bytes, [&](pbf_reader& in, pbf_writer& out) {
            const std::uint32_t field = in.tag();
            if (field == 47 || field == 48)
                out.add_fixed64(field, in.get_fixed64() + (number << 40));
            else if (field == 16)
                out.add_uint64(field, in.get_uint64() + delay() / kMicrosecond);
            else if (!withArguments && (field == 4 || field == 33 || field == 34))
                in.skip();
            else
                return false;
            return true;
        });
    }

    [[nodiscard]] std::string snapshot(protozero::data_view bytes) {
        return rewritten(bytes, [&](pbf_reader& in, pbf_writer& out) {
            if (in.tag() != 1)
                return false;
            const protozero::data_view clock = in.get_view();
            if (start == 0 && numberIn(clock, 1, 0) == 3)
                start = numberIn(clock, 2, 0);
            out.add_message(1, rewritten(clock, [&](pbf_reader& field, pbf_writer& moved) {
                                if (field.tag() != 2)
                                    return false;
                                moved.add_uint64(2, field.get_uint64() +
                                                        delay() / numberIn(clock, 4, 1));
                                return true;
                            }));
            return true;
        });
    }

    /// Ends the slices that the sample leaves open. Otherwise each copy would nest in the last.
    [[nodiscard]] std::string closingPackets() const {
        std::string bytes;
        for (const auto& [track, depth] : depths) {
            for (int i = 0; i < depth; ++i) {
                pbf_writer trace(bytes);
                pbf_writer end(trace, 1);
                end.add_uint64(8, start + delay() + 28 * kSecond);
                end.add_uint32(58, 3);
                pbf_writer fields(end, 11);
                fields.add_uint32(9, 2);
                fields.add_uint64(11, track);
            }
        }
        return bytes;
    }

    [[nodiscard]] std::string packet(protozero::data_view bytes) {
        Defaults& usual = defaults[numberIn(bytes, 10, 0)];
        if (pbf_reader fields(bytes); fields.next(59)) {
            const protozero::data_view given = fields.get_view();
            pbf_reader ofEvents(given);
            usual = {numberIn(given, 58, 0),
                     ofEvents.next(11) ? numberIn(ofEvents.get_view(), 11, 0) : 0};
        }
        if (pbf_reader fields(bytes); fields.next(11)) {
            const protozero::data_view body = fields.get_view();
            const std::uint64_t type = numberIn(body, 9, 0);
            int& depth = depths[numberIn(body, 11, usual.track)];
            depth = std::max(0, depth + int{type == 1} - int{type == 2});
        }
        // The SDK's clock 64 is incremental, and its clock 65 counts microseconds.
        const std::uint64_t clock = numberIn(bytes, 58, usual.clock);
        return rewritten(bytes, [&](pbf_reader& in, pbf_writer& out) {
            if (in.tag() == 8 && clock != 64)
                out.add_uint64(8, in.get_uint64() + delay() / (clock == 65 ? kMicrosecond : 1));
            else if (in.tag() == 6)
                out.add_message(6, snapshot(in.get_view()));
            else if (in.tag() == 11)
                out.add_message(11, event(in.get_view()));
            else
                return false;
            return true;
        });
    }
};

/// `sample` is not compressed, and lasts under 28 s.
std::string repeated(const std::string& title, const std::string& sample, std::size_t copies,
                     bool withArguments = true) {
    const std::string name =
        fmt::format("{}-{}{}.pftrace", title, copies, withArguments ? "" : "-bare");
    return benchInput(name, [&](const std::string& path) {
        std::ofstream file(path);
        for (std::size_t number = 0; number < copies; ++number) {
            Repetition copy{number, withArguments};
            file << rewritten(sample, [&copy](pbf_reader& in, pbf_writer& out) {
                out.add_message(1, copy.packet(in.get_view()));
                return true;
            });
            file << copy.closingPackets();
        }
        if (!file.flush())
            throw std::runtime_error("cannot write " + path);
    });
}

void benchSample(const std::string& title, const std::string& sample) {
    const std::size_t tenth = std::max<std::size_t>(
        1, ((fullBench() ? 50'000'000 : 10'000'000) + sample.size() / 2) / sample.size());
    const auto open = [](const std::string& path) {
        return measure({buildPath("stallview"), "info", path}, 2);
    };
    const std::string large = repeated(title, sample, 10 * tenth);
    const double megabytes = static_cast<double>(std::filesystem::file_size(large)) / 1e6;
    const Usage usage = open(large);
    printRow(fmt::format("Perfetto: opening {:.0f} MB of {}'s trace, repeated", megabytes, title),
             fmt::format("{:.2f} s, {:.0f} MB for each second of CPU", usage.seconds,
                         megabytes / usage.cpuSeconds),
             "at least 150", megabytes >= 150 * usage.cpuSeconds);
    const double growth = usage.seconds / open(repeated(title, sample, tenth)).seconds;
    printRow("The same, ten times the input", fmt::format("{:.1f}× the time", growth),
             "at most 12×", growth <= 12);

    // Instants, counters and flows are counted in, as if they belonged to the slices.
    const std::string bare = repeated(title, sample, 10 * tenth, false);
    // The first load of a process also brings in its code and tables.
    static_cast<void>(loadTrace({.paths = {repeated(title, sample, 1, false)}}));
    const std::uint64_t before = memoryInUse();
    const TracePtr trace = loadTrace({.paths = {bare}});
    const AnalysedPtr analysed = analyse(trace, trace->rule.threshold);
    const std::uint64_t base = measure({buildPath("stallview"), "--version"}).peakBytes;
    const auto slices = static_cast<double>(trace->totals.slices);
    const double each = static_cast<double>(memoryInUse() - before) / slices;
    printRow("The same, memory for a slice without arguments, ready to draw",
             fmt::format("{:.1f} bytes; {:.0f} at the peak of the load", each,
                         static_cast<double>(open(bare).peakBytes - base) / slices),
             "at most 40", each <= 40);
}

} // namespace

int main() {
    for (const auto& [title, name] : {std::pair("rocprofv3", "rocprofv3-streams.pftrace"),
                                      {"Chromium", "chromium156.pftrace.gz"},
                                      {"Lynx", "lynx-compressed.pftrace"}}) {
        if (const auto path = realInput(std::string("samples/perfetto/") + name, "Perfetto"))
            benchSample(title, withPacketsUnpacked(readGzipFile(*path)));
    }
    return 0;
}
