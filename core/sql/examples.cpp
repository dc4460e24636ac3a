#include "core/sql/examples.h"

namespace stallview {

std::vector<ExampleQuery> generalExampleQueries() {
    return {
        {"Longest stalls", "select stall.ts, stall.dur, stall.name, kind,\n"
                           "       lane.name as lane, lane_id\n"
                           "from stall join lane on lane.id = lane_id\n"
                           "order by dur desc\n"
                           "limit 100"},
        {"Stalled time by lane", "select process, lane.name as lane,\n"
                                 "       count(*) as stalls, sum(dur) as total_dur\n"
                                 "from stall join lane on lane.id = lane_id\n"
                                 "group by lane_id\n"
                                 "order by total_dur desc"},
        {"Time by name", "select name, count(*) as count, sum(dur) as total_dur,\n"
                         "       median(dur) as median_dur,\n"
                         "       percentile(dur, 99) as p99_dur\n"
                         "from slice\n"
                         "group by name\n"
                         "order by total_dur desc"},
        {"Self time by name", "select name, sum(dur - (\n"
                              "         select total(dur) from slice child\n"
                              "         where child.parent_id = slice.id)) as self_dur\n"
                              "from slice\n"
                              "group by name\n"
                              "order by self_dur desc"},
        {"Slices far slower than usual", "with usual as (\n"
                                         "  select name, median(dur) as usual_dur\n"
                                         "  from slice group by name)\n"
                                         "select ts, dur, usual_dur, name, id, lane_id\n"
                                         "from slice join usual using (name)\n"
                                         "where dur > 5 * usual_dur\n"
                                         "order by dur - usual_dur desc\n"
                                         "limit 100"},
    };
}

} // namespace stallview
