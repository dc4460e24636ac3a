#include "core/import/producers/producer.h"

namespace stallview {

/// MPI's blocking calls, under whichever category a tracer gives them.
Producer mpiProducer() {
    using enum SliceRole;
    return {
        "MPI",
        "",
        {
            {"*",
             R"((?i)P?MPI_(Barrier|Bcast|(All)?(reduce|gatherv?)|Scatterv?|Alltoall[vw]?|Reduce_scatter(_block)?|(Ex)?scan|Win_fence)(\(\))?)",
             state::Waiting, Collective},
            {"*",
             R"((?i)P?MPI_(M?Recv|[SBR]?send|Sendrecv(_replace)?|M?Probe|Wait(all|any|some)?)(\(\))?)",
             state::Waiting, MessageWait},
            {"*", R"(P?MPI_File_read\w*(\(\))?)", state::Waiting, FileRead},
            {"*", R"(P?MPI_File_(write\w*|sync)(\(\))?)", state::Waiting, FileWrite},
        },
    };
}

} // namespace stallview
