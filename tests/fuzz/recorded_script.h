#pragma once

#include <string_view>

namespace stallview::test {

/// Input for `stallview record`, with every kind of insert.
inline constexpr std::string_view kEveryInsert = R"(
{"insert":"version","description":"tools","the_value":"7"}
{"insert":"category","category":"MAPPING","delta":"0:00:09.5","n_run":1,"n_reset":0}
{"insert":"timing","algorithm":"Placer","work":"OTHER","delta":2}
{"insert":"log","level":"info","message":"Placer took 0:00:02 ","timestamp":"2026-01-01 10:00:00"}
{"insert":"timing","algorithm":"Map","work":"REPORT","delta":"1ms","skip_reason":"off"}
{"insert":"category","category":"RUN_LOOP","machine_on":true,"n_loop":1}
{"insert":"timing","algorithm":"Application runner","work":"RUNNING","delta":5}
{"insert":"timing","algorithm":"Buffer extractor","work":"EXTRACT_DATA","delta":8}
{"insert":"log","level":40,"message":"Buffer extractor failed after 0:00:08 as late","timestamp":"2026-01-01 10:00:21.5"}
{"insert":"category_timing","delta":14}
{"insert":"board","connections":{"0,0":"192.0.2.1"}}
{"insert":"router","x":1,"y":0,"description":"RunDropped_Multicast_Packets","the_value":7}
{"insert":"router","x":0,"y":1,"description":"Local_Multicast_Packets","the_value":2.5,"expected":false}
{"insert":"monitor","x":1,"y":0,"description":"n_sdp_packets","the_value":1}
{"insert":"core","x":1,"y":0,"p":3,"core_name":"a","description":"Number_of_late_spikes","the_value":9}
{"insert":"core","x":1,"y":0,"p":3,"description":"Times_the_timer_tic_over_ran","the_value":1}
{"insert":"gatherer","x":0,"y":0,"address":8,"bytes_read":4,"run":1,"description":"Lost_seq_nums","the_value":2}
{"insert":"power","description":"Exec energy","the_value":1.5}
{"insert":"connector","pre_population":"a","post_population":"b","the_type":"t","description":"clipped","the_value":1}
{"insert":"report","message":"dropped packets"}
)";

} // namespace stallview::test
