#include "core/sql/join_index.h"

#include "core/base/text.h"
#include "core/io/number_text.h"

#include <bit>
#include <functional>
#include <numeric>

namespace stallview {
namespace {

std::uint64_t hashOfNumber(double number) {
    return number == 0 ? 0 : std::bit_cast<std::uint64_t>(number);
}

std::uint64_t hashOfText(std::string_view text) {
    std::string_view digits = trimmed(text);
    if (digits.starts_with('+'))
        digits.remove_prefix(1);
    if (!digits.empty() && digits.front() <= '9') {
        if (const auto number = numberFrom<double>(digits))
            return hashOfNumber(*number);
    }
    return std::hash<std::string_view>{}(text);
}

} // namespace

JoinIndex::JoinIndex(TableData& table, std::span<const std::size_t> columns, const Job& job) {
    constexpr std::size_t kRowsPerCheckpoint = 4096;
    const std::size_t count = table.rowCount();
    job.requireMemory(3 * count * sizeof(std::uint32_t));
    m_starts.assign(count + 2, 0);

    std::vector<std::uint32_t> buckets(count);
    for (std::size_t row = 0; row < count; ++row) {
        if (row % kRowsPerCheckpoint == 0)
            job.checkpoint();
        std::uint64_t key = 0;
        for (const std::size_t column : columns)
            key = extendKey(key, table.cell(row, column));
        buckets[row] = bucketOf(key);
        ++m_starts[buckets[row]];
    }
    std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());

    std::vector<std::uint32_t> rows(count);
    for (std::size_t row = count; row-- > 0;)
        rows[--m_starts[buckets[row]]] = static_cast<std::uint32_t>(row);
    m_rows = std::make_shared<const std::vector<std::uint32_t>>(std::move(rows));
}

std::uint64_t JoinIndex::extendKey(std::uint64_t key, const Cell& cell) {
    std::uint64_t hash = 1;
    if (const auto* whole = std::get_if<std::int64_t>(&cell))
        hash = hashOfNumber(static_cast<double>(*whole));
    else if (const auto* number = std::get_if<double>(&cell))
        hash = hashOfNumber(*number);
    else if (const auto* text = std::get_if<std::string_view>(&cell))
        hash = hashOfText(*text);
    key ^= hash;
    return (key ^ key >> 32) * 0x9e37'79b9'7f4a'7c15ULL;
}

IndexRange JoinIndex::find(std::uint64_t key) const noexcept {
    const std::uint32_t bucket = bucketOf(key);
    return {m_starts[bucket], m_starts[bucket + 1]};
}

std::uint32_t JoinIndex::bucketOf(std::uint64_t key) const noexcept {
    return static_cast<std::uint32_t>((key >> 32) * (m_starts.size() - 1) >> 32);
}

} // namespace stallview
