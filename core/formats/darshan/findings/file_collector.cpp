#include "core/formats/darshan/findings/file_collector.h"

#include "core/formats/darshan/records/transfers.h"

#include <fmt/format.h>

namespace stallview::darshan {
namespace {

/// Splits the slowest rank's time over the timers as the sums of all ranks are split. A rank that
/// moved much of the data also has that share of the reading and writing, however long the many
/// other ranks took to open the file.
ByTimer splitSlowest(double slowest, const ByTimer& sums, double shareOfBytes) {
    const double all = sumOf(sums);
    const double data = weighted(sums, kDataTimers);
    if (all <= 0)
        return {};
    const double kept = slowest / all;
    if (data <= 0 || shareOfBytes <= kept)
        return {sums[ReadTimer] * kept, sums[WriteTimer] * kept, sums[MetadataTimer] * kept};
    const double own = std::min(slowest, data * std::min(1.0, shareOfBytes));
    return {own * sums[ReadTimer] / data, own * sums[WriteTimer] / data, slowest - own};
}

constexpr std::int64_t kLargestSmallCall = 100 << 10;

/// The counters of one module that the findings read. The arrays are by direction.
struct UseCounters : IoCounters {
    explicit UseCounters(const Module& of) : IoCounters(of) {}

    std::array<std::vector<CounterId>, 2> both(std::string_view pattern) const {
        return {module->counters(fmt::format(fmt::runtime(pattern), "READ")),
                module->counters(fmt::format(fmt::runtime(pattern), "WRITE"))};
    }

    std::array<std::vector<CounterId>, 2> collective = both("{{COLL,SPLIT}}_{}S");
    std::array<std::vector<CounterId>, 2> sequential = both("SEQ_{}S");
    std::array<std::vector<CounterId>, 2> small =
        both("SIZE_{}_{{,AGG_}}{{0_100,100_1K,1K_10K,10K_100K}}");
    std::array<CounterId, 2> lastByte{module->counter("MAX_BYTE_READ"),
                                      module->counter("MAX_BYTE_WRITTEN")};
    std::vector<CounterId> opens = module->counters("{,INDEP_,COLL_,GLOBAL_}OPENS");
    std::vector<CounterId> aliases = module->counters("FILENOS DUPS");
    std::vector<CounterId> stats = module->counters("STATS LOOKUPS GET_SIZES");
    std::vector<CounterId> syncs = module->counters("FSYNCS FDSYNCS SYNCS");
    CounterId seeks = module->counter("SEEKS");
    CounterId misaligned = module->counter("FILE_NOT_ALIGNED");
    CounterId alignment = module->counter("FILE_ALIGNMENT");
    CounterId slowestBytes = module->counter("SLOWEST_RANK_BYTES");
    CounterId fastestRank = module->counter("FASTEST_RANK");
    CounterId fastestTime = module->counter("F_FASTEST_RANK_TIME");
    CounterId bytesVariance = module->counter("F_VARIANCE_RANK_BYTES");
    std::array<CallSpan, 4> spans{CallSpan(*module, "READ"), CallSpan(*module, "WRITE"),
                                  CallSpan(*module, "OPEN"), CallSpan(*module, "CLOSE")};
};

double shareInside(TimeRange time, TimeRange range) {
    return time.length() > 0
               ? static_cast<double>(time.overlap(range)) / static_cast<double>(time.length())
           : range.contains(time.begin) ? 1
                                        : 0;
}

std::vector<StripeComponent> layoutOf(const Module& lustre, const Record& record) {
    std::vector<StripeComponent> layout;
    const std::vector<CounterId>& shape = lustre.countersOf(record);
    for (std::size_t i = 0; i < shape.size(); ++i) {
        const std::string_view name = lustre.counterNames[shape[i]];
        const double value = lustre.numberAt(record, i).value_or(-1);
        if (name.ends_with("_STRIPE_SIZE"))
            layout.push_back({.stripeSize = value});
        else if (layout.empty() || value < 0)
            continue;
        else if (name.ends_with("_EXT_START"))
            layout.back().begin = value;
        else if (name.ends_with("_EXT_END"))
            layout.back().end = value;
        else if (name.find("_OST_ID_") != std::string_view::npos)
            layout.back().targets.push_back(clampedInteger(value));
    }
    std::erase_if(layout, [](const StripeComponent& one) {
        return one.stripeSize < 1 || one.targets.empty();
    });
    return layout;
}

class FileCollector {
public:
    FileCollector(TimeRange range, const Job& job) : m_range(range), m_job(job) {}

    void add(const LogRef& ref) {
        m_ref = &ref;
        const Log& log = *ref.log;
        m_ownRange = {saturatingAdd(m_range.begin, -ref.start),
                      saturatingAdd(m_range.end, -ref.start)};
        m_isWhole = log.health.window.clipped(m_ownRange) == log.health.window;
        m_tracedTime.clear();
        for (const ModuleId id : {ModuleId::DxtPosix, ModuleId::DxtMpiIo})
            addTraces(log.module(id));
        // DFS lies on DAOS, whose objects have other names than its files.
        const ModuleId objects =
            log.module(ModuleId::Dfs).entries.empty() ? ModuleId::Daos : ModuleId::Dfs;
        for (const ModuleId id :
             {ModuleId::Posix, ModuleId::Stdio, objects, ModuleId::MpiIo, ModuleId::H5F,
              ModuleId::H5D, ModuleId::PnetcdfFile, ModuleId::PnetcdfVar})
            addModule(log.module(id));
        const Module& lustre = log.module(ModuleId::Lustre);
        for (const Record& record : lustre.records())
            for (const bool stdio : {false, true})
                if (FileUse* file = find(log.title(record), stdio); file && file->layout.empty())
                    file->layout = layoutOf(lustre, record);
        m_firstRank += log.job.ranks;
    }

    std::deque<FileUse> finish() && {
        for (FileUse& file : m_files)
            for (LayerUse* layer : {&file.mpi, &file.system})
                if (!layer->module)
                    for (const RankTrace& trace : layer->traces)
                        countSegments(*layer, trace);
        return std::move(m_files);
    }

private:
    FileUse* find(const std::string& name, bool stdio) {
        const auto found = m_byName[stdio].find(name);
        return found == m_byName[stdio].end() ? nullptr : found->second;
    }

    FileUse& fileOf(const RecordKey& record, bool stdio) {
        const Log& log = *m_ref->log;
        std::string name = log.title(record);
        if (FileUse* known = find(name, stdio))
            return *known;
        m_files.push_back({std::move(name), log.strings[record.mount], log.strings[record.fsType]});
        return *(m_byName[stdio][m_files.back().name] = &m_files.back());
    }

    std::int64_t rankInRun(const RecordKey& record) const {
        const std::int64_t ranks = m_ref->log->job.ranks;
        return record.rank == kAllRanks && ranks > 1
                   ? kAllRanks
                   : m_firstRank + std::clamp<std::int64_t>(record.rank, 0, ranks - 1);
    }

    void addTraces(const Module& module) {
        const bool isMpi = module.id == ModuleId::DxtMpiIo;
        for (const DxtRecord& record : module.traced) {
            FileUse& file = fileOf(record, false);
            const RankTrace trace{m_ref, &module, &record, rankInRun(record)};
            (isMpi ? file.mpi : file.system).traces.push_back(trace);
            if (m_isWhole || module.partial)
                continue;
            for (const Direction direction : kDirections) {
                TracedTime time;
                trace.forEach(direction, TimeRange::all(), m_job,
                              [&](const Segment& one, std::size_t) {
                                  time.inside += secondsOf(one.range().overlap(m_range));
                                  time.all += secondsOf(one.range().length());
                              });
                for (const std::int64_t rank : {record.rank, kAllRanks}) {
                    TracedTime& sum = m_tracedTime[{isMpi ? ModuleId::MpiIo : ModuleId::Posix,
                                                    record.id, rank, direction}];
                    sum = {sum.inside + time.inside, sum.all + time.all};
                }
            }
        }
    }

    void addModule(const Module& module) {
        if (module.records().empty())
            return;
        const UseCounters counters(module);
        const bool isPart = module.id == ModuleId::H5D || module.id == ModuleId::PnetcdfVar;
        const bool isLibrary =
            isPart || module.id == ModuleId::H5F || module.id == ModuleId::PnetcdfFile;
        for (const Record& record : module.records()) {
            m_job.checkpoint();
            if (isLibrary) {
                // A dataset is named "out.h5:/group/dataset", and a variable "out.nc:variable".
                std::string name = m_ref->log->title(record);
                if (isPart)
                    name = name.substr(0, name.rfind(module.id == ModuleId::H5D ? ":/" : ":"));
                if (FileUse* file = find(name, false))
                    addRecord(file->library, counters, record);
            } else {
                FileUse& file = fileOf(record, module.id == ModuleId::Stdio);
                addRecord(module.id == ModuleId::MpiIo ? file.mpi : file.system, counters, record);
            }
        }
    }

    /// Returns the share of each of the record's timers that lies in the range.
    ByTimer sharesInRange(const UseCounters& counters, const Record& record) const {
        if (m_isWhole)
            return kAllTimers;
        const auto ofSpan = [&](std::size_t i) {
            return shareInside(
                counters.spans[i].knownPartOf(record).value_or(m_ref->log->health.window),
                m_ownRange);
        };
        const bool isClosed = counters.spans[3].knownPartOf(record).has_value();
        ByTimer shares{ofSpan(0), ofSpan(1), isClosed ? (ofSpan(2) + ofSpan(3)) / 2 : ofSpan(2)};
        for (const Direction direction : kDirections) {
            const auto traced =
                m_tracedTime.find({counters.module->id, record.id, record.rank, direction});
            if (traced != m_tracedTime.end() && traced->second.all > 0)
                shares[indexOf(direction)] = traced->second.inside / traced->second.all;
        }
        return shares;
    }

    void addRecord(LayerUse& layer, const UseCounters& counters, const Record& record) const {
        const Log& log = *m_ref->log;
        const Module& module = *counters.module;
        const auto amount = [&](const auto& which) {
            return std::max(0.0, module.amount(record, which));
        };
        if (!layer.module) {
            layer.log = m_ref;
            layer.module = &module;
        }
        const double ranks = ranksIn(log, record);
        const ByTimer shares = sharesInRange(counters, record);
        const ByTimer seconds = usableSeconds(log, counters, record);
        const ByTimer ofSlowest = splitSlowest(
            slowestSeconds(log, counters, record), seconds,
            amount(counters.slowestBytes) / std::max<double>(1, counters.bytesMoved(record)));
        RankUse user{rankInRun(record)};
        for (const Timer timer : kTimers) {
            layer.seconds[timer] += seconds[timer] * shares[timer];
            user.seconds[timer] = ofSlowest[timer] * shares[timer];
        }
        const double opens = std::max(0.0, amount(counters.opens) - amount(counters.aliases));
        for (std::size_t i = 0; i < layer.traffic.size(); ++i) {
            Traffic& traffic = layer.traffic[i];
            const double bytes = amount(counters.bytes[i]) * shares[i];
            const double calls = amount(counters.calls[i]);
            user.bytes += bytes;
            traffic.bytes += bytes;
            traffic.calls += calls * shares[i];
            traffic.collectiveCalls += amount(counters.collective[i]) * shares[i];
            traffic.smallCalls += amount(counters.small[i]) * shares[i];
            // Darshan does not count the first call after an open as sequential.
            if (!counters.sequential[i].empty())
                traffic.backwardCalls +=
                    std::max(0.0, calls - amount(counters.sequential[i]) - opens) * shares[i];
            const double extent =
                bytes > 0
                    ? std::max(0.0, module.number(record, counters.lastByte[i]).value_or(-1) + 1)
                    : 0;
            traffic.extent = std::max(traffic.extent, extent);
            traffic.distinctBytes += extent > 0 ? std::min(bytes, extent * ranks) : bytes;
        }
        const double dataShare = std::max(shares[ReadTimer], shares[WriteTimer]);
        layer.ranks += ranks;
        layer.opens += opens * shares[MetadataTimer];
        layer.stats += amount(counters.stats) * shares[MetadataTimer];
        layer.seeks += amount(counters.seeks) * dataShare;
        layer.syncs += amount(counters.syncs) * shares[WriteTimer];
        layer.misalignedCalls += amount(counters.misaligned) * dataShare;
        layer.alignment = std::max(layer.alignment, amount(counters.alignment));
        double squares = user.bytes * user.bytes / ranks;
        if (user.rank == kAllRanks) {
            const double kept =
                user.bytes / std::max({1.0, user.bytes, counters.bytesMoved(record)});
            layer.shared = {clampedInteger(amount(counters.slowestRank)),
                            amount(counters.slowestBytes) * kept,
                            clampedInteger(amount(counters.fastestRank)),
                            amount(counters.fastestTime) * dataShare};
            squares = std::max(squares + ranks * amount(counters.bytesVariance) * kept * kept,
                               layer.shared->slowestBytes * layer.shared->slowestBytes);
        }
        layer.squaredBytes += squares;
        layer.users.push_back(user);
    }

    /// Stands in for counters that the log lacks, as the text of darshan-dxt-parser does.
    void countSegments(LayerUse& layer, const RankTrace& trace) const {
        layer.log = trace.log;
        layer.module = trace.module;
        RankUse user{trace.rank};
        for (const Direction direction : kDirections) {
            const std::size_t i = indexOf(direction);
            Traffic& traffic = layer.traffic[i];
            double previousEnd = 0;
            double extent = 0;
            double bytes = 0;
            trace.forEach(direction, m_range, m_job, [&](const Segment& one, std::size_t) {
                const auto length = static_cast<double>(std::max<std::int64_t>(one.length, 0));
                user.seconds[i] += secondsOf(one.range().overlap(m_range));
                bytes += length * shareInside(one.range(), m_range);
                ++traffic.calls;
                traffic.smallCalls += one.length <= kLargestSmallCall;
                if (one.offset < 0)
                    return;
                traffic.backwardCalls += static_cast<double>(one.offset) < previousEnd;
                previousEnd = static_cast<double>(one.offset) + length;
                extent = std::max(extent, previousEnd);
            });
            user.bytes += bytes;
            layer.seconds[i] += user.seconds[i];
            traffic.bytes += bytes;
            traffic.extent = std::max(traffic.extent, extent);
            traffic.distinctBytes += extent > 0 ? std::min(bytes, extent) : bytes;
        }
        ++layer.ranks;
        layer.squaredBytes += user.bytes * user.bytes;
        layer.users.push_back(user);
    }

    struct TracedTime {
        double inside = 0;
        double all = 0;
    };

    TimeRange m_range;
    const Job& m_job;
    std::deque<FileUse> m_files;
    std::array<std::unordered_map<std::string_view, FileUse*>, 2> m_byName; // [1] is for STDIO

    // These describe the log that is being added.
    const LogRef* m_ref = nullptr;
    std::int64_t m_firstRank = 0;
    TimeRange m_ownRange; // the range on the clock of its timestamps
    bool m_isWhole = true;
    std::map<std::tuple<ModuleId, std::uint64_t, std::int64_t, Direction>, TracedTime> m_tracedTime;
};

} // namespace

std::deque<FileUse> collectFiles(std::span<const LogRef> logs, TimeRange range, const Job& job) {
    FileCollector collector(range, job);
    for (const LogRef& log : logs)
        collector.add(log);
    return std::move(collector).finish();
}

} // namespace stallview::darshan
