#include "core/formats/chrome/chrome_format.h"

#include "core/formats/chrome/chrome_reader.h"
#include "core/formats/chrome/container.h"

namespace stallview {
namespace {

class ChromeFormat final : public Format {
public:
    std::string_view id() const override { return "chrome"; }
    std::string_view title() const override { return "Chrome Trace JSON"; }
    bool recognises(std::string_view head) const override { return chrome::looksLikeTrace(head); }
    std::unique_ptr<Reader> open(const Input& input) const override {
        return chrome::openReader(input);
    }
};

} // namespace

const Format& chromeFormat() {
    static const ChromeFormat format;
    return format;
}

} // namespace stallview
