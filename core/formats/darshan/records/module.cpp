#include "core/formats/darshan/records/module.h"

#include "core/base/text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace stallview::darshan {

CounterId Module::addCounter(std::string_view fullName) {
    const CounterId added = counterNames.intern(fullName);
    if (added == counterTypes.size())
        counterTypes.push_back(counterType(fullName));
    return added;
}

CounterId Module::counter(std::string_view shortName) const {
    return counterNames.find(std::string(specOf(id).prefix).append(shortName)).value_or(0);
}

std::vector<CounterId> Module::counters(std::string_view pattern) const {
    std::vector<CounterId> found;
    for (const std::string& shortName : expandNames(pattern))
        if (const CounterId which = counter(shortName))
            found.push_back(which);
    return found;
}

Value Module::valueAt(const Record& record, std::size_t position) const {
    const CounterId which = countersOf(record)[position];
    const std::int64_t cell = cells[record.firstCell + position];
    switch (counterTypes[which]) {
    case CounterType::Integer:
        // Lustre's -1 is a value: the extent runs to the end of the file.
        if (cell != kNotRecorded || counterNames[which].ends_with("_EXT_END"))
            return cell;
        break;
    case CounterType::Real:
        if (const auto real = numberAt(record, position))
            return *real;
        break;
    case CounterType::RecordId:
        return std::to_string(static_cast<std::uint64_t>(cell));
    case CounterType::Text:
        return std::string(texts[static_cast<StringId>(cell)]);
    }
    return {};
}

std::optional<double> Module::numberAt(const Record& record, std::size_t position) const noexcept {
    const CounterType type = counterTypes[countersOf(record)[position]];
    if (type != CounterType::Integer && type != CounterType::Real)
        return {};
    const std::int64_t cell = cells[record.firstCell + position];
    const double value =
        type == CounterType::Real ? std::bit_cast<double>(cell) : static_cast<double>(cell);
    if (value == kNotRecorded || !std::isfinite(value))
        return {};
    return value;
}

std::optional<double> Module::number(const Record& record, CounterId which) const noexcept {
    if (which == 0)
        return {};
    // Most records have all the module's counters, in order.
    const std::vector<CounterId>& shape = countersOf(record);
    if (which <= shape.size() && shape[which - 1] == which)
        return numberAt(record, which - 1);
    const auto found = std::find(shape.begin(), shape.end(), which);
    if (found == shape.end())
        return {};
    return numberAt(record, static_cast<std::size_t>(found - shape.begin()));
}

double Module::amount(const Record& record, std::span<const CounterId> which) const noexcept {
    double sum = 0;
    for (const CounterId one : which)
        sum += amount(record, one);
    return sum;
}

const DxtRecord& Module::recordOfSegment(std::size_t segment) const noexcept {
    return *std::partition_point(traced.begin(), traced.end(),
                                 [&](const DxtRecord& record) { return record.end <= segment; });
}

void RecordAppender::putText(std::string_view counter, std::string_view text) {
    put(counter, m_module->texts.intern(validUtf8(text)));
}

void RecordAppender::finish(const RecordKey& key) {
    Module& module = *m_module;
    Record record{key, 0, module.cells.size() - m_shape.size()};
    if (!module.entries.empty() && module.countersOf(module.entries.back()) == m_shape) {
        record.shape = module.entries.back().shape;
    } else {
        const auto [entry, isNew] =
            m_shapeNumbers.try_emplace(m_shape, static_cast<std::uint32_t>(module.shapes.size()));
        if (isNew)
            module.shapes.push_back(m_shape);
        record.shape = entry->second;
    }
    module.entries.push_back(record);
    m_shape.clear();
}

} // namespace stallview::darshan
