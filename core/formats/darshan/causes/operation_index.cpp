#include "core/formats/darshan/causes/operation_index.h"

#include "core/base/quantile.h"
#include "core/formats/darshan/records/io_figures.h"

#include <algorithm>
#include <bit>

namespace stallview::darshan {
namespace {

constexpr std::size_t kSizeClassCount = 2 * 2 * 65;

/// Sizes in one class differ by less than half.
std::size_t sizeClassOf(Direction direction, std::int64_t length) noexcept {
    const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(length, 0));
    const auto bits = static_cast<std::size_t>(std::bit_width(size));
    const std::size_t upperHalf = bits >= 2 ? size >> (bits - 2) & 1 : 0;
    return (bits * 2 + upperHalf) * 2 + indexOf(direction);
}

/// Keeps a few hundred operations, chosen by a hash of their position so that no rhythm in the
/// job can bias the choice.
struct OperationSample {
    struct Entry {
        std::size_t segment;
        const DxtRecord* record;
    };
    std::vector<Entry> entries;
    std::size_t seen = 0;
    std::uint64_t limit = UINT64_MAX;

    static std::uint64_t hash(std::size_t segment) noexcept {
        const std::uint64_t mixed = segment * 0x9e3779b97f4a7c15ULL;
        return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93ULL;
    }
    void offer(Entry entry) {
        ++seen;
        if (hash(entry.segment) > limit)
            return;
        entries.push_back(entry);
        if (entries.size() < 1024)
            return;
        limit /= 2;
        std::erase_if(entries, [&](Entry one) { return hash(one.segment) > limit; });
    }
};

TimeRange onTraceClock(const LogRef& log, const Segment& segment) noexcept {
    return {log.start + segment.start, log.start + segment.range().end};
}

std::unordered_map<std::uint64_t, std::array<Collectives, 2>> collectivesByFile(const Log& log) {
    const Module& module = log.module(ModuleId::MpiIo);
    const IoCounters io(module);
    const std::array collective{module.counter("COLL_READS"), module.counter("COLL_WRITES")};
    std::unordered_map<std::uint64_t, std::array<double, 2>> counts;
    for (const Record& record : module.records())
        for (std::size_t i = 0; i < 2; ++i)
            counts[record.id][i] += module.amount(record, collective[i]);

    std::unordered_map<std::uint64_t, std::array<Collectives, 2>> result;
    for (const FileTotals& file : totalsByFile(module, log.job.ranks)) {
        for (std::size_t i = 0; i < 2; ++i) {
            const double count = counts[file.first->id][i];
            result[file.first->id][i] = count == 0               ? Collectives::None
                                        : count == file.calls[i] ? Collectives::All
                                                                 : Collectives::SomeOrUnknown;
        }
    }
    return result;
}

} // namespace

ConcurrencyIndex::Load SharedFile::othersIn(TimeRange range) const noexcept {
    const ConcurrencyIndex::Load reads = concurrency[0].loadIn(range);
    const ConcurrencyIndex::Load writes = concurrency[1].loadIn(range);
    return {reads.operations + writes.operations - 1,
            saturatingAdd(saturatingAdd(reads.time, writes.time), -range.length())};
}

OperationIndex::OperationIndex(const Trace& trace, const Job& job) : m_logs(logsOf(trace)) {
    findSharedFiles();
    indexConcurrency(job);
    for (const LogRef& log : m_logs)
        for (const ModuleId id : {ModuleId::DxtPosix, ModuleId::DxtMpiIo})
            measureDurations(log, log.log->module(id), job);
}

void OperationIndex::findSharedFiles() {
    const auto keep = [&](std::vector<SharedFile::User>& users) -> SharedFile* {
        if (users.size() < 2)
            return nullptr;
        SharedFile& file = m_files.emplace_back();
        file.users = std::move(users);
        for (const SharedFile::User& user : file.users)
            m_fileOfRecord[user.record] = &file;
        return &file;
    };
    // A record's id is a hash of the file's name, so it is the same in every log.
    using UsersByFile = std::unordered_map<std::uint64_t, std::vector<SharedFile::User>>;
    const auto collect = [](const LogRef& log, ModuleId id, UsersByFile& users) {
        const Module& module = log.log->module(id);
        for (const DxtRecord& record : module.traced)
            users[record.id].push_back({&log, &module, &record});
    };
    UsersByFile posix;
    for (const LogRef& log : m_logs) {
        collect(log, ModuleId::DxtPosix, posix);
        UsersByFile mpi;
        collect(log, ModuleId::DxtMpiIo, mpi);
        const auto collectives = collectivesByFile(*log.log);
        for (auto& [id, users] : mpi) {
            if (SharedFile* file = keep(users)) {
                const auto known = collectives.find(id);
                file->collectives.fill(Collectives::SomeOrUnknown);
                if (known != collectives.end())
                    file->collectives = known->second;
            }
        }
    }
    for (auto& entry : posix)
        keep(entry.second);
}

void OperationIndex::indexConcurrency(const Job& job) {
    parallelFor(job, 2 * m_files.size(), [&](std::size_t task) {
        SharedFile& file = m_files[task / 2];
        const Direction direction = kDirections[task % 2];
        ConcurrencyIndex& index = file.concurrency[indexOf(direction)];
        std::size_t count = 0;
        for (const SharedFile::User& user : file.users)
            count += user.record->segmentsOf(direction).size();
        if (count > 100'000)
            job.requireMemory(count * 4 * sizeof(Nanos));
        index.reserve(count);
        for (const SharedFile::User& user : file.users) {
            job.checkpoint();
            const IndexRange range = user.record->segmentsOf(direction);
            for (std::size_t i = range.first; i < range.last; ++i)
                index.add(onTraceClock(*user.log, user.module->segments.at(i)));
        }
    });
    parallelFor(job, 4 * m_files.size(), [&](std::size_t task) {
        ConcurrencyIndex& index = m_files[task / 4].concurrency[task / 2 % 2];
        if (task % 2 == 0)
            index.sortStarts(job);
        else
            index.sortEnds(job);
    });
    for (SharedFile& file : m_files) {
        for (const Direction direction : kDirections) {
            const auto takingPart = std::ranges::count_if(file.users, [&](const auto& user) {
                return user.record->segmentsOf(direction).size() > 0;
            });
            if (takingPart > 1 && file.collectives[indexOf(direction)] != Collectives::None)
                file.concurrency[indexOf(direction)].findLastArrivals(takingPart);
        }
    }
}

void OperationIndex::measureDurations(const LogRef& log, const Module& module, const Job& job) {
    constexpr std::size_t kFewestAlone = 5;
    std::map<StringId, std::vector<OperationSample>> samples;
    for (const DxtRecord& record : module.traced) {
        std::vector<OperationSample>& ofMount = samples[record.mount];
        ofMount.resize(kSizeClassCount);
        for (std::size_t i = record.firstWrite; i < record.end; ++i) {
            if (i % 4096 == 0)
                job.checkpoint();
            ofMount[sizeClassOf(record.directionOf(i), module.segments.at(i).length)].offer(
                {i, &record});
        }
    }
    for (const auto& [mount, ofMount] : samples) {
        for (std::size_t sizeClass = 0; sizeClass < ofMount.size(); ++sizeClass) {
            std::vector<Nanos> all;
            std::vector<Nanos> alone;
            for (const OperationSample::Entry entry : ofMount[sizeClass].entries) {
                const TimeRange time = onTraceClock(log, module.segments.at(entry.segment));
                const SharedFile* file = sharedFile(*entry.record);
                all.push_back(time.length());
                if (!file || file->othersIn(time).time <= time.length() / 10)
                    alone.push_back(time.length());
            }
            if (all.empty())
                continue;
            UsualDuration& usual = m_durations[{&module, mount}][sizeClass];
            usual = {ofMount[sizeClass].seen, quantileOf(all, 0.5), quantileOf(all, 0.1)};
            if (alone.size() >= kFewestAlone)
                usual.medianAlone = quantileOf(alone, 0.5);
        }
    }
}

const LogRef* OperationIndex::logOf(SourceId source) const noexcept {
    const auto found = std::ranges::partition_point(
        m_logs, [&](const LogRef& log) { return log.source < source; });
    return found != m_logs.end() && found->source == source ? &*found : nullptr;
}

const SharedFile* OperationIndex::sharedFile(const DxtRecord& record) const noexcept {
    const auto found = m_fileOfRecord.find(&record);
    return found == m_fileOfRecord.end() ? nullptr : found->second;
}

UsualDuration OperationIndex::usualDuration(const SegmentPlace& operation) const {
    const auto ofMount = m_durations.find({operation.module, operation.record->mount});
    if (ofMount == m_durations.end())
        return {};
    const auto found =
        ofMount->second.find(sizeClassOf(operation.direction, operation.segment.length));
    return found == ofMount->second.end() ? UsualDuration{} : found->second;
}

} // namespace stallview::darshan
