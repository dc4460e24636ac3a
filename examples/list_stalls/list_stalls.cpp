// Loads the traces named on the command line and lists their stalls, worst name first.
#include <core/analysis/stall_set.h>
#include <core/base/error.h>
#include <core/base/text.h>
#include <core/base/units.h>
#include <core/load/loader.h>

#include <iostream>

int main(int argc, char** argv) {
    using namespace stallview;
    try {
        const TracePtr trace = loadTrace({.paths = {argv + 1, argv + argc}});
        for (const StallGroup& group : findStalls(*trace, trace->rule.threshold).groups) {
            std::cout << printable(trace->strings[group.name]) << ": "
                      << formatDuration(group.total) << " in "
                      << formatCount(group.members.size(), "stall") << '\n';
        }
    } catch (const Error& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
