#include "tests/support/files.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <zlib.h>

namespace stallview::test {

Scratch::Scratch() : m_folder(std::filesystem::temp_directory_path() / "stallview-test-XXXXXX") {
    if (mkdtemp(m_folder.data()) == nullptr)
        throw std::runtime_error("cannot make " + m_folder);
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(m_folder, ignored);
}

std::string Scratch::path(const std::string& name) const {
    return name.empty() ? m_folder : m_folder + "/" + name;
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
    std::string file = path(name);
    std::filesystem::create_directories(std::filesystem::path(file).parent_path());
    if (!(std::ofstream(file, std::ios::binary) << bytes))
        throw std::runtime_error("cannot write " + file);
    return file;
}

std::string readFile(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    if (!in)
        throw std::runtime_error("cannot read " + path);
    std::ostringstream bytes;
    bytes << in.rdbuf();
    return std::move(bytes).str();
}

std::string readGzipFile(const std::string& path) {
    gzFile file = gzopen(path.c_str(), "rb");
    if (file == nullptr)
        throw std::runtime_error("cannot read " + path);
    std::string bytes;
    std::string piece(1 << 16, '\0');
    for (int count = 0; (count = gzread(file, piece.data(), 1 << 16)) > 0;)
        bytes.append(piece, 0, count);
    gzclose(file);
    return bytes;
}

std::string gzipped(std::string_view bytes) {
    constexpr int kGzipWindow = 15 + 16;
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
    std::string out(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = out.size();
    deflate(&stream, Z_FINISH);
    out.resize(stream.total_out);
    deflateEnd(&stream);
    return out;
}

} // namespace stallview::test
