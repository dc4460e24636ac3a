#pragma once

#include "core/formats/format.h"
#include "core/import/event_sink.h"

namespace stallview {

/// The key in Source::meta that marks a converted file whose events cannot be diagnosed as one
/// run's. Its value says what it was converted from.
inline constexpr std::string_view kConvertedFromKey = "converted_from";

/// Returns the value of kConvertedFromKey in the first source, if it has one.
[[nodiscard]] std::optional<std::string> convertedFrom(const Trace& run);

/// Returns the sink into which an event format decodes one file.
[[nodiscard]] EventSink eventSinkFor(std::string_view format, const Input& input);

/// What every event format answers alike. Each function is the Format member of its name.
namespace events {
[[nodiscard]] Trace combine(std::vector<Trace> traces, const Job& job);
[[nodiscard]] std::vector<std::uint32_t> runOfSources(const Trace& trace);
[[nodiscard]] Diagnosis diagnose(const TracePtr& run, TimeRange range, const Job& job);
[[nodiscard]] std::shared_ptr<const Explainer> explainer(const TracePtr& run, const Job& job);
[[nodiscard]] std::vector<Panel> panels(const TracePtr& trace, const PanelScope& scope);
[[nodiscard]] std::vector<SqlTable> tables(const TracePtr& trace);
[[nodiscard]] std::vector<ExampleQuery> exampleQueries();
} // namespace events

/// A format whose reader only decodes events into an EventSink. It gets the whole diagnosis from
/// here. `Base` is Format, or a subclass of it that opens files in a certain way.
template <class Base = Format>
class EventFormat : public Base {
public:
    Trace combine(std::vector<Trace> traces, const Job& job) const override {
        return events::combine(std::move(traces), job);
    }
    std::vector<std::uint32_t> runOfSources(const Trace& trace) const override {
        return events::runOfSources(trace);
    }
    Diagnosis diagnose(const TracePtr& run, TimeRange range, const Job& job) const override {
        return events::diagnose(run, range, job);
    }
    std::shared_ptr<const Explainer> explainer(const TracePtr& run, const Job& job) const override {
        return events::explainer(run, job);
    }
    std::vector<Panel> panels(const TracePtr& trace, const PanelScope& scope) const override {
        return events::panels(trace, scope);
    }
    std::vector<SqlTable> tables(const TracePtr& trace) const override {
        return events::tables(trace);
    }
    std::vector<ExampleQuery> exampleQueries() const override { return events::exampleQueries(); }
};

} // namespace stallview
