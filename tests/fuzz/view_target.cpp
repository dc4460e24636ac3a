#include "tests/fuzz/properties.h"
#include "tests/fuzz/targets.h"
#include "tests/support/small_trace.h"
#include "widgets/state/view_file.h"

namespace stallview::test {

bool fuzzView(std::string_view json, Uses /*uses*/) {
    const std::string folder = "/nonexistent/views";
    SavedView view;
    if (!succeeds([&] { view = viewFromJson(json, folder); }))
        return false;

    // What was read can be saved and read again, so an Error here is a finding.
    const SavedView again = viewFromJson(viewToJson(view, folder), folder);
    require(again.range == view.range && again.threshold == view.threshold &&
                again.markers.size() == view.markers.size() && again.display == view.display &&
                again.arrangement == view.arrangement,
            "a view is the same when it is saved again");

    static const AnalysedPtr data = analyse(traceOfBytes(smallTrace()), 0, true, kFuzzJob);
    static_cast<void>(scrollingTracks(*data, view.arrangement));
    static_cast<void>(pinnedTracks(*data->trace, view.arrangement));
    return true;
}

} // namespace stallview::test
