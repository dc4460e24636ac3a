#pragma once

namespace stallview::test {

#ifdef STALLVIEW_SANITIZED
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

} // namespace stallview::test
