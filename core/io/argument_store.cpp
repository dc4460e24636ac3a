#include "core/io/argument_store.h"

#include "core/base/error.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <lz4.h>
#include <span>
#include <utility>

namespace stallview {
namespace {

constexpr std::size_t kArgumentPageBytes = 128 << 10;
constexpr std::size_t kArgumentPageObjects = 4096;
constexpr std::size_t kLongestDigitRun = 8;

/// LZ4 keeps about twice the bytes that zstd's quickest level does, and takes 60% of its time.
std::string compressPage(std::string_view text) {
    if (text.size() > LZ4_MAX_INPUT_SIZE)
        throw Error("an event's arguments are larger than the limit of 2 GB");
    thread_local std::string buffer;
    const int size = static_cast<int>(text.size());
    const int room = LZ4_compressBound(size);
    buffer.resize(std::max(buffer.size(), static_cast<std::size_t>(room)));
    return buffer.substr(
        0, static_cast<std::size_t>(LZ4_compress_default(text.data(), buffer.data(), size, room)));
}

std::string packDigits(std::string_view digits) {
    std::string packed((digits.size() + 1) / 2, '\0');
    char* out = packed.data();
    for (; digits.size() >= 8; digits.remove_prefix(8), out += 4) {
        std::uint64_t word = 0;
        std::memcpy(&word, digits.data(), sizeof word);
        word &= 0x0F0F0F0F0F0F0F0F;
        word = (word | word >> 4) & 0x00FF00FF00FF00FF;
        word = (word | word >> 8) & 0x0000FFFF0000FFFF;
        word |= word >> 16;
        std::memcpy(out, &word, 4);
    }
    for (std::size_t i = 0; i < digits.size(); ++i)
        out[i / 2] = static_cast<char>(out[i / 2] | (digits[i] & 0x0F) << i % 2 * 4);
    return packed;
}

/// Calls `visit(offset, size)` for each run of digits, and for each piece of a longer run.
template <class Visit>
void forEachDigitRun(std::string_view text, const Visit& visit) {
    const auto isDigitAt = [text](std::size_t at) {
        return at < text.size() && text[at] >= '0' && text[at] <= '9';
    };
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t first = at++;
        if (!isDigitAt(first))
            continue;
        while (at - first < kLongestDigitRun && isDigitAt(at))
            ++at;
        visit(static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(at - first));
    }
}

} // namespace

ArgumentStore::Pattern::Pattern(std::string_view json) {
    forEachDigitRun(json, [this](std::uint16_t offset, std::uint16_t size) {
        m_runs.push_back({offset, size});
        m_digits += size;
    });
}

/// Keeps a few pages, since the slices of a lane's rows and of a B/E pair are apart in the file.
class ArgumentStore::PageReader final : public ArgumentReader {
public:
    explicit PageReader(const ArgumentStore& store) : m_store(&store) {}

    std::string_view json(ArgumentRef ref) override {
        if (ref > m_store->m_count)
            return "{}";
        if (m_last == nullptr || ref - m_last->first >= m_last->objects.size()) {
            m_last = nullptr;
            const std::size_t number = m_store->pageOf(ref);
            Unpacked& cached = m_cache[number % m_cache.size()];
            if (cached.number != number || ref - cached.first >= cached.objects.size())
                unpack(cached, number);
            m_last = &cached;
        }
        Unpacked& page = *m_last;
        const Object object = page.objects[ref - page.first];
        Text& text = page.texts[object.text];
        if (object.firstDigit == Object::kWhole)
            return text.json;
        if (!std::exchange(text.hasPlaces, true)) {
            text.firstPlace = static_cast<std::uint32_t>(page.places.size());
            forEachDigitRun(text.json, [&](std::uint16_t offset, std::uint16_t size) {
                for (text.digits += size; size > 0; --size)
                    page.places.push_back(offset++);
            });
        }
        m_json = text.json;
        char* json = m_json.data();
        const char* digits = page.digits.data();
        std::size_t digit = object.firstDigit;
        for (const std::uint16_t place :
             std::span(page.places).subspan(text.firstPlace, text.digits)) {
            json[place] = static_cast<char>('0' + (digits[digit / 2] >> digit % 2 * 4 & 0x0F));
            ++digit;
        }
        return m_json;
    }

private:
    struct Text {
        std::string_view json;
        bool hasPlaces = false;
        std::uint32_t firstPlace = 0;
        std::uint32_t digits = 0;
    };
    struct Object {
        static constexpr std::uint32_t kWhole = UINT32_MAX;
        std::uint32_t text = 0;
        std::uint32_t firstDigit = kWhole;
    };
    struct Unpacked {
        std::size_t number = SIZE_MAX;
        ArgumentRef first = 0;
        std::string bytes;
        std::string digits;
        std::vector<Text> texts;
        std::vector<Object> objects;
        std::vector<std::uint16_t> places; ///< of the digits in the texts that have been filled in
    };

    void unpack(Unpacked& page, std::size_t number) {
        page.number = SIZE_MAX;
        const bool isOpen = number == m_store->m_pages.size();
        const Contents& contents = isOpen ? m_store->m_open : *m_store->m_pages[number].packed;
        page.first = isOpen ? m_store->m_sealedCount + 1 : m_store->m_pages[number].first;
        if (isOpen) {
            page.bytes = contents.texts;
            page.digits = packDigits({contents.digits.data(), m_store->m_openDigits});
        } else {
            page.bytes.resize(m_store->m_pages[number].textBytes);
            const int size = static_cast<int>(page.bytes.size());
            if (LZ4_decompress_safe(contents.texts.data(), page.bytes.data(),
                                    static_cast<int>(contents.texts.size()), size) != size)
                throw Error("a page of arguments is damaged in memory");
            page.digits = contents.digits;
        }
        listObjects(page, contents);
        page.number = number;
    }

    static void listObjects(Unpacked& page, const Contents& contents) {
        const std::vector<std::uint16_t>& likes = contents.likes;
        page.texts.clear();
        page.objects.clear();
        page.places.clear();
        std::uint32_t digits = 0;
        std::string_view rest = page.bytes;
        for (std::size_t i = 0; i < likes.size() || !rest.empty(); ++i) {
            if (i >= likes.size() || likes[i] == 0) {
                page.objects.push_back({static_cast<std::uint32_t>(page.texts.size())});
                page.texts.push_back({rest.substr(0, rest.find('\0'))});
                rest.remove_prefix(page.texts.back().json.size() + 1);
                continue;
            }
            page.objects.push_back({likes[i] - 1U, digits});
            digits += contents.digitCounts[likes[i] - 1];
        }
    }

    const ArgumentStore* m_store;
    std::array<Unpacked, 64> m_cache;
    Unpacked* m_last = nullptr;
    std::string m_json;
};

std::size_t ArgumentStore::pageOf(ArgumentRef ref) const noexcept {
    if (ref > m_sealedCount)
        return m_pages.size();
    std::size_t low = 0;
    for (std::size_t high = m_pages.size(); high - low > 1;) {
        const std::size_t middle = (low + high) / 2;
        (m_pages[middle].first <= ref ? low : high) = middle;
    }
    return low;
}

ArgumentRef ArgumentStore::add(std::string_view json) {
    return addText(json, 0);
}

ArgumentRef ArgumentStore::addText(std::string_view json, std::uint16_t digits) {
    m_open.texts.append(json).push_back('\0');
    m_open.digitCounts.push_back(digits);
    return endObject(0);
}

ArgumentRef ArgumentStore::add(std::string_view json, Pattern& pattern) {
    if (m_serial == 0) {
        static std::atomic<std::uint64_t> lastSerial = 0;
        m_serial = ++lastSerial;
    }
    if (pattern.m_page != m_serial) {
        pattern.m_page = m_serial;
        pattern.m_text = static_cast<std::uint16_t>(m_open.digitCounts.size() + 1);
        return addText(json, pattern.m_digits);
    }
    if (const std::size_t room = m_openDigits + json.size() + kLongestDigitRun;
        m_open.digits.size() < room)
        m_open.digits.resize(2 * room);
    char* out = m_open.digits.data() + m_openDigits;
    for (const Pattern::Run run : pattern.m_runs) {
        std::memcpy(out, json.data() + run.offset, kLongestDigitRun);
        out += run.size;
    }
    m_openDigits = static_cast<std::size_t>(out - m_open.digits.data());
    return endObject(pattern.m_text);
}

inline ArgumentRef ArgumentStore::endObject(std::uint16_t like) {
    m_open.likes.push_back(like);
    ++m_count;
    if (m_open.texts.size() + m_openDigits >= kArgumentPageBytes ||
        m_open.likes.size() == kArgumentPageObjects)
        seal();
    return m_count;
}

void ArgumentStore::seal() {
    if (m_open.likes.empty())
        return;
    if (m_open.likes.size() == m_open.digitCounts.size()) {
        m_open.likes.clear();
        m_open.digitCounts.clear();
    }
    m_pages.append({m_sealedCount + 1, static_cast<std::uint32_t>(m_open.texts.size()),
                    std::make_shared<const Contents>(
                        Contents{compressPage(m_open.texts), m_open.likes, m_open.digitCounts,
                                 packDigits({m_open.digits.data(), m_openDigits})})});
    m_sealedCount = m_count;
    m_open.texts.clear();
    m_open.likes.clear();
    m_open.digitCounts.clear();
    m_openDigits = 0;
    m_serial = 0;
}

ArgumentRef ArgumentStore::append(ArgumentStore& other) {
    if (other.m_count >= UINT32_MAX - m_count)
        throw Error("it has more than the limit of 4 billion events with arguments");
    seal();
    other.seal();
    const ArgumentRef base = m_count;
    for (std::size_t number = 0; number < other.m_pages.size(); ++number) {
        Page page = other.m_pages[number];
        page.first += base;
        m_pages.append(std::move(page));
    }
    m_sealedCount = m_count += other.m_count;
    other.m_pages = {};
    other.m_sealedCount = other.m_count = 0;
    return base;
}

std::unique_ptr<ArgumentReader> ArgumentStore::reader() const {
    return std::make_unique<PageReader>(*this);
}

} // namespace stallview
