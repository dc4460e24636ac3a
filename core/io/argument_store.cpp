#include "core/io/argument_store.h"

#include "core/base/error.h"

#include <array>
#include <lz4.h>

namespace stallview {
namespace {

constexpr std::size_t kArgumentPageBytes = 64 << 10;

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

} // namespace

/// Keeps a few pages, since the slices of a lane's rows and of a B/E pair are apart in the file.
class ArgumentStore::PageReader final : public ArgumentReader {
public:
    explicit PageReader(const ArgumentStore& store) : m_store(&store) {}

    std::string_view json(ArgumentRef ref) override {
        if (ref > m_store->m_count)
            return "{}";
        const bool sealed = ref <= m_store->m_sealedCount;
        const std::size_t number = m_store->pageOf(ref);
        Unpacked& page = m_cache[number % m_cache.size()];
        if (page.number != number)
            unpack(page, number);
        const std::size_t index =
            ref - (sealed ? m_store->m_pages[number].first : m_store->m_sealedCount + 1);
        return std::string_view(page.text).substr(page.starts[index],
                                                  page.starts[index + 1] - page.starts[index] - 1);
    }

private:
    struct Unpacked {
        std::size_t number = SIZE_MAX;
        std::string text;
        std::vector<std::size_t> starts;
    };

    void unpack(Unpacked& page, std::size_t number) {
        page.number = SIZE_MAX;
        if (number == m_store->m_pages.size()) {
            page.text = m_store->m_open;
        } else {
            const Page& stored = m_store->m_pages[number];
            page.text.resize(stored.textBytes);
            const int size = static_cast<int>(stored.textBytes);
            if (LZ4_decompress_safe(stored.compressed->data(), page.text.data(),
                                    static_cast<int>(stored.compressed->size()), size) != size)
                throw Error("a page of arguments is damaged in memory");
        }
        page.starts.assign(1, 0);
        while (page.starts.back() < page.text.size())
            page.starts.push_back(page.text.find('\0', page.starts.back()) + 1);
        page.number = number;
    }

    const ArgumentStore* m_store;
    std::array<Unpacked, 64> m_cache;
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
    m_open.append(json).push_back('\0');
    ++m_count;
    if (m_open.size() >= kArgumentPageBytes)
        seal();
    return m_count;
}

void ArgumentStore::seal() {
    if (m_open.empty())
        return;
    m_pages.append({m_sealedCount + 1, static_cast<std::uint32_t>(m_open.size()),
                    std::make_shared<const std::string>(compressPage(m_open))});
    m_sealedCount = m_count;
    m_open.clear();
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
