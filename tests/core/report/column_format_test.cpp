#include "core/report/column_format.h"

#include <QTest>

using namespace stallview;

class ColumnFormatTest : public QObject {
    Q_OBJECT

    static QString shown(ColumnKind kind, const std::vector<Value>& cells, Nanos origin = 0) {
        Table table{{{"", "", kind}}};
        for (const Value& cell : cells)
            table.rows.push_back({cell});
        const ColumnFormat format = columnFormats(table, origin).front();
        QStringList texts;
        for (const Value& cell : cells)
            texts += QString::fromStdString(printedCell(cell, format));
        return texts.join('|');
    }

private slots:
    void aColumnHasOneUnitAndFewDigits() {
        QCOMPARE(shown(ColumnKind::Duration,
                       {1'503'400'000L, 463'210'000L, 12'060'000L, 19'000L, 7L, {}}),
                 "1,503 ms|463 ms|12.1 ms|0.019 ms|<0.0001 ms|");
        QCOMPARE(shown(ColumnKind::Duration, {780 * kSecond, 2'000'000L, 3'000'000L}),
                 "780 s|0.002 s|0.003 s");
        QCOMPARE(shown(ColumnKind::Duration, {25'788'000'000L, 294'000'000L}), "25.8 s|0.294 s");
        QCOMPARE(shown(ColumnKind::Duration, {25'788'000'000L, 3'000'000L, 400'000L}),
                 "25.8 s|0.003 s|0.0004 s");
        QCOMPARE(shown(ColumnKind::Duration, {12'000 * kSecond, 90 * kSecond}), "200 min|1.50 min");
        QCOMPARE(shown(ColumnKind::Bytes, {40'000L, 12L}), "39.1 KiB|0.012 KiB");
        QCOMPARE(shown(ColumnKind::Bytes, {0L, 1L << 19, 3L << 20, 1L << 31}),
                 "0 MiB|0.500 MiB|3.00 MiB|2,048 MiB");
        QCOMPARE(shown(ColumnKind::Real, {164.993567, 0.009828123}), "165|0.009828");
    }

    void timesKeepTheDigitsThatTellThemApart() {
        QCOMPARE(shown(ColumnKind::Time, {1'250'400'000L, 12'503'117'000L}, kSecond),
                 "0.25 s|11.50 s");
        QCOMPARE(shown(ColumnKind::Time, {12'503'117'000L, 12'503'142'000L}),
                 "12.503117 s|12.503142 s");
    }

    void onlyLongSymbolsAreShortened() {
        const std::string path =
            "/scratch/project/a very long folder name/another one (copy)/output.h5";
        QCOMPARE(shown(ColumnKind::Text, {path}), QString::fromStdString(path));
        QCOMPARE(shown(ColumnKind::Text,
                       {"void at::native::reduce_kernel<512, at::native::MeanOps<float>>(int)"}),
                 "reduce_kernel<MeanOps>");
    }
};

QTEST_GUILESS_MAIN(ColumnFormatTest)
#include "column_format_test.moc"
