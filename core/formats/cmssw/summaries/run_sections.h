#pragma once

#include "core/model/trace.h"
#include "core/panels/panel_builder.h"

namespace stallview::cmssw {

/// Where a panel puts the sections of one job. With several jobs on a timeline, each has sections
/// of its own, so that nothing is added up or averaged across them.
class RunSections {
public:
    /// `suffix` ends each key. All of the references must outlive this.
    RunSections(PanelBuilder& panel, const Trace& run, const PanelScope& scope, Nanos origin,
                std::string suffix)
        : m_panel(&panel), m_run(&run), m_scope(&scope), m_origin(origin),
          m_suffix(std::move(suffix)) {}

    [[nodiscard]] const Trace& run() const noexcept { return *m_run; }
    /// Its lanes are those of run().
    [[nodiscard]] const PanelScope& scope() const noexcept { return *m_scope; }
    [[nodiscard]] const Job& job() const noexcept { return m_panel->job(); }
    /// The zero of the timeline, from which charts count time.
    [[nodiscard]] Nanos origin() const noexcept { return m_origin; }

    void add(const std::string& key, std::string title, decltype(Section::content) content) {
        m_panel->add(key + m_suffix, std::move(title), std::move(content));
    }

private:
    PanelBuilder* m_panel;
    const Trace* m_run;
    const PanelScope* m_scope;
    Nanos m_origin;
    std::string m_suffix;
};

} // namespace stallview::cmssw
