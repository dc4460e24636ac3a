#include "core/io/decoded_stream.h"
#include "tests/core/io/packing.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <QTest>
#include <random>

using namespace stallview;
using namespace stallview::test;

class DecodingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data();
    void readsEveryMember();
    void readsAStreamThatGrowsByteByByte();
    void keepsWhatPrecedesACut();
    void neverPassesDamageInSilence();
    void reportsTrailingBytes();
    void undoesEncodingsInside();
    void limitsRepeatedCompression();
};

namespace {

struct Decoded {
    std::string text;
    std::optional<Damage> damage;
};

void drainInto(std::string& text, ByteSource& source, std::size_t step) {
    std::string buffer(step, '\0');
    while (const std::size_t count = source.read(buffer))
        text.append(buffer, 0, count);
}

Decoded decodeAll(std::string bytes, std::size_t step = 5000) {
    MemorySource source(std::move(bytes));
    Lookahead stored(source);
    DecodedStream stream(stored, {});
    Decoded decoded;
    drainInto(decoded.text, stream.bytes(), step);
    decoded.damage = stream.damage(true);
    return decoded;
}

std::string numberedLines(int count) {
    std::mt19937 random(1);
    std::string text;
    for (int i = 0; i < count; ++i)
        text += "line " + std::to_string(i) + " holds " + std::to_string(random()) + "\n";
    return text;
}

std::string packedByRow(const std::string& bytes) {
    QFETCH_GLOBAL(QString, command);
    const Scratch scratch;
    scratch.write("a name for the header", bytes);
    return filtered(command.toStdString() + " -c 'a name for the header'", {}, scratch.path());
}

} // namespace

void DecodingTest::initTestCase_data() {
    QTest::addColumn<QString>("command");
    for (const char* command : {"gzip", "zstd -q", "xz -1", "bzip2 -1"})
        QTest::newRow(command) << command;
}

void DecodingTest::readsEveryMember() {
    const std::string text = numberedLines(20'000);
    const std::string members = packedByRow(text) + packedByRow("") + std::string(12, '\0') +
                                packedByRow("end") + std::string(512, '\0');
    for (const std::size_t step : {7, 4096, 1 << 20}) {
        const Decoded decoded = decodeAll(members, step);
        QVERIFY(decoded.text == text + "end");
        QVERIFY(!decoded.damage);
    }
}

void DecodingTest::readsAStreamThatGrowsByteByByte() {
    const std::string text = numberedLines(100);
    const std::string member = packedByRow(text);
    MemorySource source(member);
    Lookahead stored(source);
    DecodedStream stream(stored, {});
    std::string found;
    for (const char byte : member + member) {
        source.append({&byte, 1});
        drainInto(found, stream.bytes(), 100);
        QVERIFY(!stream.damage(false));
    }
    QVERIFY(found == text + text + text);
    QVERIFY(!stream.damage(true));
}

void DecodingTest::keepsWhatPrecedesACut() {
    const std::string text = numberedLines(30'000);
    const std::string packed = packedByRow(text);
    for (const std::size_t size : {std::size_t{11}, packed.size() / 2, packed.size() - 1}) {
        const Decoded decoded = decodeAll(packed.substr(0, size));
        QVERIFY(text.starts_with(decoded.text));
        QVERIFY(size < 100 || decoded.text.size() > text.size() / 4);
        QVERIFY(decoded.damage && decoded.damage->message.ends_with("is cut off before its end"));
    }
}

void DecodingTest::neverPassesDamageInSilence() {
    const std::string text = numberedLines(300);
    const std::string packed = packedByRow(text);
    std::mt19937 random(7);
    for (std::size_t offset = kCodecMagicBytes; offset < packed.size();
         offset += 1 + random() % 8) {
        std::string broken = packed;
        broken[offset] = static_cast<char>(broken[offset] ^ (1 + random() % 255));
        const Decoded decoded = decodeAll(broken);
        QVERIFY2(decoded.damage || decoded.text == text, std::to_string(offset).c_str());
    }
}

void DecodingTest::reportsTrailingBytes() {
    const Decoded decoded = decodeAll(packedByRow("the trace") + "Segmentation fault\n");
    QCOMPARE(decoded.text, "the trace");
    QVERIFY(decoded.damage && decoded.damage->message.starts_with("other bytes follow"));
}

void DecodingTest::undoesEncodingsInside() {
    std::string text = "plain start, ";
    for (int i = 0; i < 20'000; ++i)
        text += "é€😀xy";
    const std::string marked = "\xef\xbb\xbf" + text;
    QVERIFY(decodeAll(packedByRow(marked)).text == text);
    for (const std::string encoding : {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
        const std::string convert = "iconv -f UTF-8 -t " + encoding;
        QVERIFY(decodeAll(packedByRow(filtered(convert, marked)), 3).text == text);
    }
    QCOMPARE(decodeAll(std::string("\xff\xfex\0\x00\xd8y\0", 8)).text, "x\xef\xbf\xbdy");
}

void DecodingTest::limitsRepeatedCompression() {
    const std::string twice = gzipped(packedByRow("inside"));
    QCOMPARE(decodeAll(twice).text, "inside");
    QCOMPARE(errorOf([&] { decodeAll(gzipped(gzipped(gzipped(twice)))); }),
             "the file is compressed more than 4 times over");
}

QTEST_GUILESS_MAIN(DecodingTest)
#include "decoding_test.moc"
