#include "core/formats/cmssw/verdict/thread_budget.h"

#include "core/base/stable_sort.h"
#include "core/formats/cmssw/verdict/limit_words.h"

namespace stallview::cmssw {
namespace {

constexpr std::size_t kNamedModules = 3;
/// A part under this share of the threads' time is folded into the unnamed part of its kind.
constexpr double kLeastNamedShare = 0.005;

/// The budget's kind and name for the time that a limit leaves unused.
std::pair<std::string, std::string> partNameOf(const Trace& run, const JobModel& model,
                                               Limit limit) {
    switch (limit.kind) {
    case Limit::Kind::Serial:
        return {"serial module", resourceName(run, model.structure.resources.all()[limit.subject])};
    case Limit::Kind::Source:
        return {"source wait", ""};
    case Limit::Kind::DelayedReads:
        return {"source wait", "delayed reads"};
    case Limit::Kind::External:
        return {"external work", std::string(run.strings[limit.subject])};
    case Limit::Kind::Transition:
        return {"boundary", std::string(run.strings[limit.subject])};
    case Limit::Kind::Draining:
        return {"boundary", "earlier lumi's events"};
    case Limit::Kind::LumiChange:
        return {"boundary", "no logged call"};
    case Limit::Kind::Delay:
        return {"unexplained", std::string(run.strings[limit.subject])};
    case Limit::Kind::Streams:
        return {"too few streams", ""};
    case Limit::Kind::LastEvents:
        return {"last events", ""};
    default:
        return {"framework", ""};
    }
}

/// Collects parts in floating point, and rounds them so that they add up exactly.
class BudgetSheet {
public:
    explicit BudgetSheet(double capacity) : m_leastNamed(kLeastNamedShare * capacity) {}

    void add(BudgetPart part, double time) {
        if (time <= 0)
            return;
        if (time < m_leastNamed)
            part.name.clear();
        const auto [entry, isNew] = m_places.try_emplace({part.kind, part.name}, m_parts.size());
        if (isNew)
            m_parts.emplace_back(std::move(part), 0);
        m_parts[entry->second].second += time;
    }

    std::vector<BudgetPart> finish(Nanos total) && {
        double sum = 0;
        for (const auto& entry : m_parts)
            sum += entry.second;
        stableSort(m_parts, [](const auto& a, const auto& b) {
            return std::tie(a.first.lost, b.second) < std::tie(b.first.lost, a.second);
        });
        std::vector<BudgetPart> parts;
        parts.reserve(m_parts.size());
        Nanos left = total;
        for (auto& [part, time] : m_parts) {
            part.total =
                std::min(left, static_cast<Nanos>(time / sum * static_cast<double>(total)));
            left -= part.total;
            parts.push_back(std::move(part));
        }
        if (!parts.empty())
            parts.front().total += left;
        return parts;
    }

private:
    double m_leastNamed;
    std::map<std::pair<std::string, std::string>, std::size_t> m_places;
    std::vector<std::pair<BudgetPart, double>> m_parts;
};

void addWork(BudgetSheet& sheet, const Trace& run, const WorkTotals& work) {
    const double source = work.source + work.unloggedSource + work.delayedReads;
    double unnamed = work.onThreads - source;
    for (const auto& [module, time] : largestOf(work.events, kNamedModules)) {
        const std::string name(run.strings[module]);
        sheet.add({"modules", name, 0, false, Link{.name = name}}, time);
        unnamed -= time;
    }
    sheet.add({"modules", "", 0, false, Link{.panel = "modules"}}, unnamed);
    sheet.add({"source", "", 0, false, Link{.name = std::string(kFindEventName)}}, work.source);
    sheet.add({"source", "delayed reads", 0, false, Link{.name = std::string(kDelayedReadName)}},
              work.delayedReads);
    sheet.add({"source", "outside its logged calls", 0, false, Link{.panel = "limits"}},
              work.unloggedSource);
}

} // namespace

Budget threadBudget(const Trace& run, const JobModel& model) {
    const std::int64_t threads = model.structure.threads;
    Budget budget{"thread", static_cast<std::uint64_t>(threads), model.span.length()};
    // Only a damaged log is so long that its thread time does not fit in Nanos.
    const Nanos total = std::min(budget.span, kTimeLimit / threads) * threads;
    BudgetSheet sheet(static_cast<double>(total));
    addWork(sheet, run, model.work);
    for (const auto& [limit, unused] : model.unused) {
        auto [kind, name] = partNameOf(run, model, limit);
        sheet.add({std::move(kind), std::move(name), 0, true, unused.example}, unused.total);
    }
    const auto addOutsideLoop = [&](const char* kind, TimeRange range) {
        sheet.add({kind, "", 0, false, Link{.range = range}},
                  static_cast<double>(threads) * static_cast<double>(range.length()));
    };
    addOutsideLoop("start-up", {model.span.begin, model.loop.begin});
    addOutsideLoop("shut-down", {model.loop.end, model.span.end});
    budget.parts = std::move(sheet).finish(total);
    return budget;
}

} // namespace stallview::cmssw
