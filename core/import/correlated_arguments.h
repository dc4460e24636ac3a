#pragma once

#include "core/model/source.h"

namespace stallview {

struct CorrelatedSlice {
    std::uint64_t correlation = 0;
    SliceId id = 0; ///< as the reader gave it
};

/// A file's arguments, with the correlation ids that its reader met in them. Finding those again
/// would take as long as the load.
class CorrelatedArguments final : public ArgumentSource {
public:
    using Slices = std::shared_ptr<const std::vector<CorrelatedSlice>>;

    CorrelatedArguments(std::shared_ptr<const ArgumentSource> arguments, Slices slices)
        : m_arguments(std::move(arguments)), m_slices(std::move(slices)) {}

    [[nodiscard]] std::unique_ptr<ArgumentReader> reader() const override {
        return m_arguments->reader();
    }

    /// Null unless the source's arguments are of this class.
    [[nodiscard]] static Slices slicesOf(const Source& source) {
        const auto* known = dynamic_cast<const CorrelatedArguments*>(source.arguments.get());
        return known != nullptr ? known->m_slices : nullptr;
    }

private:
    std::shared_ptr<const ArgumentSource> m_arguments;
    Slices m_slices;
};

} // namespace stallview
