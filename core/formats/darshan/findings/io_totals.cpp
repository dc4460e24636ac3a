#include "core/formats/darshan/findings/io_totals.h"

#include "core/formats/darshan/findings/file_collector.h"
#include "core/formats/darshan/findings/wording.h"

namespace stallview::darshan {

std::vector<IoTotal> ioTotalsOf(const Trace& run, TimeRange range, const Job& job) {
    const std::vector<LogRef> logs = logsOf(run);
    std::vector<IoTotal> totals;
    for (const FileUse& file : collectFiles(logs, range, job))
        for (const LayerUse* use : {&file.library, &file.mpi, &file.system})
            if (use->module)
                totals.push_back({std::string(layerName(*use)), file.name, filePattern(file.name),
                                  use == &file.highest(), clampedNanos(use->seconds[ReadTimer]),
                                  clampedNanos(use->seconds[WriteTimer]),
                                  clampedNanos(use->seconds[MetadataTimer]),
                                  clampedInteger(use->traffic[ReadTimer].bytes),
                                  clampedInteger(use->traffic[WriteTimer].bytes),
                                  clampedInteger(use->traffic[ReadTimer].calls),
                                  clampedInteger(use->traffic[WriteTimer].calls),
                                  clampedInteger(use->opens), clampedInteger(use->stats)});
    return totals;
}

} // namespace stallview::darshan
