#include "core/base/pattern.h"

#include "core/base/error.h"

#include <re2/re2.h>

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

} // namespace stallview
