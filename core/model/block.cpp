#include "core/model/block.h"

#include "core/model/block_summary.h"

#include <functional>

namespace stallview {
namespace {

constexpr std::size_t kSmallestSummarised = 64;
/// Columns are read and written eight bytes at a time, whatever their width.
constexpr std::size_t kColumnPadding = 8;

struct Bounds {
    std::int64_t low = 0;
    std::int64_t high = 0;
};

/// Of four neighbouring 32-bit members at once.
class VectorBounds {
    using Vector = std::int32_t __attribute__((vector_size(16)));

public:
    void include(const void* members) noexcept {
        Vector values;
        std::memcpy(&values, members, sizeof values);
        // x86-64 compares only signed values.
        values ^= INT32_MIN;
        m_low = values < m_low ? values : m_low;
        m_high = values > m_high ? values : m_high;
    }
    [[nodiscard]] Bounds operator[](int member) const noexcept {
        return {std::int64_t{m_low[member]} - INT32_MIN, std::int64_t{m_high[member]} - INT32_MIN};
    }

private:
    Vector m_low = Vector{} + INT32_MAX;
    Vector m_high = Vector{} + INT32_MIN;
};

struct Survey {
    std::array<Bounds, Block::FieldCount> bounds;
    Nanos end = 0;
};

Survey survey(std::span<const Slice> slices, std::span<const StateId> states,
              std::span<const Nesting> nestings) {
    static_assert(offsetof(Slice, endArguments) == offsetof(Slice, label) + 12);
    VectorBounds references;
    Bounds durations{INT64_MAX, INT64_MIN};
    Nanos end = INT64_MIN;
    for (const Slice& slice : slices) {
        references.include(&slice.label);
        durations = {std::min(durations.low, slice.duration),
                     std::max(durations.high, slice.duration)};
        end = std::max(end, slice.end());
    }
    Survey result{{Bounds{slices.front().start, slices.back().start}, durations, references[0],
                   references[1], references[2], references[3]},
                  end};
    if (!states.empty()) {
        const bool isOneState = std::equal(states.begin() + 1, states.end(), states.begin());
        result.bounds[Block::StateOf] =
            isOneState ? Bounds{states[0], states[0]} : Bounds{0, UINT8_MAX};
    }
    if (!nestings.empty()) {
        // Two at a time, starting with the first and the last in case there is an odd one.
        VectorBounds places;
        places.include(std::array{nestings.front(), nestings.back()}.data());
        for (std::size_t i = 0; i + 1 < nestings.size(); i += 2)
            places.include(&nestings[i]);
        const auto ofBoth = [&places](int member) {
            return Bounds{std::min(places[member].low, places[member + 2].low),
                          std::max(places[member].high, places[member + 2].high)};
        };
        result.bounds[Block::Depth] = ofBoth(0);
        result.bounds[Block::ParentRow] = ofBoth(1);
    }
    return result;
}

} // namespace

Block::Block(std::span<const Slice> slices, std::span<const StateId> states,
             std::span<const Nesting> nestings)
    : m_size(static_cast<std::uint32_t>(slices.size())) {
    const auto [bounds, end] = survey(slices, states, nestings);
    m_extent = {slices.front().start, end};
    m_longest = bounds[Duration].high;
    m_highestId = static_cast<SliceId>(bounds[Id].high);

    std::uint32_t bytes = 0;
    for (std::size_t field = 0; field < FieldCount; ++field) {
        const auto [low, high] = bounds[field];
        const auto width = static_cast<std::uint32_t>(
            (std::bit_width(static_cast<std::uint64_t>(high - low)) + 7) / 8);
        m_columns[field] = {low, bytes, width};
        bytes += width * m_size;
    }
    m_data.reset(new std::byte[bytes + kColumnPadding]);
    std::memset(m_data.get() + bytes, 0, kColumnPadding);

    // In the order of their places, as each writes over the start of the next.
    const auto pack = [this](Field field, auto records, auto member) {
        const Layout layout = m_columns[field];
        if (layout.width == 0)
            return;
        std::byte* out = m_data.get() + layout.offset;
#pragma GCC unroll 4
        for (const auto& record : records) {
            const std::int64_t offset = std::int64_t{std::invoke(member, record)} - layout.base;
            std::memcpy(out, &offset, sizeof offset);
            out += layout.width;
        }
    };
    pack(Start, slices, &Slice::start);
    pack(Duration, slices, &Slice::duration);
    pack(LabelOf, slices, &Slice::label);
    pack(Id, slices, &Slice::id);
    pack(Arguments, slices, &Slice::arguments);
    pack(EndArguments, slices, &Slice::endArguments);
    pack(StateOf, states, std::identity());
    pack(Depth, nestings, &Nesting::depth);
    pack(ParentRow, nestings, &Nesting::parentRow);

    if (!states.empty() && m_size >= kSmallestSummarised)
        m_summary = std::make_unique<const BlockSummary>(slices, states);
}

Block::~Block() = default;

void Block::unpack(std::size_t first, std::span<Slice> out) const noexcept {
    const PackedColumn starts = column(Start);
    const PackedColumn durations = column(Duration);
    for (std::size_t i = 0; i < out.size(); ++i)
        out[i] = {starts[first + i], durations[first + i]};
    const auto fill = [&](Field field, std::uint32_t Slice::*member) {
        if (m_columns[field].width == 0 && m_columns[field].base == 0)
            return;
        const PackedColumn values = column(field);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < out.size(); ++i)
            out[i].*member = static_cast<std::uint32_t>(values[first + i]);
    };
    fill(LabelOf, &Slice::label);
    fill(Id, &Slice::id);
    fill(Arguments, &Slice::arguments);
    fill(EndArguments, &Slice::endArguments);
}

} // namespace stallview
