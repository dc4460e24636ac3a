#include "core/formats/perfetto/annotations.h"

#include "core/base/text.h"
#include "core/io/byte_source.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <simdjson.h>

namespace stallview::perfetto {
namespace {

// JSON holds no control characters. A mark is followed by a number, in digits of seven bits with
// the eighth set. That is a reference's number, or a count that is cheaper to print when it is
// read.
constexpr char kTextMark = 1;
constexpr char kLocationMark = 2;
constexpr char kCountMark = 3;
constexpr std::size_t kLongestMark = 1 + protozero::max_varint_length;

constexpr int kDeepestValue = 64;
constexpr std::string_view kLeftOut = "\"…\"";

char* writeMark(char* out, char mark, std::uint64_t number) {
    *out++ = mark;
    for (; number != 0; number >>= 7)
        *out++ = static_cast<char>(number | 0x80);
    return out;
}

/// Moves the digits that follow a mark out of `json`.
std::uint64_t takeMarkedNumber(std::string_view& json) {
    std::uint64_t number = 0;
    for (int shift = 0; (json.front() & 0x80) != 0; shift += 7, json.remove_prefix(1))
        number |= static_cast<std::uint64_t>(json.front() & 0x7f) << shift;
    return number;
}

template <class Integer>
void appendInteger(std::string& json, Integer value) {
    const fmt::format_int digits(value);
    json.append(digits.data(), digits.size());
}

void appendLocation(std::string& json, std::string_view bytes) {
    std::string_view file;
    std::string_view function;
    std::uint64_t line = 0;
    for (Message location(bytes); location.next();) {
        if (location.field() == location_field::kFile)
            file = location.bytes();
        else if (location.field() == location_field::kFunction)
            function = location.bytes();
        else if (location.field() == location_field::kLine)
            line = location.number();
        else
            location.skip();
    }
    appendJsonString(json += "\"file\":", file);
    if (!function.empty())
        appendJsonString(json += ",\"function\":", function);
    if (line != 0)
        appendInteger(json += ",\"line\":", line);
}

/// Appends the fields of one kind as a list in `brackets`.
template <class Append>
void appendList(std::string& json, std::string_view brackets, std::string_view bytes, Field field,
                const Append& append) {
    json += brackets.front();
    bool isFirst = true;
    for (Message list(bytes); list.next();) {
        if (list.field() != field) {
            list.skip();
            continue;
        }
        if (!std::exchange(isFirst, false))
            json += ',';
        append(list.bytes());
    }
    json += brackets.back();
}

} // namespace

[[gnu::flatten]] Annotation::Annotation(std::string_view bytes) {
    using namespace annotation_field;
    for (Message message(bytes); message.next();) {
        switch (const Field field = message.field()) {
        case kNameId:
            nameId = message.number();
            break;
        case kName:
            name = message.bytes();
            break;
        case kBool:
        case kUnsigned:
        case kSigned:
        case kPointer:
        case kStringId:
            kind = field;
            number = message.number();
            break;
        case kReal:
            kind = field;
            number = message.bits();
            break;
        case kString:
        case kNested:
        case kJson:
        case kMember:
        case kElement:
            kind = field;
            text = message.bytes();
            break;
        default:
            message.skip();
        }
    }
}

std::optional<double> Annotation::real() const {
    switch (kind) {
    case annotation_field::kUnsigned:
        return static_cast<double>(number);
    case annotation_field::kSigned:
        return static_cast<double>(static_cast<std::int64_t>(number));
    case annotation_field::kReal:
        return std::bit_cast<double>(number);
    default:
        return {};
    }
}

[[gnu::flatten, gnu::noinline]] void ArgumentWriter::addAnnotation(std::string_view bytes) {
    using namespace annotation_field;
    const Annotation annotation(bytes);
    const bool isCount = annotation.kind == kUnsigned ||
                         (annotation.kind == kSigned && annotation.number <= INT64_MAX);
    if (!annotation.nameId || (!isCount && annotation.kind != kBool))
        return addAnyAnnotation(bytes);
    // Most events have only these, so they are appended in one piece.
    std::array<char, 2 + 2 * kLongestMark> member{m_json.empty() ? '{' : ','};
    char* end = writeMark(member.data() + 1, kTextMark,
                          m_texts.interned(TextTable::ArgumentNames, *annotation.nameId));
    *end++ = ':';
    end = isCount                  ? writeMark(end, kCountMark, annotation.number)
          : annotation.number != 0 ? std::copy_n("true", 4, end)
                                   : std::copy_n("false", 5, end);
    m_json.append(member.data(), static_cast<std::size_t>(end - member.data()));
}

[[gnu::noinline]] void ArgumentWriter::addAnyAnnotation(std::string_view bytes) {
    startMember();
    appendMember(Annotation(bytes), bytes, 0);
}

[[gnu::noinline]] void ArgumentWriter::addLocation(std::string_view bytes) {
    startMember();
    appendLocation(m_json, bytes);
}

[[gnu::noinline]] void ArgumentWriter::addInternedLocation(std::uint64_t id) {
    startMember();
    appendMark(kLocationMark, TextTable::Locations, id);
}

ArgumentRef ArgumentWriter::storeIn(ArgumentStore& store) {
    return m_json.empty() ? 0 : store.add(m_json += '}');
}

[[gnu::noinline]] void ArgumentWriter::appendMember(const Annotation& annotation,
                                                    std::string_view bytes, int depth) {
    if (annotation.nameId)
        appendMark(kTextMark, TextTable::ArgumentNames, *annotation.nameId);
    else
        appendJsonString(m_json, annotation.name);
    m_json += ':';
    appendValue(annotation, bytes, depth);
}

void ArgumentWriter::appendValue(const Annotation& annotation, std::string_view bytes, int depth) {
    using namespace annotation_field;
    if (depth == kDeepestValue) {
        m_json += kLeftOut;
        return;
    }
    switch (annotation.kind) {
    case kBool:
        m_json += annotation.number != 0 ? "true" : "false";
        return;
    case kUnsigned:
        return appendInteger(m_json, annotation.number);
    case kSigned:
        return appendInteger(m_json, static_cast<std::int64_t>(annotation.number));
    case kReal:
        return appendReal(std::bit_cast<double>(annotation.number));
    case kPointer:
        m_json += fmt::format("\"{:#x}\"", annotation.number);
        return;
    case kString:
        return appendJsonString(m_json, annotation.text);
    case kStringId:
        return appendMark(kTextMark, TextTable::Strings, annotation.number);
    case kJson:
        return appendJson(annotation.text);
    case kNested:
        return appendNested(annotation.text, depth);
    case kMember:
        return appendList(m_json, "{}", bytes, kMember, [&](std::string_view member) {
            appendMember(Annotation(member), member, depth + 1);
        });
    case kElement:
        return appendList(m_json, "[]", bytes, kElement, [&](std::string_view element) {
            appendValue(Annotation(element), element, depth + 1);
        });
    default:
        m_json += "null";
    }
}

void ArgumentWriter::appendNested(std::string_view bytes, int depth) {
    using namespace nested_field;
    constexpr std::uint64_t kDictionary = 1;
    constexpr std::uint64_t kArray = 2;
    if (depth == kDeepestValue) {
        m_json += kLeftOut;
        return;
    }
    std::uint64_t type = 0;
    for (Message value(bytes); value.next();) {
        switch (value.field()) {
        case kSigned:
            return appendInteger(m_json, value.number<std::int64_t>());
        case kReal:
            return appendReal(std::bit_cast<double>(value.bits()));
        case kBool:
            m_json += value.flag() ? "true" : "false";
            return;
        case kString:
            return appendJsonString(m_json, value.bytes());
        case kType:
            type = value.number();
            break;
        default:
            type = value.field() == kMember    ? kDictionary
                   : value.field() == kElement ? kArray
                                               : type;
            value.skip();
        }
    }
    Message keys(bytes);
    const auto appendEntry = [&](std::string_view entry) {
        if (type == kDictionary) {
            const bool hasKey = keys.find(kKey);
            appendJsonString(m_json, hasKey ? keys.bytes() : std::string_view());
            m_json += ':';
        }
        appendNested(entry, depth + 1);
    };
    if (type == kDictionary)
        appendList(m_json, "{}", bytes, kMember, appendEntry);
    else if (type == kArray)
        appendList(m_json, "[]", bytes, kElement, appendEntry);
    else
        m_json += "null";
}

void ArgumentWriter::appendReal(double value) {
    m_json += std::isfinite(value) ? fmt::format("{}", value) : fmt::format("\"{}\"", value);
}

void ArgumentWriter::appendJson(std::string_view text) {
    thread_local simdjson::dom::parser parser;
    if (parser.max_depth() != kDeepestValue &&
        parser.allocate(0, kDeepestValue) != simdjson::SUCCESS)
        throw std::bad_alloc();
    const simdjson::padded_string padded(text);
    std::string compact(text.size() + simdjson::SIMDJSON_PADDING, ' ');
    std::size_t size = 0;
    // The parser would pass over a byte order mark.
    if (!text.starts_with('\xef') && parser.parse(padded).error() == simdjson::SUCCESS &&
        simdjson::minify(padded.data(), padded.size(), compact.data(), size) == simdjson::SUCCESS)
        m_json.append(compact, 0, size);
    else
        appendJsonString(m_json, text);
}

void ArgumentWriter::appendMark(char mark, TextTable table, std::uint64_t id) {
    std::array<char, kLongestMark> bytes{};
    const char* end = writeMark(bytes.data(), mark, m_texts.interned(table, id));
    m_json.append(bytes.data(), static_cast<std::size_t>(end - bytes.data()));
}

class InternedArguments::MarkReader final : public ArgumentReader {
public:
    explicit MarkReader(const InternedArguments& source)
        : m_pieces(source.m_pieces), m_stored(source.m_store.reader()) {}

    std::string_view json(ArgumentRef ref) override {
        const PieceTexts& texts = textsOf(ref);
        const auto isMark = [](char c) { return c >= kTextMark && c <= kCountMark; };
        m_json.clear();
        for (std::string_view rest = m_stored->json(ref);;) {
            const std::size_t plain = std::find_if(rest.begin(), rest.end(), isMark) - rest.begin();
            m_json.append(rest.substr(0, plain));
            rest.remove_prefix(plain);
            if (rest.empty())
                return m_json;
            const char mark = rest.front();
            rest.remove_prefix(1);
            const std::uint64_t number = takeMarkedNumber(rest);
            if (mark == kCountMark) {
                appendInteger(m_json, number);
                continue;
            }
            // A few bytes can name a long text any number of times.
            const std::string* text = m_json.size() < kMaxRecordBytes ? texts[number] : nullptr;
            if (text == nullptr)
                m_json.append(mark == kTextMark ? "" : "\"file\":").append(kLeftOut);
            else if (mark == kTextMark)
                appendJsonString(m_json, *text);
            else
                appendLocation(m_json, *text);
        }
    }

private:
    [[nodiscard]] const PieceTexts& textsOf(ArgumentRef ref) const {
        std::size_t low = 0;
        for (std::size_t high = m_pieces.size(); high - low > 1;) {
            const std::size_t middle = (low + high) / 2;
            (m_pieces[middle].base < ref ? low : high) = middle;
        }
        return *m_pieces[low].texts;
    }

    const SharedList<Piece, 256>& m_pieces;
    std::unique_ptr<ArgumentReader> m_stored;
    std::string m_json;
};

const std::string* InternedArguments::keep(std::string_view text) {
    const std::uint32_t number = m_pool->numbers.numberOf(0, text, {});
    return number < m_pool->texts.size() ? &m_pool->texts[number]
                                         : &m_pool->texts.emplace_back(text);
}

void InternedArguments::setTexts(ArgumentRef base, const PieceTexts& texts) {
    Piece piece{base, std::make_shared<const PieceTexts>(texts)};
    // The last piece had no arguments if it has the same base.
    if (m_pieces.size() > 0 && m_pieces[m_pieces.size() - 1].base == base)
        m_pieces.replace(m_pieces.size() - 1, std::move(piece));
    else
        m_pieces.append(std::move(piece));
}

std::unique_ptr<ArgumentReader> InternedArguments::reader() const {
    return std::make_unique<MarkReader>(*this);
}

} // namespace stallview::perfetto
