#include "core/base/pattern.h"

#include "core/base/error.h"

#include <fnmatch.h>
#include <re2/re2.h>
#include <string>

namespace stallview {

Pattern::Pattern(std::string_view text, Syntax syntax, Case letterCase) {
    RE2::Options options;
    options.set_log_errors(false);
    options.set_literal(syntax == Syntax::Plain);
    options.set_case_sensitive(letterCase == Case::Match);
    m_expression = std::make_shared<const RE2>(re2::StringPiece(text.data(), text.size()), options);
    if (!m_expression->ok())
        throw UsageError("bad regular expression: " + m_expression->error());
}

bool Pattern::foundIn(std::string_view text) const {
    return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *m_expression);
}

bool matchesWildcards(std::string_view pattern, std::string_view text) {
    // Brackets and question marks are common in the names of kernels and functions.
    std::string escaped;
    for (const char character : pattern) {
        if (character == '[' || character == '?' || character == '\\')
            escaped += '\\';
        escaped += character;
    }
    return fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

} // namespace stallview
