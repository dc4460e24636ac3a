#include "core/formats/darshan/records/module_specs.h"

#include <algorithm>

// A module's fields are the names of its 8-byte words in stored order, without their prefix, for
// expandNames(). "NAME@3" came with version 3 and "NAME<3" went with it. "-" is a word that is not
// kept, and "!" is RecordLayout::kDisqualifies. A name that comes twice is the sum of both words.
namespace stallview::darshan {
namespace {

const std::string kSlowestSizes = " MAX_{READ,WRITE}_TIME_SIZE ";
const std::string kSizes = " SIZE_{READ,WRITE}_" + std::string(kSizeBins) + " ";
const std::string kAggregateSizes = " SIZE_{READ,WRITE}_AGG_" + std::string(kSizeBins) + " ";
const std::string kCommonSizes = " ACCESS{1,2,3,4}_ACCESS ACCESS{1,2,3,4}_COUNT ";
const std::string kCommonShapes =
    " ACCESS{1,2,3,4}_{ACCESS,{LENGTH,STRIDE}_D{1,2,3,4,5}} ACCESS{1,2,3,4}_COUNT ";
const std::string kExtremeRanks = " {FASTEST,SLOWEST}_RANK{,_BYTES} ";
const std::string kTimestamps = " F_{OPEN,READ,WRITE,CLOSE}_START_TIMESTAMP"
                                " F_{OPEN,READ,WRITE,CLOSE}_END_TIMESTAMP ";
const std::string kTimestampsGrownIn3 =
    " F_{OPEN,READ,WRITE}_START_TIMESTAMP F_{CLOSE_START,OPEN_END}_TIMESTAMP@3"
    " F_{READ,WRITE,CLOSE}_END_TIMESTAMP ";
const std::string kDurations =
    " F_{READ,WRITE,META,MAX_READ,MAX_WRITE,FASTEST_RANK,SLOWEST_RANK}_TIME ";
const std::string kVariances = " F_VARIANCE_RANK_{TIME,BYTES} ";

std::string apmpiFields() {
    const std::string pointToPoint =
        "{{,S,R,B}SEND,RECV,SENDRECV,SENDRECV_REPLACE,I{,S,R,B}SEND,IRECV}";
    const std::string completion = "{{,I}PROBE,{TEST,WAIT}{,ANY,ALL,SOME},{,I}BARRIER}";
    const std::string collective = "{BCAST,{GATHER,SCATTER}{,V},{,EX}SCAN,ALLGATHER{,V},"
                                   "{,ALL}REDUCE,REDUCE_SCATTER,ALLTOALL{,V,W}}";
    const std::string moving = "{{,I}" + collective + ",PUT,GET,{,GET_}ACCUMULATE}";
    const std::string window = "{FETCH_AND_OP,COMPARE_AND_SWAP,WIN_{FENCE,START,COMPLETE,POST,WAIT,"
                               "TEST,LOCK,UNLOCK{,_ALL},FLUSH{,_LOCAL}{,_ALL},SYNC}}";
    const std::string traffic = "_{CALL_COUNT,TOTAL_BYTES,"
                                "MSG_SIZE_AGG_{0_256,256_1K,1K_8K,8K_256K,256K_1M,1M_PLUS}} ";
    return pointToPoint + traffic + completion + "_CALL_COUNT " + moving + traffic + window +
           "_CALL_COUNT {" + pointToPoint + "," + completion + "," + moving + "," + window +
           "}_{TOTAL,MIN,MAX}_TIME {BARRIER," + collective +
           "}_TOTAL_SYNC_TIME TOTAL_COMM{,_SYNC}_TIME";
}

std::vector<ModuleSpec> describeModules() {
    using Id = ModuleId;
    // clang-format off
    return {
        {Id::Posix, "POSIX", "POSIX_", {1, 1, 1}, 4,
         "OPENS {FILENOS,DUPS}@4 READS WRITES SEEKS STATS MMAPS {!,-,-,-}<2 FSYNCS FDSYNCS"
         " {RENAME_SOURCES,RENAME_TARGETS,RENAMED_FROM}@4 MODE {BYTES,MAX_BYTE}_{READ,WRITTEN}"
         " {CONSEC,SEQ}_{READS,WRITES} RW_SWITCHES {MEM,FILE}_{NOT_ALIGNED,ALIGNMENT}" +
         kSlowestSizes + kSizes + "STRIDE{1,2,3,4}_STRIDE STRIDE{1,2,3,4}_COUNT" + kCommonSizes +
         kExtremeRanks + kTimestampsGrownIn3 + kDurations + kVariances},
        {Id::MpiIo, "MPI-IO", "MPIIO_", {2, 2, 2}, 3,
         "{INDEP,COLL}_OPENS {INDEP,COLL,SPLIT,NB}_{READS,WRITES} SYNCS HINTS VIEWS MODE"
         " BYTES_{READ,WRITTEN} RW_SWITCHES" + kSlowestSizes + kAggregateSizes + kCommonSizes +
         kExtremeRanks + kTimestampsGrownIn3 + kDurations + kVariances},
        {Id::H5F, "H5F", "H5F_", {3, 3, 3}, 3,
         "OPENS {FLUSHES,USE_MPIIO}@3 F_OPEN_START_TIMESTAMP F_{CLOSE_START,OPEN_END}_TIMESTAMP@2"
         " F_CLOSE_END_TIMESTAMP F_META_TIME@3"},
        {Id::H5D, "H5D", "H5D_", {0, 4, 4}, 2,
         "FILE_REC_ID@2 OPENS READS WRITES FLUSHES BYTES_{READ,WRITTEN} RW_SWITCHES"
         " {REGULAR_HYPERSLAB,IRREGULAR_HYPERSLAB,POINT}_SELECTS" + kSlowestSizes +
         kAggregateSizes + kCommonShapes + "DATASPACE_{NDIMS,NPOINTS} DATATYPE_SIZE"
         " CHUNK_SIZE_D{1,2,3,4,5} USE_{MPIIO_COLLECTIVE,DEPRECATED}" + kExtremeRanks +
         kTimestamps + kDurations + kVariances},
        {Id::PnetcdfFile, "PNETCDF_FILE", "PNETCDF_FILE_", {4, 5, 5}, 3,
         "CREATES@3 OPENS OPENS<3"
         " {REDEFS,{INDEP,COLL}_WAITS,SYNCS,BYTES_{READ,WRITTEN},WAIT_FAILURES}@3"
         " F_OPEN_START_TIMESTAMP F_CLOSE_START_TIMESTAMP@2 F_WAIT_START_TIMESTAMP@3"
         " F_OPEN_END_TIMESTAMP@2 F_CLOSE_END_TIMESTAMP F_{WAIT_END_TIMESTAMP,{META,WAIT}_TIME}@3"},
        {Id::PnetcdfVar, "PNETCDF_VAR", "PNETCDF_VAR_", {0, 0, 6}, 1,
         "FILE_REC_ID OPENS {INDEP,COLL,NB}_{READS,WRITES} BYTES_{READ,WRITTEN} RW_SWITCHES"
         " {PUT,GET}_VAR{,1,A,S,M,N,D} {IPUT,IGET,BPUT}_VAR{,1,A,S,M,N}" + kSlowestSizes +
         kAggregateSizes + kCommonShapes + "NDIMS NPOINTS DATATYPE_SIZE IS_RECORD_VAR" +
         kExtremeRanks + kTimestamps + kDurations + kVariances},
        {Id::Bgq, "BG/Q", "BGQ_", {5, 6, 7}, 2,
         "-<2 CSJOBID NNODES {RANKS,DDR}PERNODE {I,A,B,C,D,E}NODES TORUSENABLED F_TIMESTAMP"},
        {Id::Lustre, "LUSTRE", "LUSTRE_", {6, 7, 8}, 2, ""},
        {Id::Stdio, "STDIO", "STDIO_", {7, 8, 9}, 2,
         "OPENS FDOPENS@2 READS WRITES SEEKS FLUSHES BYTES_{WRITTEN,READ} MAX_BYTE_{READ,WRITTEN}" +
         kExtremeRanks + "F_{META,WRITE,READ}_TIME F_{OPEN,CLOSE,WRITE,READ}_START_TIMESTAMP"
         " F_{OPEN,CLOSE,WRITE,READ}_END_TIMESTAMP F_{FASTEST,SLOWEST}_RANK_TIME" + kVariances},
        {Id::DxtPosix, "DXT_POSIX", "", {8, 9, 10}, 2, ""},
        {Id::DxtMpiIo, "DXT_MPIIO", "", {9, 10, 11}, 3, ""},
        {Id::Mdhim, "MDHIM", "MDHIM_", {10, 11, 12}, 1,
         "PUTS GETS {PUT,GET}_MAX_SIZE SERVERS F_{PUT,GET}_TIMESTAMP F_{PUT,GET}_MAX_DURATION"},
        {Id::Apxc, "APXC", "APXC_", {0, 12, 13}, 1, "GROUP CHASSIS BLADE NODE"},
        {Id::Apmpi, "APMPI", "MPI_", {0, 13, 14}, 1, apmpiFields()},
        {Id::Heatmap, "HEATMAP", "HEATMAP_", {0, 14, 15}, 1, "F_BIN_WIDTH_SECONDS"},
        {Id::Dfs, "DFS", "DFS_", {0, 0, 16}, 1,
         "OPENS GLOBAL_OPENS LOOKUPS DUPS {READ,WRITE}{S,XS} NB_{READS,WRITES} GET_SIZES PUNCHES"
         " REMOVES STATS BYTES_{READ,WRITTEN} RW_SWITCHES" + kSlowestSizes + kSizes +
         kCommonSizes + "CHUNK_SIZE" + kExtremeRanks + kTimestamps + kDurations},
        {Id::Daos, "DAOS", "DAOS_", {0, 0, 17}, 1,
         "OBJ_{OPENS,FETCHES,UPDATES,{,DKEY_,AKEY_}PUNCHES,{DKEY,AKEY,RECX}_LISTS}"
         " ARRAY_{OPENS,READS,WRITES,{GET,SET}_SIZES,STATS,PUNCHES,DESTROYS}"
         " KV_{OPENS,GETS,PUTS,REMOVES,LISTS,DESTROYS} NB_OPS BYTES_{READ,WRITTEN} RW_SWITCHES" +
         kSlowestSizes + kSizes + kCommonSizes + "OBJ_OTYPE ARRAY_{CELL,CHUNK}_SIZE" +
         kExtremeRanks + kTimestamps + kDurations},
    };
    // clang-format on
}

void expandWord(const std::string& word, std::vector<std::string>& names) {
    const std::size_t open = word.find('{');
    if (open == std::string::npos) {
        names.push_back(word);
        return;
    }
    std::vector<std::size_t> cuts{open};
    for (std::size_t at = open + 1, depth = 1; depth > 0; ++at) {
        depth += word.at(at) == '{';
        depth -= word[at] == '}';
        if (depth == 0 || (depth == 1 && word[at] == ','))
            cuts.push_back(at);
    }
    for (std::size_t i = 1; i < cuts.size(); ++i)
        expandWord(word.substr(0, open) + word.substr(cuts[i - 1] + 1, cuts[i] - cuts[i - 1] - 1) +
                       word.substr(cuts.back() + 1),
                   names);
}

} // namespace

std::span<const ModuleSpec> moduleSpecs() {
    static const std::vector<ModuleSpec> specs = describeModules();
    return specs;
}

const ModuleSpec& specOf(ModuleId id) {
    return moduleSpecs()[static_cast<std::size_t>(id)];
}

std::optional<ModuleId> moduleNamed(std::string_view name) {
    for (const ModuleSpec& spec : moduleSpecs())
        if (spec.name == name)
            return spec.id;
    return {};
}

std::vector<std::string> expandNames(std::string_view pattern) {
    std::vector<std::string> names;
    while (!pattern.empty()) {
        const std::size_t length = std::min(pattern.find(' '), pattern.size());
        if (length > 0)
            expandWord(std::string(pattern.substr(0, length)), names);
        pattern.remove_prefix(std::min(length + 1, pattern.size()));
    }
    return names;
}

RecordLayout recordLayout(ModuleId id, std::uint32_t version) {
    const ModuleSpec& spec = specOf(id);
    RecordLayout layout;
    for (std::string name : expandNames(spec.fields)) {
        bool stored = true;
        if (const std::size_t mark = name.find_first_of("@<"); mark != std::string::npos) {
            stored = (version >= std::stoul(name.substr(mark + 1))) == (name[mark] == '@');
            name.resize(mark);
        }
        int target = name == "!" ? RecordLayout::kDisqualifies : RecordLayout::kIgnored;
        if (name != "!" && name != "-") {
            name.insert(0, spec.prefix);
            if (layout.counters.empty() || layout.counters.back() != name)
                layout.counters.push_back(name);
            target = static_cast<int>(layout.counters.size()) - 1;
        }
        if (stored)
            layout.words.push_back(target);
    }
    return layout;
}

CounterType counterType(std::string_view name) {
    if (name.ends_with("_RENAMED_FROM") || name.ends_with("_FILE_REC_ID"))
        return CounterType::RecordId;
    if (name.ends_with("_NAME") ||
        (name.starts_with("LUSTRE_") && (name.ends_with("_PATTERN") || name.ends_with("_FLAGS"))))
        return CounterType::Text;
    if (name.find("_F_") != std::string_view::npos || name.ends_with("_TIME") ||
        name.ends_with("_VARIANCE"))
        return CounterType::Real;
    return CounterType::Integer;
}

} // namespace stallview::darshan
