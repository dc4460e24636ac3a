// Reproduces the answers of the package's own readers, or the corrected ones where those differ.

#include "core/base/text.h"
#include "core/formats/spinnaker/script_view.h"
#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/traces.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>
#include <cmath>
#include <map>
#include <set>

using namespace stallview;
using namespace stallview::test;
using spinnaker::Scope;

namespace {

using Cells = std::vector<std::vector<Value>>;

QJsonValue jsonOf(const Value& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value))
        return static_cast<qint64>(*whole);
    if (const auto* real = std::get_if<double>(&value))
        return *real;
    if (const auto* text = std::get_if<std::string>(&value))
        return QString::fromStdString(*text);
    return {};
}

QJsonArray jsonOf(const Cells& rows) {
    QJsonArray array;
    for (const std::vector<Value>& row : rows) {
        QJsonArray cells;
        for (const Value& cell : row)
            cells.append(jsonOf(cell));
        array.append(row.size() == 1 ? cells.at(0) : QJsonValue(cells));
    }
    return array;
}

QJsonArray jsonOf(const HeatMap& map) {
    QJsonArray grid;
    for (std::size_t y = 0; y < map.height; ++y) {
        QJsonArray row;
        for (std::size_t x = 0; x < map.width; ++x) {
            const double cell = map.cells[y * map.width + x];
            row.append(std::isnan(cell) ? QJsonValue() : QJsonValue(cell));
        }
        grid.append(row);
    }
    return grid;
}

QByteArray shown(const QJsonValue& value) {
    return QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact);
}

QJsonArray inAnyOrder(const QJsonArray& array) {
    std::multimap<QByteArray, QJsonValue> sorted;
    for (const QJsonValue entry : array)
        sorted.emplace(shown(entry.isArray() ? entry.toArray().at(0) : entry) +
                           (entry.isArray() ? shown(entry.toArray().at(1)) : ""),
                       entry);
    QJsonArray result;
    for (const auto& entry : sorted)
        result.append(entry.second);
    return result;
}

/// Numbers agree to a microsecond in a millisecond.
bool agree(const QJsonValue& a, const QJsonValue& b) {
    if (a.isDouble() && b.isDouble())
        return std::abs(a.toDouble() - b.toDouble()) < 0.0009;
    if (!a.isArray() || !b.isArray())
        return a == b;
    const QJsonArray left = a.toArray();
    const QJsonArray right = b.toArray();
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), agree);
}

/// The lines "name: value" of a text answer, as [name, value].
QJsonArray pairsIn(const QJsonValue& text) {
    QJsonArray pairs;
    for (const QString& line : text.toString().split('\n', Qt::SkipEmptyParts)) {
        QString name = line.section(": ", 0, -2);
        const QString value = line.section(": ", -1).remove(" s");
        bool isNumber = false;
        const double number = value.toDouble(&isNumber);
        pairs.append(QJsonArray{name.remove("run_time_of_").remove("run time of "),
                                isNumber ? QJsonValue(number) : QJsonValue(value)});
    }
    return pairs;
}

/// Version 7.1 of the package gives each text as a row of its own.
QJsonArray textsIn(const QJsonValue& list) {
    QJsonArray texts;
    for (const QJsonValue entry : list.toArray())
        texts.append(entry.isArray() ? entry[0] : entry);
    return texts;
}

double numberIn(const Value& value) {
    return jsonOf(value).toDouble();
}

/// Asks one database the questions in its expected file.
class Examiner {
public:
    explicit Examiner(const std::string& path)
        : m_trace(openProvenance(path)), m_file(spinnaker::provenanceOf(m_trace->sources[0])),
          m_time(panelOf(m_trace, "time")),
          m_unit(m_file->generation <= spinnaker::Generation::Tables ? 1e3 : 1e6) {
        if (m_file->schema.table("run_reset_mapping"))
            for (const auto& row : pick(sqlTableOf(m_trace, "run_reset_mapping"), {"n_run"}))
                m_begunRuns.insert(row[0]);
    }

    void corrected(const QJsonObject& entry) {
        const QString what = entry["what"].toString();
        const QJsonValue result = entry["result"];
        const std::string counter = entry["counter"].toString().toStdString();
        if (what == "total_ms") {
            expect(numberIn(sectionOf<Facts>(m_time, "totals").entries.at(0).second) / 1e6, result);
        } else if (what == "category_spans") {
            expect(spans(), result);
        } else if (what == "category_ms" || what == "algorithm_ms_by_category") {
            for (const QJsonValue row : result.toArray())
                expect(categorySum(row[0], row[1], what == "category_ms"), row[2]);
        } else if (what == "algorithm_ms_by_work") {
            for (const QString& work : result.toObject().keys())
                expect(sum("by_work", {"work", "total_ns"}, {work}), result[work]);
        } else if (what == "late_spikes") {
            Cells late = rows("cores", "late_spikes", {"x", "y", "p", "late_spikes"});
            std::sort(late.begin(), late.end());
            expect(jsonOf(late), result);
        } else if (what == "router_counters" || what == "core_counters") {
            expect(storedNames(what.section('_', 0, 0).toStdString()), result);
        } else if (what == "router_map" || what == "core_sum_map") {
            for (const char* value : {"latest", "total"})
                if (entry.contains(value))
                    expect(jsonOf(mapOf(counter, value)), entry[value]);
        } else {
            QFAIL("a question that this test does not know");
        }
    }

    void package(const QJsonObject& entry) {
        const QString call = entry["call"].toString();
        const QJsonArray args = entry["args"].toArray();
        const QJsonValue result = entry["result"];
        const std::string first = args.at(0).toString().toStdString();
        if (call.startsWith("get_per_") || call == "get_sum_chip_prov_details")
            plotterCall(call, first, entry);
        else if (call.contains("timer") || call.contains("run_time"))
            timerCall(call, args, entry);
        else if (call == "retreive_log_messages")
            expect(jsonOf(rows("log", "log", {"message"},
                               {{"level", std::to_string(args[0].toInt())}})),
                   result);
        else if (call == "messages")
            expect(jsonOf(rows("log", "reports", {"message"})), textsIn(result));
        else if (call == "get_cores_with_provenace")
            expect(namedCores(), result);
        else if (call == "get_router_by_chip" || call == "get_monitor_by_chip")
            expect(readings(call.contains("router") ? Scope::Router : Scope::Monitor, first),
                   result);
        else if (call.startsWith("get_provenance_for_"))
            expect(chipSums(args, call.endsWith("chip")), pairsIn(result));
        else if (call == "get_provenance")
            expect(inAnyOrder(flatValues(first)), inAnyOrder(pairsIn(result)));
        else if (call != "cores_with_late_spikes") // always has a corrected answer
            QFAIL("a question that this test does not know");
    }

    QByteArray question;

private:
    void expect(const QJsonValue& ours, const QJsonValue& theirs) const {
        QVERIFY2(agree(ours, theirs), question.left(200) + "\n ours " + shown(ours).left(300) +
                                          "\n want " + shown(theirs).left(300));
    }

    Cells rows(const char* panel, const char* section, const std::vector<std::string>& keys,
               const PanelSettings& settings = {}) const {
        return pick(sectionOf<Table>(panelOf(m_trace, panel, settings), section), keys);
    }

    /// The last of `keys`, in the row whose other keys are `wanted`.
    double sum(const char* section, const std::vector<std::string>& keys,
               const QJsonArray& wanted) const {
        for (const auto& row : pick(sectionOf<Table>(m_time, section), keys))
            if (std::equal(wanted.begin(), wanted.end(), row.begin(),
                           [](const QJsonValue& a, const Value& b) { return a == jsonOf(b); }))
                return numberIn(row.back()) / m_unit;
        return 0;
    }

    double categorySum(const QJsonValue& category, const QJsonValue& reset, bool whole) const {
        const std::string column = whole ? "total_ns" : "algorithms_ns";
        return reset.isDouble() ? sum("by_reset_and_category", {"category", "n_reset", column},
                                      {category, reset})
                                : sum("by_category", {"category", column}, {category});
    }

    /// The package's views lose the stages of a run that never began.
    bool packageSees(const Value& run) const {
        return !m_file->schema.table("run_reset_mapping") || m_begunRuns.contains(run);
    }

    void timerCall(const QString& call, const QJsonArray& args, const QJsonObject& entry) {
        const QJsonValue result = entry["result"];
        const QJsonValue name = entry.contains("stored_as") ? entry["stored_as"] : args.at(0);
        if (!call.contains("sum")) {
            const bool extraction = call.contains("extractor", Qt::CaseInsensitive);
            const std::vector<std::string> keys{"algorithm", "dur_ns", "n_run"};
            QJsonArray ours;
            for (const auto& row : extraction
                                       ? rows("runs", "buffer_extraction", keys)
                                       : rows("timers", "timers", keys,
                                              {{"algorithm", name.toString().toStdString()}}))
                if (packageSees(row[2]))
                    ours.append(QJsonArray{jsonOf(row[0]), numberIn(row[1]) / m_unit});
            if (call == "get_run_times") {
                QJsonArray theirs;
                for (const QJsonValue pair : pairsIn(result))
                    theirs.append(QJsonArray{pair[0], pair[1].toDouble() * 1e6});
                expect(inAnyOrder(ours), inAnyOrder(theirs));
            } else if (extraction && m_unit == 1e6) { // the package looks for the old name
                expect(ours.size(),
                       1.0 * std::count_if(m_file->timers.begin(), m_file->timers.end(),
                                           [](const spinnaker::Timer& timer) {
                                               return timer.algorithm == "Buffer extractor";
                                           }));
            } else {
                expect(ours, pairsIn(result));
            }
            return;
        }

        const bool whole = call.startsWith("get_category");
        const bool byWork = call.endsWith("work");
        const bool byAlgorithm = call.endsWith("algorithm");
        const double ours = byWork        ? sum("by_work", {"work", "total_ns"}, {name})
                            : byAlgorithm ? sum("by_algorithm", {"algorithm", "total_ns"}, {name})
                                          : categorySum(name, args.at(1), whole);
        const std::string text = name.toString().toStdString();
        double lost = 0;
        for (const spinnaker::Stage& stage : m_file->stages) {
            if (packageSees(spinnaker::valueOrNull(stage.run)) ||
                (args.size() > 1 && stage.reset != args[1].toInt()))
                continue;
            lost += whole && stage.category == text ? stage.recorded.value_or(0) / m_unit : 0;
            for (const std::size_t index : stage.timers) {
                const spinnaker::Timer& timer = m_file->timers[index];
                if (!whole && text == (byWork        ? timer.work
                                       : byAlgorithm ? timer.algorithm
                                                     : stage.category))
                    lost += timer.duration / m_unit;
            }
        }
        expect(agree(ours, result) ? ours : ours - lost, result);
    }

    void plotterCall(const QString& call, const std::string& text, const QJsonObject& entry) {
        const bool ofCores = call.contains("core") || call.contains("sum");
        if (call.endsWith("types")) {
            // Also fails on all but flat files, and counts a connector's false coordinates.
            QJsonArray theirs;
            for (const QJsonValue name : entry["result"].toArray())
                if (name != "Times_synaptic_delays_got_clipped")
                    theirs.append(name);
            if (!entry.contains("error"))
                expect(storedNames(ofCores ? "core" : "router"), theirs);
            return;
        }
        if (entry.contains("error")) {
            VERIFY_MENTIONS(errorOf([&] { mapOf(text, "latest"); }),
                            text == "Dropped" ? "several counters" : "no such counter");
            return;
        }
        // The package takes the largest of every reading of every name that holds the text.
        std::map<spinnaker::Place, double> largest;
        for (const auto& counter : m_file->counters(ofCores ? Scope::Core : Scope::Router).all())
            if (spinnaker::isLike("%" + text + "%", counter.name))
                for (const spinnaker::Reading& reading : counter.readings)
                    largest[reading.place] =
                        std::max(largest[reading.place], reading.number().value_or(0));
        HeatMap map = mapOf(text, "latest");
        for (double& cell : map.cells)
            cell *= 0; // keeps absent chips absent
        for (const auto& [place, value] : largest)
            map.cells.at(place.y * map.width + place.x) += value;
        expect(jsonOf(map), entry["result"][3]);
    }

    HeatMap mapOf(const std::string& counter, const char* value) const {
        PanelSettings settings{{"counter", counter}, {"value", value}};
        if (m_file->counters(Scope::Router).find(counter))
            settings["phase"] = "none";
        return sectionOf<HeatMap>(panelOf(m_trace, "map", settings), "map");
    }

    QJsonArray spans() const {
        std::multiset<std::pair<std::string, Nanos>> drawn;
        for (const Lane& lane : m_trace->lanes)
            for (const Row& row : lane.rows)
                row.forEach([&](const Slice& slice, std::size_t) {
                    drawn.emplace(m_trace->name(slice.label), slice.start);
                });
        Cells spans;
        for (const spinnaker::Stage& stage : m_file->stages)
            if (drawn.contains({stage.category, stage.range.begin}))
                spans.push_back(
                    {spinnaker::valueOrNull(stage.id), stage.category, stage.range.begin / 1e6,
                     stage.recorded ? Value(stage.range.length() / 1e6) : Value(),
                     spinnaker::valueOrNull(stage.run), spinnaker::valueOrNull(stage.reset)});
        return jsonOf(spans);
    }

    QJsonArray storedNames(const std::string& scope) const {
        std::set<std::vector<Value>> names;
        for (const auto& row :
             pick(sqlTableOf(m_trace, "spinnaker_counter"), {"scope", "phase", "name"}))
            if (row[0] == Value(scope))
                names.insert(
                    {displayText(row[1], ColumnKind::Text) + std::get<std::string>(row[2])});
        return jsonOf(Cells(names.begin(), names.end()));
    }

    /// The package's view in the tables generation loses the cores that have no name.
    QJsonArray namedCores() const {
        Cells cores = rows("cores", "cores", {"core_name", "x", "y", "p"});
        if (m_file->generation == spinnaker::Generation::Tables)
            std::erase_if(cores, [](const auto& row) { return row[0] == Value(); });
        return jsonOf(cores);
    }

    /// The package wants the exact stored name.
    QJsonArray readings(Scope scope, const std::string& storedName) const {
        for (const spinnaker::Counter& counter : m_file->counters(scope).all())
            if (counter.storedName == storedName)
                return jsonOf(rows("values", "values", {"x", "y", "value"},
                                   {{"counter", counter.name},
                                    {"phase", counter.phase.empty() ? "none" : counter.phase},
                                    {"readings", "true"}}));
        return {};
    }

    /// The package adds every reading, also of running totals.
    QJsonArray chipSums(const QJsonArray& at, bool withCores) const {
        const spinnaker::Place chip = spinnaker::Place::at(at[0].toInt(), at[1].toInt()).value();
        const PanelSettings settings{{"x", std::to_string(chip.x)}, {"y", std::to_string(chip.y)}};
        std::map<std::string, double> sums;
        for (const auto& row : rows("chip", "router", {"phase", "name", "total"}, settings)) {
            const spinnaker::Counter* counter =
                m_file->counters(Scope::Router)
                    .find(std::get<std::string>(row[1]), displayText(row[0], ColumnKind::Text));
            double& total = sums[counter->storedName] = counter->adds ? numberIn(row[2]) : 0;
            for (const spinnaker::Reading& reading : counter->readings)
                total += !counter->adds && reading.place == chip ? reading.number().value_or(0) : 0;
        }
        if (withCores)
            for (const spinnaker::Counter& counter : m_file->counters(Scope::Core).all())
                for (const spinnaker::Reading& reading : counter.readings)
                    if (reading.place.chip() == chip)
                        sums[counter.name] += reading.number().value_or(0);
        Cells pairs;
        for (const auto& [name, total] : sums)
            pairs.push_back({name, total});
        return jsonOf(pairs);
    }

    QJsonArray flatValues(const std::string& pattern) const {
        Cells all = rows("versions", "versions", {"description", "version"});
        for (const auto& row : rows("power", "other", {"description", "value"}))
            all.push_back(row);
        for (const auto& row : rows("timers", "timers", {"algorithm", "dur_ns"}))
            all.push_back({row[0], numberIn(row[1]) / m_unit});
        std::erase_if(all, [&](const auto& row) {
            return !spinnaker::isLike(pattern, std::get<std::string>(row[0]));
        });
        return jsonOf(all);
    }

    TracePtr m_trace;
    spinnaker::ProvenancePtr m_file;
    PanelContent m_time;
    double m_unit; // nanoseconds in the unit of the package's answers
    std::set<Value> m_begunRuns;
};

} // namespace

class SpinnakerSamplesTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { REQUIRE_SHARED(); }

    void answers_data() {
        QTest::addColumn<QString>("sample");
        for (const QFileInfo& file :
             QDir(sharedPath("samples/spinnaker/expected").c_str()).entryInfoList({"*.json"}))
            QTest::newRow(qPrintable(file.baseName())) << file.baseName();
    }

    void answers() {
        QFETCH(QString, sample);
        const std::string root = sharedPath("samples/spinnaker/");
        const std::string folder = root + sample.toStdString();
        const QJsonDocument expected = QJsonDocument::fromJson(QByteArray::fromStdString(
            readFile(fmt::format("{}expected/{}.json", root, sample.toStdString()))));
        const QJsonObject files = expected["files"].toObject();
        for (const QString& path : files.keys()) {
            Examiner examiner(folder + "/" + path.toStdString());
            for (const QJsonValue entry : files[path]["corrected"].toArray()) {
                examiner.question = shown(entry);
                examiner.corrected(entry.toObject());
            }
            for (const QJsonValue entry : files[path]["package"].toArray()) {
                examiner.question = shown(entry["call"]) + shown(entry["args"]);
                examiner.package(entry.toObject());
            }
        }

        const TracePtr whole = openProvenance(folder);
        QVERIFY(!whole->diagnostics.hasWarnings());
        QCOMPARE(std::ssize(whole->sources), files.size());
        for (const Source& source : whole->sources)
            QCOMPARE(jsonOf(source.meta.front().second), expected["generation"]);
        for (const Panel& panel : spinnakerFormat().panels(whole, {0}))
            QVERIFY2(!panel.compute({}, {}).sections.empty(), panel.key.c_str());
    }
};

QTEST_GUILESS_MAIN(SpinnakerSamplesTest)
#include "spinnaker_samples_test.moc"
