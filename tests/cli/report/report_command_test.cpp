#include "core/base/error.h"
#include "core/formats/registry.h"
#include "core/report/report.h"
#include "core/report/report_html.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/sample_sections.h"
#include "tests/support/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>
#include <fmt/format.h>

using namespace stallview;
using namespace stallview::test;

class ReportCommandTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    static QJsonObject parsed(const std::string& json) {
        return QJsonDocument::fromJson(QByteArray::fromStdString(json)).object();
    }
    static Report sampleReport() {
        const auto fine = [](const PanelSettings&, const Job&) {
            return PanelContent{{}, sampleSections()};
        };
        const auto broken = [](const PanelSettings&, const Job&) -> PanelContent {
            throw Error("no power table");
        };
        return makeReport(Trace{}, 0, {{"power", "Power", broken}, {"all", "All", fine}});
    }
    /// A Chrome trace of slices one after another, with durations in microseconds.
    std::string traceOf(const std::string& name,
                        const std::vector<std::pair<std::string, int>>& slices) const;

private slots:
    void jsonHoldsEverySectionAndAFailureOnlyItsPanel() {
        const QJsonValue panels = parsed(toJson(sampleReport()))["panels"];
        QCOMPARE(panels["power"]["error"].toString(), "no power table");
        const QJsonValue sections = panels["all"]["sections"];
        QCOMPARE(sections["job"]["threads"].toInt(), 8);
        QVERIFY(sections["job"]["power"].isNull());
        QCOMPARE(sections["findings"][0]["severity"].toString(), "problem");
        QCOMPARE(sections["modules"][1]["total_ns"].toInt(), 26'000'000);
        QCOMPARE(sections["sizes"]["series"][1]["values"][1].toInt(), 950);
        QCOMPARE(sections["rate"]["x"].toArray().size(), 100);
        QCOMPARE(sections["map"]["cells"][2][3].toInt(), 6);
        QVERIFY(sections["map"]["cells"][7][0].isNull());
    }

    void namesStayTextAndCutTablesSaySo() {
        Report report = sampleReport();
        limitRows(report, 10);
        const std::string text = toText(report, 10);
        const std::string html = toHtml(report, {[](const Section&) { return "<svg/>"; }});
        for (const std::string& output : {text, html}) {
            QVERIFY(!mentions(output, "\x1b"));
            QVERIFY(mentions(output, "module 9") && !mentions(output, "module 10"));
            QVERIFY(mentions(output, "The first 10 of 30 rows") &&
                    mentions(output, "no power table"));
        }
        QVERIFY(mentions(text, "<b>x</b>"));
        QVERIFY(!mentions(html, "<b>x</b>") && mentions(html, "&lt;b&gt;x"));
    }

    void aColumnOfTextHasOneUnit() {
        Table table{{{"total_ns", "Total", ColumnKind::Duration}}};
        table.rows = {{Value(1'500'000'000L)}, {Value(12'000'000L)}};
        const std::string text = toText(std::vector<Section>{{"totals", "", table}}, 0, 0);
        QVERIFY(mentions(text, "1,500 ms") && mentions(text, "12.0 ms"));
    }

    void everyDemoReportsInEveryForm() {
        for (const Format* format : allFormats()) {
            const auto demo = format->demo();
            if (!demo)
                continue;
            const Scratch folder;
            const std::string input = demo->write(folder.path());
            const Outcome json =
                runStallview({"report", input, "--json", "-o", m_scratch.path("r.html")});
            QVERIFY2(json.status == 0, json.err.c_str());
            const QJsonObject panels = parsed(json.out)["panels"].toObject();
            QVERIFY(panels.size() > 1 &&
                    panels["trace"]["sections"]["summary"]["slices"].toInt() > 0);
            const std::string html = readFile(m_scratch.path("r.html"));
            QVERIFY(mentions(html, "<svg") && !mentions(html, "<script") &&
                    !mentions(html, "<?xml"));
            const std::string text = runStallview({"report", input}).out;
            for (const QJsonValue panel : panels)
                QVERIFY(mentions(text, panel["title"].toString().toStdString()));
            QCOMPARE(runStallview({"report", input, "-o", m_scratch.path("r.pdf")}).status, 0);
            const std::string pdf = readFile(m_scratch.path("r.pdf"));
            QVERIFY(pdf.starts_with("%PDF") && mentions(pdf, "/FontFile") &&
                    !mentions(pdf, "/Count 1\n"));
        }
    }

    void findingsArePrintedOnceAndStayInJson() {
        for (const char* demo : {"darshan", "spinnaker"}) {
            const QJsonValue panels =
                parsed(runStallview({"report", "--demo", demo, "--json"}).out)["panels"];
            const QString title = panels["findings"]["sections"]["findings"][0]["title"].toString();
            QVERIFY(!title.isEmpty());
            const QString text =
                QString::fromStdString(runStallview({"report", "--demo", demo}).out).simplified();
            QCOMPARE(text.count("* Problem: " + title) + text.count("* Warning: " + title), 1);
        }
    }

    void jsonGivesTheSettingsThatAUserWouldType() {
        const auto settings = [](const char* demo, const QString& panel) {
            return parsed(runStallview(
                              {"report", "--demo", demo, "--json", "--panel", panel.toStdString()})
                              .out)["panels"][panel]["settings"]
                .toObject();
        };
        QCOMPARE(settings("spinnaker", "chip").value("x"), "0");
        QCOMPARE(settings("darshan", "files").value("limit"), "");
    }

    void everyKernelIsListedOrTheReportSaysSo() {
        std::string events;
        for (int i = 1; i <= 12; ++i)
            events += fmt::format(R"({}{{"ph":"X","cat":"kernel","name":"k{}x","pid":0,"tid":7,)"
                                  R"("ts":{},"dur":{}}})",
                                  i > 1 ? "," : "", i, 100 * i, 50 - i);
        const std::string path = m_scratch.write("kernels.json", '[' + events + ']');
        for (const std::string& all : {runStallview({"report", path, "--rows", "0"}).out,
                                       runStallview({"report", path, "--panel", "kernels"}).out})
            QVERIFY(mentions(all, "k12x") && !mentions(all, "Only the"));
        QVERIFY(mentions(runStallview({"report", path}).out, "Only the 10 kernels"));
        const std::string few =
            runStallview({"report", path, "--panel", "kernels", "--set", "limit=3"}).out;
        QVERIFY(mentions(few, "k3x") && !mentions(few, "k4x"));
    }

    void aChartInTextHasOnlyTheDigitsThatTellItsPointsApart() {
        const LineChart chart{.x = {894'270'729, 1'056'865'407, 1'219'460'085},
                              .series = {{.values = {11.266179, 11.251758, 11.672244}}},
                              .xAxis = {"Time", ColumnKind::Time},
                              .yAxis = {"Rate", ColumnKind::Real}};
        const std::string text = toText(std::vector<Section>{{"rate", "", chart}}, 0, 0);
        QVERIFY2(mentions(text, "0.894 s") && mentions(text, "1.057 s") &&
                     mentions(text, "11.25\n"),
                 text.c_str());
    }

    void anUnknownActionListsTheKnownOnes() {
        const Outcome outcome = runStallview(
            {"--demo", "--action", "nothing", "--screenshot", m_scratch.path("w.png")});
        QCOMPARE(outcome.status, 2);
        QVERIFY2(mentions(outcome.err, " darkTheme, ") && mentions(outcome.err, " finding1, "),
                 outcome.err.c_str());
    }

    void aLowerThresholdIsAdvisedOnlyIfItWouldHelp() {
        const std::string text =
            runStallview({"stalls", traceOf("busy.json", {{"work", 100}})}).out;
        QVERIFY2(mentions(text, "none at any threshold") && !mentions(text, "Lower"), text.c_str());
    }

    void everyListedChoiceCanBeSet() {
        int tried = 0;
        for (const Format* format : allFormats()) {
            const auto demo = format->demo();
            if (!demo)
                continue;
            const Scratch folder;
            const std::string input = demo->write(folder.path());
            const QJsonObject panels =
                parsed(runStallview({"report", input, "--list", "--json"}).out)["panels"]
                    .toObject();
            for (const QString& panel : panels.keys()) {
                const QJsonObject choices = panels[panel]["choices"].toObject();
                for (const QString& key : choices.keys()) {
                    const QJsonArray all = choices[key].toArray();
                    if (all.isEmpty())
                        continue;
                    const QString value = all.last().toString();
                    const Outcome outcome =
                        runStallview({"report", input, "--json", "--panel", panel.toStdString(),
                                      "--set", (key + '=' + value).toStdString()});
                    QVERIFY2(outcome.status == 0, outcome.err.c_str());
                    const QJsonValue answer = parsed(outcome.out)["panels"];
                    QCOMPARE(answer.toObject().size(), 1);
                    QCOMPARE(answer[panel]["settings"][key].toString(), value);
                    ++tried;
                }
            }
        }
        QVERIFY(tried > 0);
    }

    void wrongUsageIsRefused() {
        const std::string trace = traceOf("t.html", {{"work", 10}});
        const std::vector<std::vector<std::string>> wrong = {
            {"report", trace, "--panel", "nothing"},
            {"report", trace, "--set", "nothing=1"},
            {"report", trace, "--set", "bare"},
            {"report", trace, "--rows", "few"},
            {"report", trace, "-o", "r.docx"},
            {"compare", trace},
            {"compare", trace, trace, "--fail-above", "much"},
            {"compare", trace, trace, "-o", "c.bmp"}};
        for (const auto& words : wrong)
            QVERIFY2(runStallview(words).status == 2, words.back().c_str());
        const std::string before = readFile(trace);
        QVERIFY(runStallview({"report", trace, "-o", trace}).status > 0);
        QCOMPARE(readFile(trace), before);
    }

    void compareIsAGate() {
        const std::string a = traceOf("a.json", {{"load", 500}, {"solve", 1000}, {"old", 300}});
        const std::string b = traceOf("b.json", {{"load", 500}, {"solve", 1300}});
        const Outcome failed = runStallview({"compare", a, b, "--json", "--fail-above", "10"});
        QCOMPARE(failed.status, 3);
        QVERIFY(mentions(failed.err, "solve"));
        const QJsonValue rows = parsed(failed.out)["rows"];
        QCOMPARE(rows[0]["name"].toString(), "solve");
        QCOMPARE(rows[0]["b_total_ns"].toInt(), 1'300'000);
        QCOMPARE(rows[2]["verdict"].toString(), "vanished");
        QCOMPARE(runStallview({"compare", a, b, "--fail-above", "30"}).status, 0);
        QVERIFY(runStallview({"compare", a, b, "--csv"})
                    .out.starts_with("name,a_total_ns,b_total_ns,a_stalled_ns,b_stalled_ns,"));
    }

    void compareDrawsAFigureAndRefusesMixedFormats() {
        const std::string a = traceOf("a.json", {{"solve", 1000}});
        const std::string b = traceOf("b.json", {{"solve", 1300}});
        QCOMPARE(runStallview({"compare", a, b, "-o", m_scratch.path("c.svg")}).status, 0);
        const std::string svg = readFile(m_scratch.path("c.svg"));
        QVERIFY(mentions(svg, "A: a.json") && mentions(svg, "B: b.json") && mentions(svg, "+30"));

        const Scratch folder;
        const std::string other =
            formatOf(Trace{.format = "cmssw"}).demo().value().write(folder.path());
        const Outcome mixed = runStallview({"compare", a, other});
        QCOMPARE(mixed.status, 1);
        QVERIFY(mentions(mixed.err, "unrelated formats"));
    }
};

std::string
ReportCommandTest::traceOf(const std::string& name,
                           const std::vector<std::pair<std::string, int>>& slices) const {
    std::string json;
    int now = 0;
    for (const auto& [slice, duration] : slices) {
        json += fmt::format(R"({}{{"ph":"X","pid":1,"tid":1,"name":"{}","ts":{},"dur":{}}})",
                            json.empty() ? "[" : ",", slice, now, duration);
        now += duration;
    }
    return m_scratch.write(name, json + "]");
}

QTEST_GUILESS_MAIN(ReportCommandTest)
#include "report_command_test.moc"
