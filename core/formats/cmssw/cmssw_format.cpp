#include "core/formats/cmssw/cmssw_format.h"

#include "core/base/text.h"
#include "core/formats/cmssw/assembly/timeline_assembler.h"
#include "core/formats/cmssw/demo/demo_log.h"
#include "core/formats/cmssw/stalls/explainer.h"
#include "core/formats/cmssw/stalls/idle_sentence.h"
#include "core/formats/cmssw/summaries/job_events.h"
#include "core/formats/cmssw/summaries/job_panels.h"
#include "core/formats/cmssw/verdict/job_diagnosis.h"
#include "core/formats/slice_explanation.h"
#include "core/io/output_file.h"
#include "core/model/building/merge.h"

#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

/// Reads the jobs of one input, each as a source of its own.
class CmsswReader final : public Reader {
public:
    explicit CmsswReader(const Input& input)
        : m_input(input), m_steps(input.options, cmssw::StepReader::Jobs::Apart) {
        m_assembler.emplace(m_steps.log(), m_input);
    }

    void read(ByteSource& source, const Job& job,
              const std::function<void()>& afterChunk) override {
        for (;;) {
            m_steps.read(source, job, sink(job), afterChunk,
                         [this] { m_assembler->storeRecords(); });
            if (!m_steps.isBeforeNextJob())
                return;
            finishJob(job);
            m_steps = std::move(m_steps).nextJob();
            m_assembler.emplace(m_steps.log(), m_input);
        }
    }

    std::optional<Trace> snapshot(const Job& job) override {
        std::vector<Trace> jobs = m_finished;
        if (!m_assembler->empty())
            jobs.push_back(m_assembler->snapshot(job));
        if (jobs.empty())
            return {};
        return merged(std::move(jobs));
    }

    Trace finish(const Job& job) override {
        try {
            finishJob(job);
        } catch (const cmssw::NotALog&) {
            // A later step of the same batch job may have run without the Tracer.
            if (m_finished.empty())
                throw;
        }
        return merged(std::move(m_finished));
    }

private:
    cmssw::StepSink sink(const Job& job) {
        return [this, &job](auto steps, auto events) { m_assembler->add(steps, events, job); };
    }

    void finishJob(const Job& job) {
        m_steps.finish(sink(job));
        m_finished.push_back(std::move(*m_assembler).finish(job));
    }

    [[nodiscard]] Trace merged(std::vector<Trace> jobs) const {
        const std::string file = validUtf8(std::filesystem::path(m_input.path).filename().string());
        for (std::size_t i = 0; i < jobs.size() && jobs.size() > 1; ++i)
            jobs[i].sources.front().node = fmt::format("{}, job {}", file, i + 1);
        return mergeTraces(std::move(jobs));
    }

    Input m_input;
    cmssw::StepReader m_steps;
    std::optional<cmssw::TimelineAssembler> m_assembler;
    std::vector<Trace> m_finished;
};

class CmsswFormat final : public Format, public SliceExplainer {
public:
    std::string_view id() const override { return cmssw::kFormatId; }
    std::string_view title() const override { return "CMSSW log"; }

    bool recognises(std::string_view head) const override {
        cmssw::DialectFinder finder;
        finder.feed(head);
        return finder.result().has_value();
    }

    std::unique_ptr<Reader> open(const Input& input) const override {
        return std::make_unique<CmsswReader>(input);
    }

    Diagnosis diagnose(const TracePtr& run, TimeRange range, const Job& job) const override {
        return cmssw::diagnoseJob(*run, range, job);
    }

    std::vector<Panel> panels(const TracePtr& trace, const PanelScope& scope) const override {
        return cmssw::jobPanels(trace, scope);
    }

    std::vector<SqlTable> tables(const TracePtr& trace) const override {
        return {cmssw::eventSqlTable(trace)};
    }

    std::vector<ExampleQuery> exampleQueries() const override {
        return {{"Time by module",
                 "SELECT name, count(*) AS calls, sum(dur) / 1e6 AS total_ms\nFROM slice\n"
                 "WHERE state = 'modules running event'\nGROUP BY name\nORDER BY total_ms DESC"},
                {"Slowest events", "SELECT run, lumi, event, dur / 1e6 AS ms, slice_id\n"
                                   "FROM cmssw_event\nORDER BY dur DESC\nLIMIT 20"},
                {"Stalls by module and kind",
                 "SELECT name, kind, count(*) AS stalls, sum(dur) / 1e6 AS total_ms\nFROM stall\n"
                 "GROUP BY name, kind\nORDER BY total_ms DESC"},
                {"Events in each lumi",
                 "SELECT source_id, run, lumi, count(*) AS events, avg(dur) / 1e6 AS mean_ms\n"
                 "FROM cmssw_event\nGROUP BY source_id, run, lumi"}};
    }

    std::shared_ptr<const Explainer> explainer(const TracePtr& trace,
                                               const Job& job) const override {
        return cmssw::makeExplainer(trace, job);
    }

    Explanation explainSlice(const Trace& trace, SliceRef slice, const Job& job) const override {
        return cmssw::explainIdleStream(trace, slice, job);
    }

    std::optional<Demo> demo() const override {
        return Demo{"CMSSW job, 8 streams",
                    "process.add_(cms.Service(\"StallMonitor\", fileName = "
                    "cms.untracked.string(\"stall.log\")))",
                    [](const std::string& folder) {
                        std::string path = folder + "/recorded-cmssw.log";
                        OutputFile file(path);
                        file.write(cmssw::demoLog());
                        file.commit();
                        return path;
                    }};
    }
};

} // namespace

const Format& cmsswFormat() {
    static const CmsswFormat format;
    return format;
}

} // namespace stallview
