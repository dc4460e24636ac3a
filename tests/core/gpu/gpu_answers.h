#pragma once

#include "core/diagnosis/causes.h"
#include "core/formats/answers.h"
#include "core/formats/chrome/chrome_format.h"
#include "core/load/loader.h"
#include "core/sql/query.h"
#include "tests/core/chrome/chrome_fixtures.h"
#include "tests/support/paths.h"

namespace stallview::test {

/// One of the small made-up traces, each of which shows one thing.
inline TracePtr gpuCase(const std::string& name) {
    return loadTrace({.paths = {sourcePath("tests/core/gpu/cases/" + name)}});
}

/// Reads each text as a file of one timeline.
inline TracePtr traceOfFiles(const std::vector<std::string>& files) {
    std::vector<Trace> traces;
    traces.reserve(files.size());
    for (const std::string& file : files)
        traces.push_back(readChrome(file));
    return std::make_shared<const Trace>(chromeFormat().combine(std::move(traces), {}));
}

inline CauseTotals causesOf(const TracePtr& trace) {
    return totalCauses(findStalls(*trace, trace->rule.threshold), explainerOf(trace, {}).get());
}

/// The microseconds that the stalls owe to the causes of a kind whose names hold `words`.
inline Nanos microsecondsOf(const TracePtr& trace, std::string_view kind,
                            std::string_view words = {}) {
    Nanos total = 0;
    for (const CauseTotal& cause : causesOf(trace).causes) {
        if (cause.kind == kind && cause.name.find(words) != std::string::npos)
            total += cause.total;
    }
    return total / kMicrosecond;
}

inline bool hasDiagnostic(const Trace& trace, std::string_view key) {
    const std::vector<Diagnostic>& all = trace.diagnostics.all();
    return std::any_of(all.begin(), all.end(),
                       [key](const Diagnostic& each) { return each.key == key; });
}

/// The rows of a query, as "a|b;c|d;".
inline std::string rowsOf(const TracePtr& trace, const std::string& sql) {
    Query query({trace, trace->rule.threshold, sql});
    std::string text;
    for (std::vector<Value> row; query.next(row); text.back() = ';') {
        for (const Value& cell : row) {
            std::visit(
                [&text](const auto& held) {
                    if constexpr (!std::is_same_v<std::decay_t<decltype(held)>, std::monostate>)
                        text += fmt::format("{}", held);
                },
                cell);
            text += '|';
        }
    }
    return text;
}

inline std::string onGpu(const std::string& category, const std::string& name, int stream,
                         long time, long duration, long correlation = 0,
                         const std::string& arguments = {}) {
    return json(fmt::format("{{'ph':'X','cat':'{}','name':'{}','pid':0,'tid':{},'ts':{},'dur':{},"
                            "'args':{{'correlation':{}{}}}}},",
                            category, name, stream, time, duration, correlation, arguments));
}

inline std::string runtimeCall(const std::string& name, long time, long duration,
                               long correlation) {
    return complete(name, 1, time, duration,
                    fmt::format("'cat':'cuda_runtime','args':{{'correlation':{}}}", correlation));
}

inline std::string launchCall(long time, long correlation) {
    return runtimeCall("cudaLaunchKernel", time, 2, correlation);
}

} // namespace stallview::test
