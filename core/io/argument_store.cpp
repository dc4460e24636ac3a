#include "core/io/argument_store.h"

#include "core/base/error.h"

#include <array>
#include <utility>
#include <zstd.h>

namespace stallview {
namespace {

constexpr std::size_t kArgumentPageBytes = 64 << 10;
/// Below 1, zstd leaves literals as they are, which is quicker and costs little memory here.
constexpr int kLevel = -1;

std::string compressPage(std::string_view text) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    thread_local std::string buffer;
    if (!context)
        throw std::bad_alloc();
    buffer.resize(std::max(buffer.size(), ZSTD_compressBound(text.size())));
    const std::size_t size = ZSTD_compressCCtx(context.get(), buffer.data(), buffer.size(),
                                               text.data(), text.size(), kLevel);
    if (ZSTD_isError(size) != 0)
        throw std::bad_alloc();
    return buffer.substr(0, size);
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
            ref - (sealed ? m_store->page(number).first : m_store->m_sealedCount + 1);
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
        if (number == m_store->pageCount()) {
            page.text = m_store->m_open;
        } else {
            const std::string& packed = *m_store->page(number).compressed;
            page.text.resize(ZSTD_getFrameContentSize(packed.data(), packed.size()));
            if (!m_context || ZSTD_isError(ZSTD_decompressDCtx(m_context.get(), page.text.data(),
                                                               page.text.size(), packed.data(),
                                                               packed.size())) != 0)
                throw std::bad_alloc();
        }
        page.starts.assign(1, 0);
        while (page.starts.back() < page.text.size())
            page.starts.push_back(page.text.find('\0', page.starts.back()) + 1);
        page.number = number;
    }

    const ArgumentStore* m_store;
    std::array<Unpacked, 64> m_cache;
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> m_context{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
};

void ArgumentStore::addPage(Page page) {
    if (m_lastShelf.size() == kShelfPages)
        m_fullShelves.push_back(std::make_shared<const Shelf>(std::exchange(m_lastShelf, {})));
    m_lastShelf.push_back(std::move(page));
}

std::size_t ArgumentStore::pageCount() const noexcept {
    return m_fullShelves.size() * kShelfPages + m_lastShelf.size();
}

const ArgumentStore::Page& ArgumentStore::page(std::size_t number) const noexcept {
    const std::size_t shelf = number / kShelfPages;
    return (shelf < m_fullShelves.size() ? *m_fullShelves[shelf]
                                         : m_lastShelf)[number % kShelfPages];
}

std::size_t ArgumentStore::pageOf(ArgumentRef ref) const noexcept {
    if (ref > m_sealedCount)
        return pageCount();
    std::size_t low = 0;
    for (std::size_t high = pageCount(); high - low > 1;) {
        const std::size_t middle = (low + high) / 2;
        (page(middle).first <= ref ? low : high) = middle;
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
    addPage({m_sealedCount + 1, std::make_shared<const std::string>(compressPage(m_open))});
    m_sealedCount = m_count;
    m_open.clear();
}

ArgumentRef ArgumentStore::append(ArgumentStore& other) {
    if (other.m_count >= UINT32_MAX - m_count)
        throw Error("it has more than the limit of 4 billion events with arguments");
    seal();
    other.seal();
    const ArgumentRef base = m_count;
    for (std::size_t number = 0; number < other.pageCount(); ++number)
        addPage({other.page(number).first + base, other.page(number).compressed});
    m_sealedCount = m_count += other.m_count;
    other.m_fullShelves.clear();
    other.m_lastShelf.clear();
    other.m_sealedCount = other.m_count = 0;
    return base;
}

std::unique_ptr<ArgumentReader> ArgumentStore::reader() const {
    return std::make_unique<PageReader>(*this);
}

} // namespace stallview
