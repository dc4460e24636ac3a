#include "core/base/memory.h"
#include "core/formats/chrome/documents.h"
#include "tests/core/chrome/chrome_fixtures.h"

#include <random>

using namespace stallview;
using namespace stallview::test;

namespace {

const std::string kEventA = json("{'ph':'X','name':'a','pid':1,'tid':1,'ts':1,'dur':2}");
const std::string kEventB = json("{'ph':'X','name':'b','pid':1,'tid':1,'ts':5,'dur':1}");
constexpr std::string_view kBoth = "a 1000+2000; b 5000+1000";

/// Puts the two events in place of A and B.
std::string around(const std::string& shape) {
    std::string text;
    for (const char c : json(shape))
        text += c == 'A' ? kEventA : c == 'B' ? kEventB : std::string(1, c);
    return text;
}

std::string outcomeOf(const std::string& text, std::size_t chunkBytes, unsigned threads) {
    std::string result;
    const std::string error = errorOf(
        [&] { result = dump(readChrome(text, {.chunkBytes = chunkBytes}, {.threads = threads})); });
    return result + error;
}

std::string flowsOf(const Trace& trace) {
    std::string text;
    const auto name = [&](SliceId id) {
        return trace.name(trace.slice(*trace.findSlice(id)).label);
    };
    for (const Flow& flow : trace.findFlows())
        text += fmt::format("{}>{} ", name(flow.from), name(flow.to));
    return text;
}

} // namespace

class ChromeReaderTest : public QObject {
    Q_OBJECT

private slots:
    void readsEveryContainer();
    void recognisesOnlyTraces();
    void oneBadEventCostsOnlyItself();
    void cutFileKeepsWholeEvents();
    void convertsTimesExactly();
    void choosesTheTimeBase();
    void repairsStringsAndNumbers();
    void pairsBeginsAndEnds();
    void pairsAsyncEventsByKey();
    void bindsFlows();
    void namesAndOrdersLanes();
    void readsCountersInstantsAndSamples();
    void refusesPastTheLimits();
    void asksForMemoryBeforeReadingAHugeEvent();
    void sameForAnyChunkSizeAndThreadCount();
    void cutOrCorruptedIsSameForAnyChunkSize();
    void appendedInPiecesEqualsAPlainLoad();
};

void ChromeReaderTest::readsEveryContainer() {
    for (const char* shape :
         {"[A,B]", "[A,B", "[\nA,\nB,\n", "[A,B,]", "A\nB", "A,\r\n\r\nB\r\n", "[A]\n[B]",
          "{'traceEvents':[A,B]}", "{'traceEvents':[A,B,],}", "{'traceEvents':[A,B",
          "{'x':{'traceEvents':[{'ph':'X'}]},\n'traceEvents' : [ A , B ] ,'y':[1]}",
          "{'traceEvents':[A]}\n{'traceEvents':[B]}", "$ run\n[info] {started}\n  [A,B]",
          "log\n{'traceEvents':[A,B,{}]}"}) {
        const std::string text = around(shape);
        QVERIFY2(chromeFormat().recognises(text), shape);
        for (const std::size_t chunkBytes : {1, 30, 1000}) {
            const Trace trace = readChrome(text, {.chunkBytes = chunkBytes});
            QVERIFY2(slicesOf(trace) == kBoth, shape);
            QVERIFY2(!trace.diagnostics.hasWarnings(), shape);
        }
    }
    for (const char* empty : {"[]", "[\n", "{'traceEvents':[]}"})
        QVERIFY(readChrome(json(empty)).lanes.empty());
}

void ChromeReaderTest::recognisesOnlyTraces() {
    for (const char* other : {"", "{}", "[1,2]", "{'name':'package','version':1}", "[{'ts':1}]",
                              "<html>\n{'traceEvents':[]}", "# Step\nE 1 2 3\n"})
        QVERIFY2(!chromeFormat().recognises(json(other)), other);
    COMPARE_TEXT(errorOf([] { readChrome(json("{'stackFrames':{}}")); }),
                 json("no whole trace event was found; byte 0: {'stackFrames':{}}"));
}

void ChromeReaderTest::oneBadEventCostsOnlyItself() {
    for (const char* bad :
         {"{'ph':'X','name':'lost quote,'ts':1}", "{'ph':'X','args':{'a':1}", "{'ph':'X','na",
          "{'ph':'X','ts':1,'dur':1,'args':{'a':1 2}}", "{'ph':'X','ts':01,'dur':1}", "null",
          "{'ph':'X','ts':1,'dur':1,'args':{'a':[1}]}", "{'ph':'X','ts':1,'dur':tru}",
          "{'ph':'X','ts':1e30,'dur':1}", "{'ph':'X','ts':1,'dur':'soon'}", "{'ph':'X','dur':1}",
          "{'ph':'X','ts':1,'dur':9e15}", "{'ph':'?','ts':1}", "{'ts':1}", "{'ph':'b','ts':1}"}) {
        const Trace trace = readChrome(around(fmt::format("[A,\n{},\nB]", bad)));
        QVERIFY2(slicesOf(trace) == kBoth, bad);
        QCOMPARE(trace.diagnostics.all().size(), 1U);
        QVERIFY(trace.diagnostics.hasWarnings());
        QVERIFY2(trace.diagnostics.all()[0].examples[0].starts_with("byte 55: "), bad);
    }
    const Trace last = readChrome(around("{'traceEvents':[A,{'ts':x}],'baseTimeNanoseconds':7}"));
    COMPARE_TEXT(slicesOf(last), "a 1007+2000");
}

void ChromeReaderTest::cutFileKeepsWholeEvents() {
    for (std::size_t length = 1; length < kEventB.size(); ++length) {
        const Trace trace = readChrome("[" + kEventA + "," + kEventB.substr(0, length));
        COMPARE_TEXT(slicesOf(trace), "a 1000+2000");
        QCOMPARE(troubleCount(trace, "ends inside an event"), 1);
    }
}

void ChromeReaderTest::convertsTimesExactly() {
    const std::vector<std::pair<std::string, Nanos>> cases = {
        {"1712195495519689.047", 1712195495519689047},
        {"12345678", 12345678000},
        {"123456789.5", 123456789500},
        {"1.0005", 1001},
        {"-1.0005", -1001},
        {"0.0004", 0},
        {"1.5E-1", 150},
        {"1.712195495519689047e15", 1712195495519689047},
        {"'10.25'", 10250}};
    for (const auto& [text, expected] : cases)
        QCOMPARE(readChrome(json("[{'ph':'i','ts':" + text + "}]")).extent().begin, expected);
}

void ChromeReaderTest::choosesTheTimeBase() {
    const std::string start = "{'ph':'M','args':{'start_time_since_epoch_in_micros':30}}";
    const auto first = [](const std::string& shape) { return readChrome(around(shape)).start(); };
    QCOMPARE(first("{'traceEvents':[A],'beginningOfTime':10}"), 11000);
    QCOMPARE(first("{'beginningOfTime':10,'traceEvents':[A],'baseTimeNanoseconds':20}"), 1020);
    QCOMPARE(first("{'baseTimeNanoseconds':20,'traceEvents':[A," + start + "]}"), 31000);
    QVERIFY(readChrome(awkwardTrace()).sources[0].wallClock);
    QVERIFY(!readChrome(kEventA).sources[0].wallClock);
}

void ChromeReaderTest::repairsStringsAndNumbers() {
    const Trace trace = readChrome(
        complete("torch\\nn\\module.py", 1, 1, 1, "'args': {'a': NaN, 'b': [-Infinity,]}") +
        complete("tab\there \xFF", 1, 2, 1) + complete("\\ud83d\\ude00 \\ud83d \\u00e9", 1, 3, 1) +
        complete("fine\\n\\\\", 1, 4, 1, "'args':7"));
    COMPARE_TEXT(slicesOf(trace),
                 json("torch\\nn\\module.py 1000+1000{'a':'NaN','b':['-Infinity']}; "
                      "tab\there \uFFFD 2000+1000; \U0001F600 \uFFFD é 3000+1000; "
                      "fine\n\\ 4000+1000{'value':7}"));
    QCOMPARE(troubleCount(trace, "were repaired"), 3);
}

void ChromeReaderTest::pairsBeginsAndEnds() {
    const Trace trace =
        readChrome(phased('E', "", 1, 9, "'args':{'b':2}") +
                   phased('B', "late", 1, 8, "'args':{'a':1,'b':1}") + phased('B', "outer", 2, 1) +
                   phased('B', "inner", 2, 2) + phased('E', "outer", 2, 3) +
                   phased('E', "other", 2, 4) + phased('E', "extra", 2, 5) +
                   phased('B', "next", 2, 5) + phased('X', "no dur", 3, 6) + phased('E', "", 4, 1));
    COMPARE_TEXT(slicesOf(trace), json("late 8000+1000{'a':1,'b':2}; outer 1000+2000; "
                                       "inner 2000+2000; next 5000+?; no dur 6000+?"));
    QCOMPARE(troubleCount(trace, "no begin"), 2);
    QCOMPARE(trace.lanes.size(), 3U);
}

void ChromeReaderTest::pairsAsyncEventsByKey() {
    const Trace trace = readChrome(
        phased('b', "a", 1, 1, "'cat':'x','id':1") + phased('b', "b", 1, 2, "'cat':'y','id':1") +
        phased('e', "wrong", 2, 3, "'cat':'x','id':1") +
        phased('F', "a", 2, 3, "'cat':'x','id':1") + phased('e', "a", 2, 4, "'cat':'x','id':'1'") +
        phased('b', "c", 1, 5, "'id2':{'local':2}") +
        json("{'ph':'e','pid':2,'ts':6,'id2':{'local':2}},") +
        phased('e', "", 1, 7, "'id2': { 'local' : 2 }"));
    COMPARE_TEXT(slicesOf(trace), "a 1000+3000; b 2000+?; c 5000+2000");
    COMPARE_TEXT(lanesOf(trace), "Process 1 / Async; Process 1 / x (async); Process 1 / y (async)");
    QCOMPARE(troubleCount(trace, "async ends"), 3);
}

void ChromeReaderTest::bindsFlows() {
    const std::string slices = complete("outer", 1, 0, 20) + complete("inner", 1, 5, 5) +
                               complete("first", 2, 20, 10) + complete("second", 2, 40, 10);
    const auto flows = [&](const std::string& points) {
        return flowsOf(readChrome(slices + points));
    };
    const std::string start = phased('s', "f", 1, 5, "'id':0");
    COMPARE_TEXT(flows(phased('f', "f", 2, 25, "'id':0,'bp':'e'") + start), "inner>first ");
    COMPARE_TEXT(flows(start + phased('f', "f", 2, 25, "'id':0")), "inner>second ");
    COMPARE_TEXT(
        flows(start + phased('t', "f", 2, 20, "'id':0") + phased('f', "f", 2, 35, "'id':0")),
        "inner>first first>second ");
    COMPARE_TEXT(flows(phased('s', "f", 1, 10, "'id':0") + phased('t', "f", 2, 20, "'id':0")),
                 "outer>first ");
    COMPARE_TEXT(flows(start + phased('f', "other", 2, 25, "'id':0")), "");
    COMPARE_TEXT(flows(complete("out", 1, 5, 9, "'bind_id':'a','flow_out':true") +
                       complete("in", 2, 40, 11, "'bind_id':'a','flow_in':true")),
                 "out>in ");
}

void ChromeReaderTest::namesAndOrdersLanes() {
    const Trace trace = readChrome(
        complete("x", 7, 0, 1) + complete("x", 10, 0, 1) + complete("Total Parse", 3, 0, 9) +
        json("{'ph':'X','pid':'1','tid':'7','ts':5,'dur':1},{'ph':'X','pid':2,'ts':0,'dur':1},"
             "{'ph':'X','pid':3,'tid':'stream 7','ts':0,'dur':1},"
             "{'ph':'M','name':'process_name','pid':1,'args':{'name':'old'}},"
             "{'ph':'M','name':'process_name','pid':1,'args':{'name':'py'}},"
             "{'ph':'M','name':'process_name','pid':2,'args':{'name':'py'}},"
             "{'ph':'M','name':'process_name','pid':3,'args':{'name':'py'}},"
             "{'ph':'M','name':'process_name','pid':4,'args':{'name':'hidden'}},"
             "{'ph':'M','name':'process_labels','pid':3,'args':{'labels':'GPU 0'}},"
             "{'ph':'M','name':'process_sort_index','pid':2,'args':{'sort_index':-1}},") +
        phased('M', "thread_sort_index", 10, 0, "'args':{'sort_index':'-2'}") +
        phased('M', "thread_name", 10, 0, "'args':{'name':'worker'}") +
        phased('M', "num_cpus", 0, 0, "'args':{'number':8}"));
    COMPARE_TEXT(lanesOf(trace), "py, pid 2 / Thread 0; py (GPU 0) / stream 7; py, pid 1 / worker; "
                                 "py, pid 1 / Thread 7; py, pid 1 / Total Parse");
    QVERIFY(trace.lanes[2].kind == LaneKind::Outline);
    QVERIFY(trace.sources[0].meta.at(0) ==
            (std::pair<std::string, Value>("num_cpus.number", std::int64_t{8})));
}

void ChromeReaderTest::readsCountersInstantsAndSamples() {
    const Trace trace = readChrome(awkwardTrace());
    COMPARE_TEXT(lanesOf(trace),
                 "Process 0 / Thread 9; Process 1 / t; Process 1 / Thread 1; "
                 "Process 1 / Thread 4; Process 1 / c (async); Process 1 / memory: free; "
                 "Process 1 / memory: used; Global / Instants");
    QCOMPARE(trace.totals.counterPoints, 12U);
    QCOMPARE(trace.totals.instants, 6U);
    QCOMPARE(troubleCount(trace, "object events"), 6);
    const Row& samples = trace.lanes[0].instants;
    QCOMPARE(samples.size(), 7U);
    QVERIFY(trace.labels[samples.label(0)].has(Label::Sample));
    SliceArguments arguments(trace);
    COMPARE_TEXT(arguments.json(0, samples.at(0)), json("{'stack':['main','f']}"));
    COMPARE_TEXT(arguments.json(0, samples.at(1)), json("{'stack':['main']}"));

    const Trace loop =
        readChrome(json("{'stackFrames':{'1':{'name':'a','parent':1}},'traceEvents':[") +
                   complete("x", 1, 0, 1, "'sf':1,'args':{'k':0}"));
    COMPARE_TEXT(slicesOf(loop), json("x 0+1000{'stack':['a'],'k':0}"));
}

void ChromeReaderTest::asksForMemoryBeforeReadingAHugeEvent() {
    chrome::Documents documents({"input"});
    chrome::Container container(documents);
    container.add(json("[{'ph':'X','name':'") + std::string(8 << 20, 'x'), {});
    const Job job{.memoryLimit = memoryInUse() + (16 << 20)};
    QVERIFY_THROWS_EXCEPTION(MemoryLimitError, container.add("more", job));
}

void ChromeReaderTest::refusesPastTheLimits() {
    const auto nested = [](std::size_t depth) {
        return complete("x", 1, 0, 1,
                        "'args':" + std::string(depth, '[') + std::string(depth, ']'));
    };
    QCOMPARE(readChrome(nested(1023)).totals.slices, 1U);
    QVERIFY(errorOf([&] { readChrome(nested(1024)); }).find("limit of 1,024") != std::string::npos);
    const std::string huge = "[" + complete(std::string(kMaxRecordBytes, 'x'), 1, 0, 1);
    QVERIFY(errorOf([&] { readChrome(huge); }).find("limit of 64") != std::string::npos);
}

void ChromeReaderTest::sameForAnyChunkSizeAndThreadCount() {
    const std::string text = awkwardTrace();
    const std::string expected = dump(readChrome(text));
    for (std::size_t chunkBytes = 1; chunkBytes < text.size(); chunkBytes += 1 + chunkBytes / 16)
        COMPARE_TEXT(dump(readChrome(text, {.chunkBytes = chunkBytes},
                                     {.threads = 1 + static_cast<unsigned>(chunkBytes % 4)})),
                     expected);
}

void ChromeReaderTest::cutOrCorruptedIsSameForAnyChunkSize() {
    const std::string whole = awkwardTrace();
    constexpr std::string_view kTroublesome{"{}[],:\"\\\n-.e0\xFF\0", 15};
    std::mt19937 random(5);
    for (int round = 0; round < 3000; ++round) {
        std::string text = whole;
        for (unsigned edits = 1 + random() % 3; edits-- > 0 && !text.empty();) {
            const std::size_t at = random() % text.size();
            if (const unsigned how = random() % 8; how == 0)
                text.resize(at);
            else if (how < 3)
                text.erase(at, 1 + random() % 40);
            else
                text[at] = kTroublesome[random() % kTroublesome.size()];
        }
        COMPARE_TEXT(outcomeOf(text, 1 + random() % 700, 1), outcomeOf(text, 1 << 14, 1));
    }
}

void ChromeReaderTest::appendedInPiecesEqualsAPlainLoad() {
    const std::string text = awkwardTrace();
    const std::string expected = dump(readChrome(text));
    std::mt19937 random(8);
    for (int round = 0; round < 30; ++round) {
        MemorySource source;
        const auto reader = chromeFormat().open({"input", false, {.chunkBytes = 200}});
        std::optional<Trace> latest;
        for (std::size_t at = 0; at < text.size();) {
            const std::string piece = text.substr(at, 1 + random() % 500);
            at += piece.size();
            source.append(piece);
            reader->read(source, {}, [] {});
            latest = reader->snapshot({});
            QVERIFY(!latest || troubleCount(*latest, "ends inside") == 0);
        }
        COMPARE_TEXT(dump(latest.value()), expected);
        COMPARE_TEXT(dump(reader->finish({})), expected);
    }
}

QTEST_GUILESS_MAIN(ChromeReaderTest)
#include "chrome_reader_test.moc"
