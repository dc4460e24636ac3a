#include "tests/fuzz/seeds.h"

#include "core/write/sqlite_writer.h"
#include "tests/core/chrome/chrome_fixtures.h"
#include "tests/core/cmssw/logs.h"
#include "tests/core/darshan/darshan_fixtures.h"
#include "tests/core/io/packing.h"
#include "tests/core/nsight/nsight_fixtures.h"
#include "tests/core/perfetto/perfetto_fixtures.h"
#include "tests/core/rocpd/rocpd_fixtures.h"
#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/core/sql/sample_trace.h"
#include "tests/fuzz/recorded_script.h"
#include "tests/support/cmssw_simulation.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/small_trace.h"

namespace stallview::test {
namespace {

using Seeds = std::vector<std::string>;

Seeds argumentSeeds() {
    Seeds seeds = {
        "250ms",
        "-1.5e3 us",
        "2min",
        "@1591160699000000us",
        "512MiB",
        R"({"cmd":"run --api-key k1 PASSWORD=p https://u:p@h/<a>","token":"t"})",
        "2024-03-05T14:20:02.37+01:00",
        "2024-02-29 23:59Z",
        "2 days, 3:04:05.25",
        R"({"a":[1,{"é":null}],"b":"\u00e9\n"})",
        "pattern\n^(a|[b-d]+)\\d{2}$",
        "path\nframework/pevents/2020060305/1591160699000000_905-algo-1_pythontimeline.json",
        "grapher\nrun.log\n-sg\nout.pdf\n--upper=2\n--no_s\n--\n-t",
        "panel\nrecords\nmodule=POSIX\nrank=0\ncounter=BYTES",
        "panel\noperations\nrank=0-1\nfile=dat",
        "panel\nchip\nx=1\ny=0",
        "panel\nmap\ncounter=Dropped",
        "panel\nlog\nlevel=20",
        "panel\nevents\nevent=1:1:2",
        "sql\nselect name, median(dur), percentile(dur, 90), stddev(ts) from slice group by 1",
        "sql\nselect * from slice where ts between 5 and 400000000 and lane_id = 1 and id > 2",
        "sql\nselect * from stall s join slice on slice_id = slice.id where s.name regexp 'b+'",
        "sql\nselect * from flow join lane on lane.id < to_slice_id order by 1 limit 2"};
    const std::size_t firstCounter = kEveryInsert.find(R"({"insert":"board")");
    seeds.push_back(fmt::format("record{}", kEveryInsert.substr(0, firstCounter)));
    seeds.push_back(fmt::format("record\n{}", kEveryInsert.substr(firstCounter)));
    return seeds;
}

Seeds containerSeeds() {
    const std::string trace = "[" + complete("é", 1, 0, 5);
    const Scratch folder;
    folder.write("run/a.json", trace);
    folder.write("run/b.json.gz", gzipped(trace));
    Seeds seeds{trace, "\xEF\xBB\xBF" + trace, gzipped(trace) + gzipped(trace)};
    for (const char* command :
         {"zstd", "xz", "bzip2", "gzip | xz", "zip -q - -", "zip -q0r - run", "tar -cb1 run",
          "tar -cb1 run | gzip", "iconv -f UTF-8 -t UTF-16", "iconv -f UTF-8 -t UTF-32"})
        seeds.push_back(filtered(command, trace, folder.path()));
    return seeds;
}

Seeds viewSeeds() {
    return {readFile(sourcePath("tests/cli/commands/view-v1.stallview")),
            json("{'stallview_view':1,'files':[{'relative':'a.log'}],'time_unit_ns':1000,"
                 "'clock_offsets':[{'name':'a','offset_ns':-5},{'relative':'b/c','offset_ns':1}],"
                 "'wait_names':['wait*'],'display':{'colour_by':'name','palette':'grapher'},"
                 "'lanes':{'order':'stalled','filter':'w','pinned':[1],'moved':[1,0],"
                 "'expanded':[0],'collapsed':[1],'groups_expanded':{'job':false},"
                 "'all_lanes_expanded':true,'fit_all':true}}")};
}

std::string gpuSeed() {
    const auto onGpu = [](const char* category, const char* name, long time, int correlation) {
        return json(fmt::format("{{'ph':'X','cat':'{}','name':'{}','pid':0,'tid':7,'ts':{},"
                                "'dur':50,'args':{{'correlation':{}}}}},\n",
                                category, name, time, correlation));
    };
    return json("{'distributedInfo':{'rank':1},'deviceProperties':[{'name':'G'}],'traceEvents':[") +
           complete("ProfilerStep#1", 1, 0, 900, "'cat':'user_annotation'") +
           complete("enumerate(DataLoader)", 1, 60, 90) +
           complete("cudaLaunchKernel", 1, 180, 2,
                    "'cat':'cuda_runtime','args':{'correlation':2}") +
           complete("cudaStreamSynchronize", 1, 400, 150, "'cat':'cuda_runtime'") +
           onGpu("kernel", "k", 0, 1) + onGpu("kernel", "k", 200, 2) +
           onGpu("kernel", "ncclAllReduce", 280, 3) + onGpu("gpu_memcpy", "copy", 500, 4) +
           onGpu("kernel", "k", 700, 5) + "{}]}";
}

Seeds chromeSeeds() {
    // The awkward trace repeats itself six times: this keeps its last round.
    std::string awkward = awkwardTrace();
    const std::size_t firstEvent = awkward.find('\n') + 1;
    awkward.erase(firstEvent, awkward.rfind('\n', awkward.rfind("child")) + 1 - firstEvent);
    return {awkward, smallTrace(), gpuSeed(),
            "$ run\n[" + complete("a\\b\t\xFF \\ud83d", 1, 1, 1, "'args':{'b':[-Infinity,]}") +
                phased('X', "cut", 1, 2, "'args':{'a':1") + complete("b", 1, 5, 1) + "]\n[" +
                phased('B', "open", 1, 7) + "{\"ph",
            complete("out", 1, 5, 9, "'bind_id':'a','flow_out':true,'stack':['f']") +
                complete("in", 2, 40, 11, "'bind_id':'a','flow_in':true") +
                phased('S', "c", 1, 5, "'id2':{'local':2},'scope':'s'") +
                phased('F', "c", 1, 9, "'id2':{'local':2},'scope':'s'") +
                phased('n', "c", 1, 6, "'id':'0x2'") + phased('t', "f", 2, 41, "'id':0") +
                phased('M', "process_sort_index", 0, 0, "'args':{'sort_index':'-2'}") +
                phased('M', "", 0, 0, "'args':{'start_time_since_epoch_in_micros':30}") +
                complete("NEGOTIATE_ALLREDUCE", 3, 1, 20) + complete("WAIT_FOR_DATA", 3, 30, 5)};
}

std::string tracerSeed() {
    const std::string module = " for module: stream = 0 label = 'tracks' id = 12";
    const std::string event = "processing event : stream = 0 run = 7 lumi = 2 event = 9 time = 1";
    const std::string field = "processing esmodule: label = '' type = Field in record = FieldRcd";
    std::string log = "setting # threads 3\n";
    int tick = 0;
    const auto add = [&](const std::string& text) {
        log += tracerLine(fmt::format("05-Mar-2024 14:20:{:02}.50 CET", ++tick), text);
    };
    const auto around = [&](
                            const std::string& what, const std::function<void()>& inside = [] {}) {
        add("starting: " + what);
        inside();
        add("finished: " + what);
    };
    add("preallocate: 1 concurrent runs, 1 concurrent luminosity sections, 2 streams");
    around("global begin run 7 : time = 1");
    around("source event");
    around(event, [&] {
        around(field);
        around("prefetching before processing event" + module,
               [&] { around("event delayed read from source: stream = 0 label = 'a' id = 12"); });
        around("processing event acquire" + module);
        around("processing event" + module);
    });
    return log;
}

Seeds cmsswSeeds() {
    cmssw::SimulatedJob job{.streams = 2, .threads = 2, .events = 3, .eventsPerLumi = 2};
    job.stages = {{{.label = "a", .run = 90, .read = 1, .external = 5, .beginLumi = 1}},
                  {{.label = "out", .run = 200, .serialised = true, .endLumi = 9}}};
    return {cmssw::simulateLog(job),
            tracerSeed(),
            kMonitorHeader + "F 2 1 1 -2 0\nM 2 3 -2 1\nm 2 3 -2 2\nf 2 1 1 -2 3\nS 0 4\ns 0 5\n"
                             "E 0 1 1 1 6\nq 2 0 5 7\nN 2 0 5 8\nn 2 0 5 9\np 0 1 10\nR 0 1 11\n"
                             "r 0 1 12\nM 0 1 0 500000\nm 0 1 0 500001\ne 0 1 1 1 500002\n",
            "# Transition Symbol\n" + kModuleNames +
                "p 0 3 10\nM 0 3 0 10\nm 0 3 0 11\np 0 3 20\nM 0 3 0 220\nm 0 3 0 221\n",
            "# Step Symbol\n" + kModuleNames + "p 0 1 1\nM 0 1 400\nm 0 1 900\n",
            kCompactHeader + kModuleNames +
                "F 0 0 1 1 1 4\np 0 0 1 0 0 0 5\nA 0 0 1 0 0 0 6\na 0 0 1 0 0 0 7\n"
                "N 0 0 0 1 0 1 0 8\nn 0 0 0 1 0 1 0 9\nS 15 9\ns 15 9\nM 0 0 1 0 0 0 10\n"
                "m 0 0 1 0 0 0 11\nf 0 0 1 1 1 12\n",
            kCompactHeader + "# streamBeginLumi 1\n# preModuleTransition M\n#M 1 tracks\n"
                             "M 1 0 1 0 5\nm 1 0 1 0 8\n"};
}

/// A log with one record of a module. What is around a record's fixed words is zeros, or else a
/// count of one.
std::string moduleSeed(darshan::ModuleId id, std::uint32_t version) {
    using enum darshan::ModuleId;
    HandMadeLog log({.compression = darshan::Compression::None});
    darshan::Encoder out = log.writer.encoder();
    out.text("", id == Apxc ? 72 : id == Apmpi ? 40 : 0);
    const darshan::RecordLayout layout = darshan::recordLayout(id, version);
    darshan::CounterValues values;
    for (const std::string& name : layout.counters)
        values[name.substr(darshan::specOf(id).prefix.size())] = name.ends_with("SERVERS") ? 1 : 2;
    encodeRecord(out, id, layout, {log.writer.addName("/data/f"), 0}, values);
    if (id == Lustre && version == 1)
        out.text("", 32).i64(1).i64(7);
    else if (id == Lustre)
        out.i64(1).i64(1).i64(64).i64(1).text("", 56).i64(7);
    const std::map<darshan::ModuleId, std::size_t> tails{
        {Mdhim, 8}, {Dfs, 32}, {Daos, 48}, {Apmpi, 128}, {Apxc, 3136}};
    out.text("", tails.contains(id) ? tails.at(id) : 0);
    return log.addRaw(id, version, out).writer.finish();
}

/// Most are not compressed, so that a change reaches the records and not only a checksum.
Seeds darshanSeeds() {
    using namespace darshan;
    Seeds seeds{kParserText,
                "LUSTRE\t0\t9\tLUSTRE_STRIPE_SIZE\t64\t/f\t/\tlustre\n"
                "HEATMAP\t0\t8\tHEATMAP_F_BIN_WIDTH_SECONDS\t0.1\theatmap:POSIX\tUNKNOWN\tUNKNOWN\n"
                "HEATMAP\t0\t8\tHEATMAP_READ_BIN_0\t5\theatmap:POSIX\tUNKNOWN\tUNKNOWN\n"
                "PNETCDF\t-1\t9\tPNETCDF_INDEP_OPENS\t3\t/f\t/\text4\n"};
    Simulation job{.ranks = 2, .steps = 1, .readsPerStep = 1, .stragglers = 1};
    for (const LogEncoding& encoding : {LogEncoding{},
                                        {"3.10", false, Compression::Bzip2},
                                        {"3.41", false, Compression::None},
                                        {"3.21", true, Compression::None}}) {
        job.encoding = encoding;
        seeds.push_back(simulateLog(job));
    }
    job.dxt = false;
    job.encoding = {"3.00", false, Compression::None};
    seeds.push_back(simulateLog(job));
    for (const ModuleSpec& spec : moduleSpecs()) {
        if (isDxt(spec.id) || spec.id == ModuleId::Heatmap)
            continue;
        seeds.push_back(moduleSeed(spec.id, 1));
        if (spec.newestVersion > 1)
            seeds.push_back(moduleSeed(spec.id, spec.newestVersion));
    }
    return seeds;
}

/// The bytes of a database in the smallest pages, less what `unwanted` selects from its schema.
std::string shrunk(const std::string& path, const std::string& unwanted = "false") {
    Database database = openToWrite(path);
    Statement drops = database.prepare(
        "select coalesce(group_concat('drop ' || type || ' if exists ' || name, ';'), '') "
        "from sqlite_schema where " +
        unwanted);
    const std::string statements(drops.step() ? drops.bytes(0) : "");
    drops.reset();
    database.execute(statements + "; pragma page_size = 512; vacuum");
    return readFile(path);
}

std::string databaseOf(const std::string& sql) {
    const Scratch folder;
    openToWrite(folder.path("made")).execute(sql);
    return shrunk(folder.path("made"));
}

Seeds spinnakerSeeds() {
    const Scratch folder;
    recordLines(folder.path(), kEveryInsert);
    return {shrunk(folder.path("global_provenance.sqlite3")),
            shrunk(folder.path("run_1/data.sqlite3"), "name like '%summary_view'"), databaseOf(R"(
create table timer_provenance(timer_id, category, algorithm, the_value);
insert into timer_provenance values (1, 'mapping', 'Placer', 900), (2, 'run', 'ApplicationRunner', 50);
create table core_mapping(x, y, p, core_name);
insert into core_mapping values (0, 0, 1, 'a');
create table core_provenance(x, y, p, description, the_value);
insert into core_provenance values (0, 0, 1, 'Number_of_late_spikes', 2), (1, 1, 2, 'n', 'text');
create table router_provenance(x, y, description, the_value);
insert into router_provenance values (1, 1, 'Dropped_Multicast_Packets', 3))"),
            databaseOf(R"(
create table source(source_id, source_name, x, y, p);
insert into source values (1, 'vertex_0_0_1_a', 0, 0, 1), (2, 'router_provenance/r', 1, 0, null),
    (3, 'pacman/mapping', null, null, null), (4, 'connector_a_b_Type', null, null, null);
create table description(description_id, description_name);
insert into description values (1, 'Number_of_late_spikes'), (2, 'run_time_of_Placer');
create table provenance(provenance_id, source_id, description_id, the_value);
insert into provenance values (1, 1, 1, 4), (2, 2, 1, 5), (3, 3, 2, 600), (4, 4, 1, 0))")};
}

Seeds nsightSeeds() {
    return {databaseOf(kNsightExport), databaseOf(kNsightExport + R"(
drop table CUPTI_ACTIVITY_KIND_KERNEL; drop table CUPTI_ACTIVITY_KIND_GRAPH_TRACE;
create table MPI_RANKS as select (2 << 24) + 2 as globalTid, 1 as rank;
create table MPI_COMMUNICATORS as select 2 as size;
create table MPI_COLLECTIVES_EVENTS as select start, end, globalTid, 6 as textId, 0 as rootRank
    from CUPTI_ACTIVITY_KIND_RUNTIME;
create table CUPTI_ACTIVITY_KIND_SYNCHRONIZATION as select 1 << 24 as globalPid, 1 as correlationId,
    7 as streamId;
create table DIAGNOSTIC_EVENT as select 3 as severity, 'events were lost' as text)")};
}

Seeds rocpdSeeds() {
    return {databaseOf(rocpdTables()), databaseOf(kRpdTables)};
}

Seeds perfettoSeeds() {
    using namespace proto;
    return {sdkTrace(3),   rocprofTrace(3), variedTrace(),
            secretTrace(), lateTrace(),     zlibPacket(sdkTrace(1)) + zstdPacket(variedTrace())};
}

Seeds exportSeeds() {
    const Scratch folder;
    const auto load = [&](const std::string& bytes) {
        return loadTrace({.paths = {folder.write("input", bytes)}});
    };
    Seeds seeds;
    for (const TracePtr& trace : {mergedTrace(), load(cmsswSeeds()[2]), load(kParserText),
                                  load(darshanSeeds()[2]), load(spinnakerSeeds()[2])}) {
        const std::string path = folder.path(std::to_string(seeds.size()));
        writeSqliteExport(trace, 0, path);
        // Reopening an export reads none of the rest.
        seeds.push_back(
            shrunk(path, "type != 'table' or name not like 'stallview%' and name not in "
                         "('lane','slice','wait','instant','sample','counter','flow','meta')"));
    }
    return seeds;
}

} // namespace

std::vector<std::string> fuzzSeeds(const std::string& target) {
    const std::map<std::string, Seeds (*)()> makers{
        {"arguments", argumentSeeds},  {"containers", containerSeeds}, {"view", viewSeeds},
        {"chrome", chromeSeeds},       {"cmssw", cmsswSeeds},          {"darshan", darshanSeeds},
        {"spinnaker", spinnakerSeeds}, {"nsight", nsightSeeds},        {"rocpd", rocpdSeeds},
        {"perfetto", perfettoSeeds},   {"export", exportSeeds}};
    if (!makers.contains(target))
        throw Error("the fuzz target " + target + " has no seeds");
    return makers.at(target)();
}

} // namespace stallview::test
