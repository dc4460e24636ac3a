#include "core/import/producers/producer.h"

namespace stallview {

/// clang's -ftime-trace, which writes a file for each compilation.
Producer clangProducer() {
    using enum SliceRole;
    return {
        "clang",
        "beginningOfTime",
        {
            {"|Source", "Source", state::Running, Header},
            {"", "Instantiate(Class|Function)", state::Running, Template},
        },
        {},
        true,
    };
}

} // namespace stallview
