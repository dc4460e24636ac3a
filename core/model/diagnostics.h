#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stallview {

/// Names a kind of trouble: `{"damaged_events", "damaged events were skipped"}`.
struct Trouble {
    constexpr Trouble(std::string_view stableKey, std::string_view text)
        : key(stableKey), message(text) {}

    std::string_view key; ///< for scripts, so it never changes; lower case with underscores
    std::string_view message;
};

/// One kind of trouble met while reading.
struct Diagnostic {
    enum class Severity : std::uint8_t {
        Note,    ///< normal for the format, but worth knowing
        Warning, ///< data was lost or repaired; --strict fails on it
    };

    std::string message;
    std::uint64_t count = 0;
    std::vector<std::string> examples; ///< the first few, each with its position: "line 12: Z 0 4"
    Severity severity = Severity::Warning;
    std::string key; ///< see Trouble

    /// The message with its count and first example, on one line.
    [[nodiscard]] std::string summary() const;
};

/// Counts trouble by message, in order of first occurrence. Keep the kinds few: what varies
/// belongs in the example.
class Diagnostics {
public:
    static constexpr std::size_t kMaxExamples = 5;

    void warn(Trouble trouble, std::string_view example = {}, std::uint64_t count = 1);
    void note(Trouble trouble, std::string_view example = {}, std::uint64_t count = 1);
    void add(const Diagnostic& diagnostic);
    void add(const Diagnostics& others);

    [[nodiscard]] const std::vector<Diagnostic>& all() const noexcept { return m_entries; }
    [[nodiscard]] bool hasWarnings() const noexcept;

private:
    Diagnostic& entry(Trouble trouble, Diagnostic::Severity severity);
    void record(Diagnostic& entry, std::string_view example, std::uint64_t count);

    std::vector<Diagnostic> m_entries;
};

} // namespace stallview
