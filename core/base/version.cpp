#include "core/base/version.h"

namespace stallview {

std::string_view version() noexcept {
    return STALLVIEW_VERSION;
}

} // namespace stallview
