#include "core/formats/darshan/simulation/simulation.h"

#include "core/formats/darshan/records/io_figures.h"

#include <algorithm>
#include <fmt/format.h>
#include <random>

namespace stallview::darshan {
namespace {

constexpr std::int64_t kReadBytes = 1 << 20;
constexpr std::int64_t kResultBytes = 4 << 20;
constexpr std::int64_t kCheckpointBytes = 16 << 20;
constexpr Nanos kResultTime = 8 * kMillisecond;

using SegmentLists = std::array<std::vector<Segment>, 2>;

enum SimulatedFile : std::uint8_t { InputFile, ResultsFile, CheckpointFile, CheckpointInMpi };
using RankActivity = std::array<SegmentLists, 4>;

class JobSimulator {
public:
    explicit JobSimulator(const Simulation& settings)
        : m_settings(settings), m_random(settings.seed), m_ranks(settings.ranks),
          m_clocks(settings.ranks, 20 * kMillisecond) {}

    /// Returns the time at which the job ends.
    Nanos run() {
        for (int step = 0; step < m_settings.steps; ++step) {
            readInput(isTroubled(step, m_settings.slowReads, 0.3));
            writeResults(step, isTroubled(step, m_settings.contention, 0.6));
            writeCheckpoint(step, isTroubled(step, m_settings.stragglers, 0));
        }
        return latestClock() + 20 * kMillisecond;
    }
    [[nodiscard]] const RankActivity& activity(int rank) const { return m_ranks[rank]; }

private:
    /// Spreads the troubled steps evenly, so that a short run has its share too.
    static bool isTroubled(int step, double share, double phase) {
        return static_cast<int>((step + 1) * share + phase) >
               static_cast<int>(step * share + phase);
    }
    double between(double low, double high) {
        return low + (high - low) * static_cast<double>(m_random() >> 11) / (1ULL << 53);
    }
    Nanos about(Nanos time) { return static_cast<Nanos>(between(0.85, 1.15) * time); }
    [[nodiscard]] Nanos latestClock() const { return *std::ranges::max_element(m_clocks); }

    void readInput(bool troubled) {
        const auto unlucky = static_cast<int>(m_random() % m_settings.ranks);
        for (int rank = 0; rank < m_settings.ranks; ++rank) {
            std::vector<Segment>& reads = m_ranks[rank][InputFile][indexOf(Direction::Read)];
            const bool slowed = troubled && (rank == unlucky || between(0, 1) < 0.1);
            const auto slowRead = static_cast<int>(m_random() % m_settings.readsPerStep);
            for (int i = 0; i < m_settings.readsPerStep; ++i) {
                const double factor = slowed && i == slowRead ? between(20, 45) : 1;
                const auto duration = static_cast<Nanos>(factor * about(4 * kMillisecond));
                const std::int64_t block = m_settings.sharedInput
                                               ? std::ssize(reads) * m_settings.ranks + rank
                                               : std::ssize(reads);
                reads.push_back({block * kReadBytes, kReadBytes, m_clocks[rank], duration});
                m_clocks[rank] += duration + about(kMillisecond);
            }
        }
    }

    void writeResults(int step, bool troubled) {
        const Nanos begin = latestClock() + 30 * kMillisecond;
        const Nanos window = m_settings.ranks * kResultTime * 3 / 2;
        for (int rank = 0; rank < m_settings.ranks; ++rank) {
            Segment write{(std::int64_t{step} * m_settings.ranks + rank) * kResultBytes,
                          kResultBytes,
                          begin + static_cast<Nanos>((rank + between(0, 0.7)) * 1.5 * kResultTime),
                          about(kResultTime)};
            if (troubled) {
                write.start = begin + static_cast<Nanos>(between(0, 0.05) * window);
                write.duration = static_cast<Nanos>(between(0.55, 1) * window);
            }
            m_ranks[rank][ResultsFile][indexOf(Direction::Write)].push_back(write);
            m_clocks[rank] = write.start + write.duration;
        }
    }

    void writeCheckpoint(int step, bool troubled) {
        const Nanos begin = latestClock() + 30 * kMillisecond;
        for (Nanos& clock : m_clocks)
            clock = begin + static_cast<Nanos>(between(0, 2) * kMillisecond);
        if (troubled)
            m_clocks[m_random() % m_clocks.size()] += about(220 * kMillisecond);
        const Nanos lastArrival = latestClock();
        for (int rank = 0; rank < m_settings.ranks; ++rank) {
            const Segment write{(std::int64_t{step} * m_settings.ranks + rank) * kCheckpointBytes,
                                kCheckpointBytes, lastArrival + about(5 * kMillisecond),
                                about(40 * kMillisecond)};
            const Nanos end = write.start + write.duration + about(2 * kMillisecond);
            m_ranks[rank][CheckpointFile][indexOf(Direction::Write)].push_back(write);
            m_ranks[rank][CheckpointInMpi][indexOf(Direction::Write)].push_back(
                {write.offset, write.length, m_clocks[rank], end - m_clocks[rank]});
            m_clocks[rank] = end + about(10 * kMillisecond);
        }
    }

    const Simulation& m_settings;
    std::mt19937_64 m_random;
    std::vector<RankActivity> m_ranks;
    std::vector<Nanos> m_clocks;
};

/// What Darshan would count for these operations, which all have one size and direction.
CounterValues countersFor(const SegmentLists& lists, bool inMpi, Nanos jobEnd) {
    const bool reads = !lists[indexOf(Direction::Read)].empty();
    const std::vector<Segment>& segments =
        lists[indexOf(reads ? Direction::Read : Direction::Write)];
    const std::string call = reads ? "READ" : "WRITE";
    const std::string done = reads ? "READ" : "WRITTEN";
    const auto count = static_cast<double>(segments.size());
    const auto size = static_cast<double>(segments.front().length);
    const std::string bin = size <= kReadBytes     ? "100K_1M"
                            : size <= kResultBytes ? "1M_4M"
                                                   : "10M_100M";
    Nanos total = 0;
    Nanos longest = 0;
    for (const Segment& segment : segments) {
        total += segment.duration;
        longest = std::max(longest, segment.duration);
    }
    return {{inMpi ? "COLL_OPENS" : "OPENS", 1},
            {(inMpi ? "COLL_" : "") + call + "S", count},
            {"SEQ_" + call + "S", count - 1},
            {"MMAPS", kNotRecorded},
            {"FILE_ALIGNMENT", kReadBytes},
            {"BYTES_" + done, count * size},
            {"MAX_BYTE_" + done, static_cast<double>(segments.back().offset) + size - 1},
            {"MAX_" + call + "_TIME_SIZE", size},
            {"SIZE_" + call + (inMpi ? "_AGG_" : "_") + bin, count},
            {"ACCESS1_ACCESS", size},
            {"ACCESS1_COUNT", count},
            {"F_OPEN_START_TIMESTAMP", 0.010},
            {"F_OPEN_END_TIMESTAMP", 0.012},
            {"F_" + call + "_START_TIMESTAMP", secondsOf(segments.front().start)},
            {"F_" + call + "_END_TIMESTAMP", secondsOf(segments.back().range().end)},
            {"F_CLOSE_START_TIMESTAMP", secondsOf(jobEnd) - 0.011},
            {"F_CLOSE_END_TIMESTAMP", secondsOf(jobEnd) - 0.010},
            {"F_" + call + "_TIME", secondsOf(total)},
            {"F_MAX_" + call + "_TIME", secondsOf(longest)},
            {"F_META_TIME", 0.003}};
}

void encodePosixHeatMap(Encoder& out, const RecordKey& key, const RankActivity& activity,
                        Nanos jobEnd) {
    Nanos width = kSecond / 10;
    while (jobEnd / width >= 200)
        width *= 2;
    std::array<std::vector<std::int64_t>, 2> bins;
    for (std::size_t direction = 0; direction < bins.size(); ++direction) {
        bins[direction].resize(jobEnd / width + 1);
        for (const SimulatedFile file : {InputFile, ResultsFile, CheckpointFile})
            for (const Segment& segment : activity[file][direction])
                bins[direction][segment.range().end / width] += segment.length;
    }
    encodeHeatMapRecord(out, key, secondsOf(width), bins);
}

} // namespace

std::string simulateLog(const Simulation& simulation, const Job& job) {
    JobSimulator simulator(simulation);
    const Nanos end = simulator.run();

    LogWriter writer(simulation.encoding);
    writer.job = {.command = "./simulated_solver --steps " + std::to_string(simulation.steps),
                  .uid = 1000,
                  .id = static_cast<std::int64_t>(4000 + simulation.seed % 1000),
                  .ranks = simulation.ranks,
                  .start = 1'700'000'000 * kSecond,
                  .runTime = end,
                  .metadata = {{"simulated", "yes"}}};
    writer.mounts = {{"/", "ext4"}, {"/scratch", "lustre"}};
    const std::uint64_t results = writer.addName(kSimulatedResults);
    const std::uint64_t checkpoint = writer.addName(kSimulatedCheckpoint);
    const std::uint64_t heatMap = writer.addName("heatmap:POSIX");
    std::vector<std::uint64_t> inputs(simulation.ranks);
    for (int rank = 0; rank < simulation.ranks; ++rank)
        inputs[rank] = writer.addName(
            fmt::format("/scratch/run/input.{:04}", simulation.sharedInput ? 0 : rank));

    // As in a real log, each rank compresses its own part of each region.
    constexpr std::array<std::pair<ModuleId, std::uint32_t>, 5> kWritten{{{ModuleId::Posix, 4},
                                                                          {ModuleId::MpiIo, 3},
                                                                          {ModuleId::DxtPosix, 1},
                                                                          {ModuleId::DxtMpiIo, 2},
                                                                          {ModuleId::Heatmap, 1}}};
    const std::array layouts{recordLayout(ModuleId::Posix, 4), recordLayout(ModuleId::MpiIo, 3)};
    std::vector<std::array<std::string, kWritten.size()>> streams(simulation.ranks);
    parallelFor(job, streams.size(), [&](std::size_t index) {
        const auto rank = static_cast<int>(index);
        const RankActivity& activity = simulator.activity(rank);
        const std::string host = fmt::format("node{:03}", rank / simulation.ranksPerHost + 1);
        const std::array ids{inputs[index], results, checkpoint, checkpoint};
        std::vector<Encoder> out(kWritten.size(), writer.encoder());
        for (std::size_t file = 0; file < ids.size(); ++file) {
            const std::size_t layer = file == CheckpointInMpi ? 1 : 0;
            encodeRecord(out[layer], kWritten[layer].first, layouts[layer], {ids[file], rank},
                         countersFor(activity[file], layer == 1, end));
            encodeDxtRecord(out[2 + layer], {ids[file], rank}, host, activity[file], false);
        }
        encodePosixHeatMap(out.back(), {heatMap, rank}, activity, end);
        for (std::size_t i = 0; i < out.size(); ++i)
            if (simulation.dxt || !isDxt(kWritten[i].first))
                streams[index][i] = writer.stream(out[i]);
    });
    for (const auto& ofRank : streams)
        for (std::size_t i = 0; i < kWritten.size(); ++i)
            writer.addStream(kWritten[i].first, kWritten[i].second, ofRank[i]);
    return writer.finish();
}

} // namespace stallview::darshan
