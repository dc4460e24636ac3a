#include "core/io/line_chunker.h"

#include "core/base/error.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview {

bool LineChunker::next(ByteSource& source, std::string& chunk) {
    // No line can pass the limit inside one step, so only a chunk's first line needs the check.
    const std::size_t step = std::clamp<std::size_t>(m_chunkBytes, 1, kMaxRecordBytes);
    std::size_t size = m_carry.size();
    // The old contents stay, because growing a string writes zeros over all that it gains.
    chunk.resize(size + step);
    m_carry.copy(chunk.data(), size);
    for (;;) {
        const std::size_t count = source.read({chunk.data() + size, step});
        const std::string_view added(chunk.data() + size, count);
        const std::size_t firstEnd = added.find('\n');
        if (size + std::min(firstEnd, count) > kMaxRecordBytes)
            throw Error(fmt::format("the line at byte {} is longer than the limit of {} MiB",
                                    m_offset, kMaxRecordBytes >> 20));
        if (firstEnd != std::string_view::npos) {
            const std::size_t whole = added.rfind('\n') + 1;
            m_carry.assign(added.substr(whole));
            chunk.resize(size + whole);
            m_offset += chunk.size();
            return true;
        }
        size += count;
        if (count == 0) {
            m_carry.assign(chunk, 0, size);
            chunk.clear();
            return false;
        }
        chunk.resize(size + step);
    }
}

} // namespace stallview
