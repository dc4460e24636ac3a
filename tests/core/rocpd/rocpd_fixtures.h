#pragma once

#include <string>

namespace stallview::test {

/// Returns the SQL that makes one small set of rocpd's tables.
inline std::string rocpdTables(const std::string& suffix = "_a", const std::string& host = "n1") {
    std::string sql = R"(
create table rocpd_string@(id, string);
insert into rocpd_string@ values (1, 'HIP_RUNTIME_API_EXT'), (2, 'hipLaunchKernel'),
    (3, 'MARKER_CORE_RANGE_API'), (4, 'roctxThreadRangeA'), (5, 'MEMORY_COPY_DEVICE_TO_HOST'),
    (6, 'stallview-canary');
create table rocpd_info_node@(hostname, machine_id);
insert into rocpd_info_node@ values ('HOST', 'stallview-canary');
create table rocpd_info_process@(id, pid, command, environment);
insert into rocpd_info_process@ values (1, 40, '/stallview-canary/app stallview-canary',
    '{"A": "stallview-canary"}');
create table rocpd_info_thread@(id, pid, tid);
insert into rocpd_info_thread@ values (1, 1, 41);
create table rocpd_info_agent@(id, type, type_index, product_name);
insert into rocpd_info_agent@ values (1, 'CPU', 0, 'EPYC'), (2, 'GPU', 0, 'MI300X');
create table rocpd_info_kernel_symbol@(id, display_name);
insert into rocpd_info_kernel_symbol@ values (1, 'saxpy');
create table rocpd_event@(id, category_id, stack_id, extdata);
insert into rocpd_event@ values (1, 1, 1, '{}'), (2, 0, 1, '{}'), (3, 3, 2, '{"message": "prepare"}'),
    (4, 1, 3, '{}'), (5, 0, 3, '{}'), (6, 0, 4, '{}'), (7, 3, 5, '{"message": "mark"}'), (8, 0, 0, '{}');
create table rocpd_arg@(event_id, name, value);
insert into rocpd_arg@ values (1, 'sharedMemBytes', '0');
create table rocpd_region@(pid, tid, start, end, name_id, event_id);
insert into rocpd_region@ values (1, 1, 1000, 2000, 2, 1), (1, 1, 10000, 4990000, 4, 3),
    (1, 1, 5000000, 5001000, 2, 4);
create table rocpd_kernel_dispatch@(pid, agent_id, stream_id, kernel_id, start, end, event_id);
insert into rocpd_kernel_dispatch@ values (1, 2, 0, 1, 3000, 9000, 2), (1, 2, 0, 1, 5002000, 5009000, 5);
create table rocpd_memory_copy@(pid, stream_id, name_id, src_agent_id, dst_agent_id, start, end, event_id);
insert into rocpd_memory_copy@ values (1, 0, 5, 2, 1, 5009000, 5009500, 6);
create table rocpd_track@(id, pid, tid);
insert into rocpd_track@ values (1, 1, 1);
create table rocpd_sample@(track_id, timestamp, event_id);
insert into rocpd_sample@ values (1, 2500, 7), (1, 2600, 8);
create table rocpd_info_pmc@(id, name);
insert into rocpd_info_pmc@ values (1, 'power');
create table rocpd_pmc_event@(event_id, pmc_id, value);
insert into rocpd_pmc_event@ values (8, 1, 310.5);
)";
    for (std::size_t at = sql.find('@'); at != std::string::npos; at = sql.find('@', at))
        sql.replace(at, 1, suffix);
    return sql.replace(sql.find("HOST'", sql.find("rocpd_info_node")), 4, host);
}

/// The SQL that makes a small rpd file, in which one launch of a graph owns two kernels.
inline const std::string kRpdTables = R"(
create table rocpd_string(id, string);
insert into rocpd_string values (1, ''), (2, 'hipGraphLaunch'), (3, 'UserMarker'), (4, 'step'),
    (5, 'Task'), (6, 'gemm'), (7, 'FillBuffer'), (8, 'Barrier'), (9, 'stallview-canary');
create table rocpd_api(id, pid, tid, start, end, apiName_id, args_id);
insert into rocpd_api values (1, 7, 8, 1000, 2000, 2, 1), (2, 7, 8, 500, 900000, 3, 4),
    (3, 7, 8, 600, 600, 3, 4);
create table rocpd_op(id, gpuId, queueId, start, end, description_id, opType_id);
insert into rocpd_op values (1, 2, 0, 3000, 4000, 6, 5), (2, 2, 0, 800000, 801000, 6, 5),
    (3, 2, 0, 802000, 803000, 1, 7), (4, 2, 0, 804000, 805000, 1, 8);
create table rocpd_api_ops(api_id, op_id);
insert into rocpd_api_ops values (1, 1), (1, 2);
create table rocpd_monitor(deviceType, deviceId, monitorType, start, value);
insert into rocpd_monitor values ('gpu', 0, 'sclk', 700, '134'), ('gpu', 0, 'sclk', 800, 'N/A');
)";

} // namespace stallview::test
