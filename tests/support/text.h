#pragma once

#include <string>
#include <string_view>

namespace stallview::test {

inline bool mentions(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

} // namespace stallview::test

/// On failure it prints the whole text.
#define VERIFY_MENTIONS(text, part)                                                                \
    do {                                                                                           \
        const auto whole = std::string(text);                                                      \
        QVERIFY2(stallview::test::mentions(whole, part), whole.c_str());                           \
    } while (false)
