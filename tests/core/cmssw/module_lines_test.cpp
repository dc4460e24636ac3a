#include "core/formats/cmssw/log/chunk.h"

#include <QTest>
#include <fmt/format.h>
#include <random>

using namespace stallview::cmssw;

namespace {

QString stepsIn(Chunk& chunk, std::string text) {
    Dialect dialect;
    dialect.phases.fill(Phase::StreamBeginRun);
    chunk.steps.clear();
    chunk.events.clear();
    chunk.remarks.clear();
    chunk.text = std::move(text);
    parseRecords(dialect, chunk);
    std::string result = fmt::format("{} lines", chunk.lineCount);
    for (const Step& step : chunk.steps)
        result +=
            fmt::format("; {} {} {} {} {} {} {}", step.time, step.row, step.subject, step.slot,
                        static_cast<int>(step.action), static_cast<int>(step.phase), step.flags);
    for (const Remark& remark : chunk.remarks)
        result += fmt::format("; remark {} on line {}", static_cast<int>(remark.kind), remark.line);
    return QString::fromStdString(result);
}

std::string randomLine(std::mt19937& random) {
    const auto number = [&](unsigned longest) {
        std::string digits = " ";
        for (auto count = 1 + random() % longest; count > 0; --count)
            digits += static_cast<char>('0' + random() % 10);
        return digits;
    };
    constexpr std::string_view kLetters = "MmMmppAaRrNnqSE";
    std::string line(1, kLetters[random() % kLetters.size()]);
    line += number(5);
    line += number(5);
    if (random() % 2 == 0)
        line += random() % 4 == 0 ? number(2) : " 0";
    line += number(17);
    constexpr std::string_view kOtherBytes = " -/:0x\r\t\xB0";
    if (random() % 4 == 0)
        line[random() % line.size()] = kOtherBytes[random() % kOtherBytes.size()];
    return line + (random() % 4 == 0 ? "\r\n" : "\n");
}

} // namespace

class ModuleLinesTest : public QObject {
    Q_OBJECT

private slots:
    void readsUpToAnotherKindOfLine();
    void agreesWithTheGeneralParser();
};

void ModuleLinesTest::readsUpToAnotherKindOfLine() {
    const std::string text = "p 3 278 92\nm 12 7 0 888470081123\r\nM 1 2 1 5\n" +
                             std::string(ModuleLines::kPadding, '\0');
    std::vector<Step> steps;
    const char* rest = ModuleLines().read(text.data(), steps);
    if (!ModuleLines::isSupported()) {
        QVERIFY(rest == text.data() && steps.empty());
        return;
    }
    QCOMPARE(rest, "M 1 2 1 5\n");
    QCOMPARE(steps.size(), 2U);
    QVERIFY(steps[0].action == Action::Ready && !steps[0].has(Step::Finish));
    QVERIFY(steps[0].row == 3 && steps[0].subject == 278 && steps[0].time == 92);
    QVERIFY(steps[1].action == Action::Call && steps[1].has(Step::Finish));
    QVERIFY(steps[1].row == 12 && steps[1].subject == 7 && steps[1].time == 888'470'081'123);
}

void ModuleLinesTest::agreesWithTheGeneralParser() {
    std::mt19937 random(1);
    Chunk chunk;
    for (int round = 0; round < 5000; ++round) {
        std::string plain;
        std::string indented; // which only the most general path reads
        for (int count = 0; count < 10; ++count) {
            const std::string line = randomLine(random);
            plain += line;
            indented += "  " + line;
        }
        const QString expected = stepsIn(chunk, indented);
        QCOMPARE(stepsIn(chunk, plain), expected);
    }
}

QTEST_GUILESS_MAIN(ModuleLinesTest)
#include "module_lines_test.moc"
