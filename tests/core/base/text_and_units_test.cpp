#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/write/table_writer.h"
#include "tests/support/traces.h"

#include <QTest>
#include <algorithm>
#include <random>

using namespace stallview;
using stallview::test::errorOf;

class TextAndUnitsTest : public QObject {
    Q_OBJECT
private slots:
    void durationsRoundToFourDigits();
    void decimalsAreExact();
    void timesInEveryForm();
    void badQuantitiesSayWhatToGive();
    void textStaysText();
    void naturalOrder();
    void sortingKeepsEqualRecordsInOrder();
};

void TextAndUnitsTest::durationsRoundToFourDigits() {
    QCOMPARE(formatDuration(142'000'000), "142 ms");
    QCOMPARE(formatDuration(1'503'449'000), "1.503 s");
    QCOMPARE(formatDuration(999'960), "1 ms");
    QCOMPARE(formatDuration(-30'000), "-30 µs");
    QCOMPARE(formatDuration(7'500 * kSecond), "2 h 05 min");
    QCOMPARE(formatExactDuration(12'503'117'000), "12.503117 s");
    QCOMPARE(formatWallClock(1'709'648'402'370'000'000), "2024-03-05 14:20:02.37 UTC");
    QCOMPARE(formatCount(-1'234'567), "-1,234,567");
    QCOMPARE(formatBytes(1'572'864), "1.5 MiB");
}

void TextAndUnitsTest::decimalsAreExact() {
    QCOMPARE(parseScaled("1712195495519689.047", 3), 1'712'195'495'519'689'047);
    QCOMPARE(parseScaled("1.0005", 3), 1001);
    QCOMPARE(parseScaled("-1.5E-1", 3), -150);
    QCOMPARE(parseScaled("0e999999999999", 3), 0);
    for (const char* bad : {"", ".", "1e", "1,5", "1e19", "0x10"})
        QVERIFY2(!parseScaled(bad, 0), bad);
}

void TextAndUnitsTest::timesInEveryForm() {
    QCOMPARE(parseTime("250ms", 7), 250'000'007);
    QCOMPARE(parseTime(" 1.5 min", 0), 90 * kSecond);
    QCOMPARE(parseTime("0", 7), 7);
    QCOMPARE(parseTime("@1591160699000000us", 7), 1'591'160'699 * kSecond);
    QCOMPARE(parseTime("2020-06-03T05:04:59Z", 7), 1'591'160'699 * kSecond);
    QCOMPARE(parseTime("2020-06-03 07:04:59,25+02:00", 7), 1'591'160'699'250'000'000);
    QCOMPARE(parseTime("2020-06-03", 7), 1'591'142'400 * kSecond);
    QCOMPARE(parseTime("2020-06-03T00:00-0030", 7), 1'591'144'200 * kSecond);
    QCOMPARE(parseByteSize("1.5GiB"), 1'610'612'736U);
}

void TextAndUnitsTest::badQuantitiesSayWhatToGive() {
    const auto timeError = [](const char* text) {
        return QString::fromStdString(errorOf([text] { static_cast<void>(parseTime(text, 0)); }));
    };
    QVERIFY(timeError("250").contains("such as 250ms"));
    QVERIFY(timeError("1e30s").contains("too long"));
    for (const char* date : {"2023-02-29", "2023-02-28 25:00", "9999-01-01"})
        QVERIFY2(timeError(date).contains("no such date"), date);
    QVERIFY(errorOf([] { static_cast<void>(parseByteSize("4X")); }).find("such as 512M") !=
            std::string::npos);
}

void TextAndUnitsTest::textStaysText() {
    QCOMPARE(printable("a\x1b[31m\n\xc2\x9b\xff é"), "a\\x1b[31m\\n\\x9b\xEF\xBF\xBD é");
    QCOMPARE(escapedMarkup("<b a='&'>"), "&lt;b a=&#39;&amp;&#39;&gt;");
    QCOMPARE(elided("ééééééééééxyz", 7), "éééé…yz");
    std::string json;
    appendJsonString(json, "\"\\\x01\x7f");
    QCOMPARE(json, "\"\\\"\\\\\\u0001\\u007f\"");
    std::string csv;
    appendCsvRow(csv, std::array<Value, 6>{"=1+1", "kernel<float, 4>", "say \"hi\"", "-5",
                                           std::int64_t{-5}, Value()});
    QCOMPARE(csv, "'=1+1,\"kernel<float, 4>\",\"say \"\"hi\"\"\",-5,-5,\n");
}

void TextAndUnitsTest::naturalOrder() {
    std::vector<std::string> names{"rank 10", "Rank 3", "rank 2", "rank", "rank 002x"};
    std::sort(names.begin(), names.end(), naturalLess);
    QVERIFY(names ==
            (std::vector<std::string>{"rank", "rank 2", "rank 002x", "Rank 3", "rank 10"}));
}

void TextAndUnitsTest::sortingKeepsEqualRecordsInOrder() {
    using Record = std::pair<unsigned, std::string>;
    std::minstd_rand random(1);
    for (std::vector<Record> records; records.size() < 100;
         records.emplace_back(random() % 7, std::to_string(records.size()))) {
        std::vector<Record> expected = records;
        std::ranges::stable_sort(expected, std::greater(), &Record::first);
        std::vector<Record> sorted = records;
        stableSort(sorted, std::greater(), &Record::first);
        QVERIFY(sorted == expected);
    }
}

QTEST_GUILESS_MAIN(TextAndUnitsTest)
#include "text_and_units_test.moc"
