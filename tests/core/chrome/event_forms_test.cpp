#include "core/formats/chrome/event_forms.h"
#include "core/formats/chrome/event_parser.h"
#include "tests/core/chrome/chrome_fixtures.h"

#include <random>

using namespace stallview;
using namespace stallview::chrome;
using namespace stallview::test;

namespace {

/// A form is looked up only if another event follows.
std::string followed(const std::string& event) {
    return event + json(",\n{'ph':'i','name':'next'}");
}

const EventForms::Form* formOf(EventForms& forms, const std::string& event) {
    std::string text = followed(event);
    return forms.find(padded(text));
}

/// Parses `event` as the reader does before it has a form to go by.
bool teach(EventForms& forms, const std::string& event) {
    std::string text = followed(event);
    FieldPlaces places;
    return forms.find(padded(text)) == nullptr && places.read(text.data()) == event.size() &&
           forms.learn(text, places);
}

/// All that `parser` makes of `text`.
std::string parsedBy(EventParser& parser, std::string text) {
    std::string result = std::to_string(parser.parse(padded(text), 0));
    const JsonBatch& batch = parser.batch();
    const std::unique_ptr<ArgumentReader> arguments = batch.arguments.reader();
    for (const Event& event : batch.events) {
        const TrackKey& track = batch.tracks[event.track];
        result += fmt::format("\n{} {}+{} {} {}/{} {}", static_cast<int>(event.kind), event.time,
                              event.duration, event.key, track.pid, track.name,
                              event.arguments != 0 ? arguments->json(event.arguments) : "");
        if (event.kind != Event::Kind::Counter)
            result += batch.labels[event.label].name + batch.labels[event.label].category;
    }
    for (const MetadataEvent& event : batch.metadata)
        result += "\n" + event.name + event.pid + event.tid + event.arguments;
    for (const Diagnostic& diagnostic : batch.diagnostics.all())
        result += fmt::format("\n{} {}", diagnostic.count, diagnostic.message);
    return result;
}

} // namespace

class EventFormsTest : public QObject {
    Q_OBJECT

private slots:
    void findsMembersUnderOtherDigits();
    void tellsApartWhatIsNoDigit();
    void goesOnLearningWhenFull();
    void knownFormsChangeNoResult();
};

void EventFormsTest::findsMembersUnderOtherDigits() {
    EventForms forms;
    const std::string first = json("{'ph':'X','name':'f32','ts':10.05,'args':{'correlation':7}}");
    QVERIFY(formOf(forms, first) == nullptr);
    QVERIFY(teach(forms, first));
    const std::string other = json("{'ph':'X','name':'f16','ts':93.40,'args':{'correlation':1}}");
    QVERIFY(!teach(forms, other));
    const EventForms::Form* form = formOf(forms, other);
    QVERIFY(form != nullptr);
    const FieldPlaces* places = &form->places;
    COMPARE_TEXT(places->in(other.data(), Field::Name), "\"f16\"");
    COMPARE_TEXT(places->in(other.data(), Field::Time), "93.40");
    COMPARE_TEXT(places->in(other.data(), Field::Correlation), "1");
    COMPARE_TEXT(places->in(other.data(), Field::Duration), "");
}

void EventFormsTest::tellsApartWhatIsNoDigit() {
    EventForms forms;
    const std::string event = json("{'ph':'X','name':'some name','ts':1234,'dur':-56,'tid':78}");
    QVERIFY(teach(forms, event));
    for (std::size_t at = 1; at < event.size(); ++at) {
        for (int byte = 0; byte < 256; ++byte) {
            std::string changed = event;
            changed[at] = static_cast<char>(byte);
            const bool isLeadingZero = byte == '0' && !isDigit(event[at - 1]);
            const bool isSameForm =
                changed == event || (isDigit(event[at]) && isDigit(changed[at]) && !isLeadingZero);
            QVERIFY2((formOf(forms, changed) != nullptr) == isSameForm, changed.c_str());
        }
    }
}

void EventFormsTest::goesOnLearningWhenFull() {
    EventForms forms;
    const auto event = [](int number) {
        std::string name = std::to_string(number);
        for (char& digit : name)
            digit += 'a' - '0';
        return json("{'ph':'X','ts':1,'name':'job " + name + "'}");
    };
    int learnt = 0;
    int learntLate = 0;
    for (int number = 0; number < 60'000; ++number)
        (number < 30'000 ? learnt : learntLate) += teach(forms, event(number)) ? 1 : 0;
    QVERIFY(learnt > 1000 && learntLate > 1000);
    QVERIFY(formOf(forms, event(0)) == nullptr);
}

void EventFormsTest::knownFormsChangeNoResult() {
    const std::vector<std::string> events = {
        "{'ph':'X','cat':'kernel','name':'k32','pid':12,'tid':7,'ts':4203674589.434,'dur':44.1}",
        "{'ph':'X','ts':12,'dur':3,'args':{'correlation':34849,'grid':[23,10,1],'e':1e15}}",
        "{\n  'args': {'a': {'b': -12}},\n  'name': 'x}, {y', 'ph': 'B', 'ts': '15', 'tid': 10\n}",
        "{'ph':'b','name':'load','cat':'net','id2':{'local':'12'},'pid':1,'ts':100}",
        "{'ph':'b','name':'load','cat':'net','id3':{'local':'12'},'pid':1,'ts':100}",
        "{'ph':'s','name':'flow','id':4711,'pid':1,'tid':2,'ts':100.25}",
        R"({'ph':'i','name':'\ud83d\ude11 \ud111','s':'g','ts':19})",
        R"({'ph':'i','name':'tab\t1 é','ts':19,'args':{'l':[{'a':1},{'b':20}]}})",
        "{'ph':'C','name':'memory','pid':1,'ts':12,'args':{'used':1024,'free':11.5}}",
        "{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'worker 12'}}",
        "{'ph':'X','name':'far','ts':3999999999999999,'dur':1000000000000000}"};
    constexpr std::string_view kOtherBytes = "{}[],:\"\\ .e-9x\x01\xC3";
    std::mt19937 random(1);
    EventParser experienced;
    for (int round = 0; round < 10'000; ++round) {
        std::string event = json(events[random() % events.size()]);
        for (char& byte : event) {
            if (isDigit(byte) && random() % 6 == 0)
                byte = static_cast<char>('0' + random() % 10);
        }
        if (random() % 4 == 0)
            event[random() % event.size()] = kOtherBytes[random() % kOtherBytes.size()];
        const std::string text = followed(event + (round % 2 == 0 ? "" : event));
        EventParser fresh;
        COMPARE_TEXT(parsedBy(experienced, text), parsedBy(fresh, text));
    }
}

QTEST_GUILESS_MAIN(EventFormsTest)
#include "event_forms_test.moc"
