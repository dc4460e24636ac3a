#pragma once

#include "core/base/shared_list.h"
#include "core/model/source.h"

namespace stallview {

/// JSON objects, compressed in pages. A parser thread fills one store for its chunk; the consumer
/// appends it to the file's. Copying shares the pages.
class ArgumentStore final : public ArgumentSource {
public:
    /// Stands for the objects that differ from one text only in their digits. A page holds the
    /// first of them whole, and of the others only the digits.
    class Pattern {
    public:
        /// `json` is shorter than 64 KiB.
        explicit Pattern(std::string_view json);

    private:
        friend class ArgumentStore;
        /// Of at most eight digits.
        struct Run {
            std::uint16_t offset = 0;
            std::uint16_t size = 0;
        };

        std::vector<Run> m_runs;
        std::uint16_t m_digits = 0;
        std::uint64_t m_page = 0; // the serial number of the last page that holds one whole
        std::uint16_t m_text = 0; // which text that is there, from 1
    };

    /// `json` is one valid JSON object. References count up from 1.
    ArgumentRef add(std::string_view json);
    /// Much quicker, for an object that fits `pattern`. Eight bytes after it may be read.
    ArgumentRef add(std::string_view json, Pattern& pattern);
    /// Compresses what add() left open, so that a parser thread can do it and not the consumer.
    void seal();
    /// Takes over `other` and leaves it empty. Add the result to each of its references.
    ArgumentRef append(ArgumentStore& other);

    [[nodiscard]] std::unique_ptr<ArgumentReader> reader() const override;

private:
    class PageReader;
    struct Contents {
        std::string texts; ///< each followed by a NUL
        /// For each object, the text that it is like, from 1, or 0 if it is the next text.
        std::vector<std::uint16_t> likes;
        std::vector<std::uint16_t> digitCounts; ///< for each text that others may be like
        std::string digits;
    };
    struct Page {
        ArgumentRef first = 0;
        std::uint32_t textBytes = 0;
        /// The texts are compressed, and two digits share a byte.
        std::shared_ptr<const Contents> packed;
    };

    ArgumentRef addText(std::string_view json, std::uint16_t digits);
    ArgumentRef endObject(std::uint16_t like);

    /// The number of the page that holds `ref`, or m_pages.size() if it is still open.
    [[nodiscard]] std::size_t pageOf(ArgumentRef ref) const noexcept;

    SharedList<Page, 256> m_pages;
    Contents m_open;              // the objects since the last page
    std::size_t m_openDigits = 0; // the rest of m_open.digits is room
    std::uint64_t m_serial = 0;   // of the open page, once a pattern refers to it
    ArgumentRef m_sealedCount = 0;
    ArgumentRef m_count = 0;
};

} // namespace stallview
