#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What each Darshan module stores, in each of its versions.
namespace stallview::darshan {

/// In the order of the newest logs' slots. Saved traces store these numbers: add at the end.
enum class ModuleId : std::uint8_t {
    Posix,
    MpiIo,
    H5F,
    H5D,
    PnetcdfFile,
    PnetcdfVar,
    Bgq,
    Lustre,
    Stdio,
    DxtPosix,
    DxtMpiIo,
    Mdhim,
    Apxc,
    Apmpi,
    Heatmap,
    Dfs,
    Daos,
};
inline constexpr std::size_t kModuleCount = 17;

enum class CounterType : std::uint8_t { Integer, Real, RecordId, Text };

struct ModuleSpec {
    ModuleId id;
    std::string_view name;
    std::string_view prefix; ///< of its counters' names
    std::array<std::uint32_t, 3>
        slotNumbers; ///< for each LogVersion::numbering; 0 where it has none
    std::uint32_t newestVersion;
    std::string fields; ///< see module_specs.cpp
};

[[nodiscard]] std::span<const ModuleSpec> moduleSpecs();
[[nodiscard]] const ModuleSpec& specOf(ModuleId id);
[[nodiscard]] std::optional<ModuleId> moduleNamed(std::string_view name);
[[nodiscard]] constexpr bool isDxt(ModuleId id) noexcept {
    return id == ModuleId::DxtPosix || id == ModuleId::DxtMpiIo;
}
/// The layer that a DXT module traces.
[[nodiscard]] constexpr std::string_view layerOf(ModuleId id) noexcept {
    return id == ModuleId::DxtPosix ? "POSIX" : "MPI-IO";
}
[[nodiscard]] constexpr bool hasThreadIds(ModuleId id, std::uint32_t version) noexcept {
    return version >= (id == ModuleId::DxtPosix ? 2 : 3);
}

/// The part of a record that follows its id and rank and has a fixed size.
struct RecordLayout {
    static constexpr int kIgnored = -1;
    /// The record is left out when this word is above zero.
    static constexpr int kDisqualifies = -2;

    std::vector<std::string> counters; ///< of the module's newest version, in full
    std::vector<int> words;            ///< for each 8 stored bytes, the counter they add to
};
[[nodiscard]] RecordLayout recordLayout(ModuleId id, std::uint32_t version);

/// Follows from Darshan's naming rules, so it also works for counters that are not listed here.
[[nodiscard]] CounterType counterType(std::string_view name);

/// Splits at spaces and multiplies out braces: "{A,B}_{1,2} C" is A_1 A_2 B_1 B_2 C.
[[nodiscard]] std::vector<std::string> expandNames(std::string_view pattern);

/// The bins of the access size counters, as their names end.
inline constexpr std::string_view kSizeBins =
    "{0_100,100_1K,1K_10K,10K_100K,100K_1M,1M_4M,4M_10M,10M_100M,100M_1G,1G_PLUS}";

} // namespace stallview::darshan
