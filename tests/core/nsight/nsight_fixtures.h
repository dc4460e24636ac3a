#pragma once

#include <string>

namespace stallview::test {

/// The SQL that makes a small export. The processes 1 and 2 have a GPU each, and both use the
/// correlation ids 1 and 2.
inline const std::string kNsightExport = R"(
create table StringIds(id, value);
insert into StringIds values (1, 'cudaLaunchKernel_v7000'), (2, 'cuLaunchKernel'), (3, 'first'),
    (4, 'second'), (5, 'poll'), (6, 'MPI_Waitall'), (7, 'TOKEN=stallview-canary'),
    (8, 'Chunk Allocation'), (9, 'cudaGraphLaunch_v10000');
create table META_DATA_EXPORT(name, value);
insert into META_DATA_EXPORT values ('EXPORT_SCHEMA_VERSION', '3.24.8'),
    ('EXPORT_USER', 'stallview-canary');
create table TARGET_INFO_SYSTEM_ENV(name, value);
insert into TARGET_INFO_SYSTEM_ENV values ('Hostname', 'h'), ('DeviceEnvironment', 'stallview-canary');
create table TARGET_INFO_SESSION_START_TIME(utcEpochNs);
insert into TARGET_INFO_SESSION_START_TIME values (1700000000000000000);
create table ANALYSIS_DETAILS(duration, startTime);
insert into ANALYSIS_DETAILS values (9000000, 5000000000);
create table TARGET_INFO_GPU(id, name);
insert into TARGET_INFO_GPU values (0, 'A100'), (1, 'A100');
create table PROCESSES(globalPid, name);
insert into PROCESSES values (1 << 24, '/stallview-canary/app --key stallview-canary'),
    (9 << 24, 'stallview-canary');
create table ThreadNames(globalTid, nameId);
insert into ThreadNames values ((9 << 24) + 9, 7);
create table CUPTI_ACTIVITY_KIND_RUNTIME(start, end, eventClass, globalTid, correlationId, nameId);
insert into CUPTI_ACTIVITY_KIND_RUNTIME values
    (1100, 1900, 1, (1 << 24) + 1, 1, 2), (1000, 2000, 0, (1 << 24) + 1, 1, 1),
    (900, 2100, 67, (1 << 24) + 1, 1, 1), (1500, 2500, 0, (2 << 24) + 2, 1, 1),
    (5000000, 5001000, 0, (1 << 24) + 1, 2, 9), (6000000, 6001000, 0, (2 << 24) + 2, 2, 1);
create table CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid,
    demangledName);
insert into CUPTI_ACTIVITY_KIND_KERNEL values (3000, 9000, 0, 7, 1, 1 << 24, 3),
    (3000, 9000, 1, 7, 1, 2 << 24, 4), (6002000, 6009000, 1, 7, 2, 2 << 24, 4);
create table CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, deviceId, streamId, correlationId,
    globalPid, graphId);
insert into CUPTI_ACTIVITY_KIND_GRAPH_TRACE values (5002000, 5009000, 0, 7, 2, 1 << 24, 4);
create table CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, streamId, globalPid, copyKind, srcKind,
    dstKind);
insert into CUPTI_ACTIVITY_KIND_MEMCPY values (9000, 9500, 0, 7, 1 << 24, 1, 0, 2);
create table OSRT_API(start, end, globalTid, nameId);
insert into OSRT_API values (0, 7000000, (1 << 24) + 5, 5);
create table PROFILER_OVERHEAD(start, end, globalTid, nameId);
insert into PROFILER_OVERHEAD values (10, 20, (1 << 24) + 1, 8);
create table MPI_START_WAIT_EVENTS(start, end, globalTid, textId);
insert into MPI_START_WAIT_EVENTS values (7000000, 7000100, (2 << 24) + 2, 6),
    (7000000, 7000100, (2 << 24) + 2, 6);
create table NVTX_EVENTS(start, end, eventType, globalTid, text, domainId);
insert into NVTX_EVENTS values (-5000000000, null, 75, (1 << 24) + 1, 'solver', 1),
    (10000, 4990000, 59, (1 << 24) + 1, 'prepare, op_id = 17', 1),
    (500, 800, 60, (1 << 24) + 1, 'handed over', 0), (600, null, 34, (1 << 24) + 1, 'mark', 0),
    (5008000000, 5008500000, 59, (1 << 24) + 1, 'left open', 0);
create table CUDA_GPU_MEMORY_USAGE_EVENTS(start, globalPid, deviceId, bytes, memKind,
    memoryOperationType);
insert into CUDA_GPU_MEMORY_USAGE_EVENTS values (900, 1 << 24, 0, 64, 2, 1), (800, 1 << 24, 0, 64, 2, 0);
create table GPU_METRICS(timestamp, typeId, metricId, value);
insert into GPU_METRICS values (700, 0, 3, 55);
)";

} // namespace stallview::test
