#include "core/io/whole_input.h"

namespace stallview {

void appendRest(std::string& bytes, ByteSource& source, const Job& job) {
    std::string piece(std::size_t{64} << 10, '\0');
    while (const std::size_t count = source.read(piece)) {
        job.checkpoint();
        // While the string grows, it is there twice.
        if (bytes.size() + count > bytes.capacity())
            job.requireMemory(bytes.size() + count);
        bytes.append(piece, 0, count);
    }
}

} // namespace stallview
