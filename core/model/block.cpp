#include "core/model/block.h"

#include "core/model/block_summary.h"

namespace stallview {
namespace {

constexpr std::size_t kSmallestSummarised = 64;
/// Columns are read and written eight bytes at a time, whatever their width.
constexpr std::size_t kColumnPadding = 8;

} // namespace

Block::Block(std::span<const Slice> slices, std::span<const StateId> states,
             std::span<const Nesting> nestings)
    : m_size(static_cast<std::uint32_t>(slices.size())) {
    const auto forEachColumn = [&](auto&& visit) {
        visit(Start, [slices](std::size_t i) { return slices[i].start; });
        visit(Duration, [slices](std::size_t i) { return slices[i].duration; });
        visit(LabelOf, [slices](std::size_t i) { return slices[i].label; });
        visit(Id, [slices](std::size_t i) { return slices[i].id; });
        visit(Arguments, [slices](std::size_t i) { return slices[i].arguments; });
        visit(EndArguments, [slices](std::size_t i) { return slices[i].endArguments; });
        if (!states.empty())
            visit(StateOf, [states](std::size_t i) { return states[i]; });
        if (!nestings.empty()) {
            visit(Depth, [nestings](std::size_t i) { return nestings[i].depth; });
            visit(ParentRow, [nestings](std::size_t i) { return nestings[i].parentRow; });
        }
    };
    const std::size_t count = slices.size();

    std::size_t bytes = 0;
    forEachColumn([&](Field field, auto valueAt) {
        auto low = valueAt(0);
        auto high = valueAt(count - 1);
        if (field != Start) {
            for (std::size_t i = 0; i < count; ++i) {
                low = std::min(low, valueAt(i));
                high = std::max(high, valueAt(i));
            }
        }
        const auto width = static_cast<std::uint32_t>(
            (std::bit_width(static_cast<std::uint64_t>(high - low)) + 7) / 8);
        m_columns[field] = {static_cast<std::int64_t>(low), static_cast<std::uint32_t>(bytes),
                            width};
        bytes += width * count;
        if (field == Duration)
            m_longest = static_cast<Nanos>(high);
        if (field == Id)
            m_highestId = static_cast<SliceId>(high);
    });

    m_data.reset(new std::byte[bytes + kColumnPadding]);
    std::memset(m_data.get() + bytes, 0, kColumnPadding);
    forEachColumn([&](Field field, auto valueAt) {
        const Layout layout = m_columns[field];
        std::byte* out = m_data.get() + layout.offset;
        for (std::size_t i = 0; layout.width > 0 && i < count; ++i, out += layout.width) {
            const std::int64_t offset = static_cast<std::int64_t>(valueAt(i)) - layout.base;
            std::memcpy(out, &offset, sizeof offset);
        }
    });

    m_extent = {slices.front().start, slices.back().end()};
    if (states.empty()) {
        for (const Slice& slice : slices)
            m_extent.end = std::max(m_extent.end, slice.end());
    } else if (count >= kSmallestSummarised) {
        m_summary = std::make_unique<const BlockSummary>(slices, states);
    }
}

Block::~Block() = default;

void Block::unpack(std::size_t first, std::span<Slice> out) const noexcept {
    const auto fill = [&](Field field, auto member) {
        const PackedColumn values = column(field);
        for (std::size_t i = 0; i < out.size(); ++i)
            out[i].*member =
                static_cast<std::remove_reference_t<decltype(out[i].*member)>>(values[first + i]);
    };
    fill(Start, &Slice::start);
    fill(Duration, &Slice::duration);
    fill(LabelOf, &Slice::label);
    fill(Id, &Slice::id);
    fill(Arguments, &Slice::arguments);
    fill(EndArguments, &Slice::endArguments);
}

} // namespace stallview
