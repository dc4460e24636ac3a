#pragma once

#include <memory>
#include <string_view>

namespace re2 {
class RE2;
}

namespace stallview {

/// Text to look for anywhere in a string. Matching takes linear time, on any thread.
class Pattern {
public:
    enum class Syntax { Plain, Regex };
    enum class Case { Match, Ignore };

    /// Throws UsageError that explains a bad regular expression.
    Pattern(std::string_view text, Syntax syntax, Case letterCase = Case::Match);

    [[nodiscard]] bool foundIn(std::string_view text) const;

private:
    std::shared_ptr<const re2::RE2> m_expression;
};

/// Whether all of `text` matches `pattern`, in which `*` stands for any text and every other
/// character for itself.
[[nodiscard]] bool matchesWildcards(std::string_view pattern, std::string_view text);

} // namespace stallview
