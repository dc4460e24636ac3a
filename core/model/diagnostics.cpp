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

Diagnostic& Diagnostics::entry(Trouble trouble, Diagnostic::Severity severity) {
    for (Diagnostic& existing : m_entries) {
        if (existing.message == trouble.message)
            return existing;
    }
    m_entries.push_back({std::string(trouble.message), 0, {}, severity, std::string(trouble.key)});
    return m_entries.back();
}

void Diagnostics::record(Diagnostic& entry, std::string_view example, std::uint64_t count) {
    constexpr std::size_t kLongestExample = 400;
    entry.count += count;
    if (!example.empty() && entry.examples.size() < kMaxExamples)
        entry.examples.push_back(elided(validUtf8(example), kLongestExample));
}

void Diagnostics::warn(Trouble trouble, std::string_view example, std::uint64_t count) {
    record(entry(trouble, Diagnostic::Severity::Warning), example, count);
}

void Diagnostics::note(Trouble trouble, std::string_view example, std::uint64_t count) {
    record(entry(trouble, Diagnostic::Severity::Note), example, count);
}

void Diagnostics::add(const Diagnostic& diagnostic) {
    Diagnostic& target = entry({diagnostic.key, diagnostic.message}, diagnostic.severity);
    target.count += diagnostic.count;
    for (const std::string& example : diagnostic.examples)
        record(target, example, 0);
}

void Diagnostics::add(const Diagnostics& others) {
    for (const Diagnostic& diagnostic : others.all())
        add(diagnostic);
}

bool Diagnostics::hasWarnings() const noexcept {
    return std::any_of(m_entries.begin(), m_entries.end(), [](const Diagnostic& diagnostic) {
        return diagnostic.severity == Diagnostic::Severity::Warning;
    });
}

} // namespace stallview
