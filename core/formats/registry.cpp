#include "core/formats/registry.h"

#include "core/base/error.h"
#include "core/formats/chrome/chrome_format.h"
#include "core/formats/cmssw/cmssw_format.h"
#include "core/formats/darshan/darshan_format.h"
#include "core/formats/export/export_format.h"
#include "core/formats/nsight/nsight_format.h"
#include "core/formats/perfetto/perfetto_format.h"
#include "core/formats/rocpd/rocpd_format.h"
#include "core/formats/spinnaker/spinnaker_format.h"

namespace stallview {

std::span<const Format* const> allFormats() {
    static const std::array formats = {
        &exportFormat(),  &rocpdFormat(),    &nsightFormat(), &spinnakerFormat(),
        &darshanFormat(), &perfettoFormat(), &chromeFormat(), &cmsswFormat(),
    };
    return formats;
}

const Format& formatOf(const Trace& trace) {
    for (const Format* format : allFormats()) {
        if (format->id() == trace.format)
            return *format;
    }
    throw Error("this version of Stallview does not know the format \"" + trace.format + "\"");
}

} // namespace stallview
