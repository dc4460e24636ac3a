#include "core/formats/export/export_format.h"

namespace stallview {
namespace {

/// Holds the format's place in the registry; it has no reader yet.
class Unread final : public Format {
public:
    std::string_view id() const override { return "export"; }
    std::string_view title() const override { return "export"; }
    bool recognises(std::string_view /*head*/) const override { return false; }
    std::unique_ptr<Reader> open(const Input& /*input*/) const override { return nullptr; }
};

} // namespace

const Format& exportFormat() {
    static const Unread format;
    return format;
}

} // namespace stallview
