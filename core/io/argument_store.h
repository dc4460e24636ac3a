#pragma once

#include "core/base/shared_list.h"
#include "core/model/source.h"

namespace stallview {

/// JSON objects compressed in pages of about 64 KiB. A parser thread fills one store for its
/// chunk; the consumer appends it to the file's. Copying shares the pages.
class ArgumentStore final : public ArgumentSource {
public:
    /// `json` is one valid JSON object. References count up from 1.
    ArgumentRef add(std::string_view json);
    /// Compresses what add() left open, so that a parser thread can do it and not the consumer.
    void seal();
    /// Takes over `other` and leaves it empty. Add the result to each of its references.
    ArgumentRef append(ArgumentStore& other);

    [[nodiscard]] std::unique_ptr<ArgumentReader> reader() const override;

private:
    class PageReader;
    struct Page {
        ArgumentRef first = 0;
        std::uint32_t textBytes = 0;
        std::shared_ptr<const std::string> compressed;
    };

    /// The number of the page that holds `ref`, or m_pages.size() if it is still open.
    [[nodiscard]] std::size_t pageOf(ArgumentRef ref) const noexcept;

    SharedList<Page, 256> m_pages;
    std::string m_open; // objects since the last page, each followed by a NUL
    ArgumentRef m_sealedCount = 0;
    ArgumentRef m_count = 0;
};

} // namespace stallview
