#include "core/model/diagnostics.h"

#include "core/base/text.h"
#include "core/base/units.h"

namespace stallview {

std::string Diagnostic::summary() const {
    std::string text = message;
    if (count > 1)
        text += " (" + formatCount(count, "time") +
                (examples.empty() ? ")" : "; first: " + examples.front() + ")");
    else if (!examples.empty())
        text += " (" + examples.front() + ")";
    return text;
}

Diagnostic& Diagnostics::entry(std::string_view message, Diagnostic::Severity severity) {
    for (Diagnostic& existing : m_entries) {
        if (existing.message == message)
            return existing;
    }
    m_entries.push_back({std::string(message), 0, {}, severity});
    return m_entries.back();
}

void Diagnostics::record(Diagnostic& entry, std::string_view example, std::uint64_t count) {
    constexpr std::size_t kLongestExample = 400;
    entry.count += count;
    if (!example.empty() && entry.examples.size() < kMaxExamples)
        entry.examples.push_back(elided(validUtf8(example), kLongestExample));
}

void Diagnostics::warn(std::string_view message, std::string_view example, std::uint64_t count) {
    record(entry(message, Diagnostic::Severity::Warning), example, count);
}

void Diagnostics::note(std::string_view message, std::string_view example, std::uint64_t count) {
    record(entry(message, Diagnostic::Severity::Note), example, count);
}

void Diagnostics::add(const Diagnostic& diagnostic) {
    Diagnostic& target = entry(diagnostic.message, diagnostic.severity);
    target.count += diagnostic.count;
    for (const std::string& example : diagnostic.examples)
        record(target, example, 0);
}

bool Diagnostics::hasWarnings() const noexcept {
    return std::any_of(m_entries.begin(), m_entries.end(), [](const Diagnostic& diagnostic) {
        return diagnostic.severity == Diagnostic::Severity::Warning;
    });
}

} // namespace stallview
