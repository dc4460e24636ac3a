#include "core/analysis/canonical_name.h"

#include <re2/re2.h>

namespace stallview {

std::string canonicalName(std::string_view name) {
    static const std::pair<RE2, const char*> kRewrites[] = {
        {R"((?: at)? 0x[0-9a-fA-F]{6,})", ""},
        {R"(/tmp/[^/\s]+/)", "/tmp/…/"},
        {R"((\.py|>)\(\d+\))", R"(\1)"},
        {R"((\.\w{1,4}|>)(?::\d+){1,2}\b)", R"(\1)"},
        {R"( ?#\d+)", ""},
        {R"(^(nn\.Module: .*)_\d+$)", R"(\1)"},
    };
    std::string result(name);
    if (name.find_first_of("0123456789/") == std::string_view::npos)
        return result;
    for (const auto& [pattern, replacement] : kRewrites)
        RE2::GlobalReplace(&result, pattern, replacement);
    return result;
}

std::string withoutNumbers(std::string name) {
    static const RE2 kNumber(R"(([ _=-])\d+($|[ ,)\]]))");
    // A match takes the separator after it, so the next number is left for the second pass.
    for (int pass = 0; pass < 2; ++pass)
        RE2::GlobalReplace(&name, kNumber, R"(\1*\2)");
    return name;
}

} // namespace stallview
