#pragma once

#include <functional>
#include <random>
#include <string>

namespace stallview::test {

/// Makes changes that get past a file's outer checks, as few random bytes do: it puts an extreme
/// value in place of a number, edits a SQLite file's cells through SQLite, and edits inside the
/// compressed data that such a cell holds.
class Mutator {
public:
    using ChangeBytes = std::function<void(std::string&)>;

    /// `changeBytes` makes the changes that know nothing of the format.
    Mutator(unsigned seed, ChangeBytes changeBytes)
        : m_random(seed), m_changeBytes(std::move(changeBytes)) {}

    void mutate(std::string& bytes);

private:
    std::size_t below(std::size_t limit) { return m_random() % limit; }
    std::string_view oddNumber();
    void replaceDigits(std::string& text);
    void replaceWord(std::string& bytes);
    void mutateDatabase(std::string& bytes);
    void mutateBlob(std::string& bytes);

    std::mt19937 m_random;
    ChangeBytes m_changeBytes;
};

} // namespace stallview::test
