#pragma once

#include "core/formats/darshan/findings/run_io.h"
#include "core/formats/darshan/findings/wording.h"
#include "core/model/finding.h"

namespace stallview::darshan {

/// The time that fixing one cause would take out of a run.
struct Saving {
    struct OnFile {
        const FileUse* file = nullptr;
        ByTimer shares{};   ///< of the file's timers in its main layer
        double seconds = 0; ///< on its slowest rank
    };

    RankSeconds time;
    /// The part of `time` that a rank's own timers lack, because it waits for other ranks' calls.
    RankSeconds betweenCalls;
    std::vector<OnFile> files;

    [[nodiscard]] const OnFile& worst() const;
    /// Returns the files that have more than a trifle of the saving, worst first.
    [[nodiscard]] std::vector<OnFile> notable() const;
    /// Names the files for a title: "out.h5", "out.*.dat (85 files)", "a.dat and 2 other files".
    [[nodiscard]] std::string label() const;
    /// Opens the chart "sizes" or "counts" of the files' calls in `layer`, which is the worst
    /// file's. Files with unlike names get the chart of their whole log.
    [[nodiscard]] Link linkToCalls(std::string chart, const LayerUse& layer) const;
    /// Returns the sum of `amountOf(file)` over the files.
    template <class AmountOf>
    [[nodiscard]] double sum(AmountOf amountOf) const {
        double total = 0;
        for (const OnFile& one : files)
            total += amountOf(*one.file);
        return total;
    }
};

/// The words of a finding. Review::report() adds its figures.
struct CauseText {
    std::string key;
    std::string title;
    std::string detail;
    std::string advice;
    std::string remedy; ///< the subject of "... could make the job faster" in the verdict
    Link link;
    std::string name; ///< the culprit, where that is not the files
    Evidence evidence = Evidence::Proven;
    bool bound = true;
};

/// Collects a run's findings. Rules go from the most specific cause to the least, and time that
/// one of them has explained is not offered to the next, so that one cause is one finding.
class Review {
public:
    Review(const RunIo& ofRun, const Job& limits);

    const RunIo& run;
    const Job& job;

    /// Returns the share of each of a file's timers that no finding has explained yet.
    [[nodiscard]] ByTimer unexplained(const FileUse& file) const;

    /// Adds shares of a file's timers to a saving, as far as they are not explained yet.
    void offer(Saving& saving, const FileUse& file, ByTimer shares) const;
    /// Adds wall time that was measured on the trace, for which the file's ranks are held up.
    void offerWallTime(Saving& saving, const FileUse& file, std::size_t timer,
                       double seconds) const;
    /// Offers `sharesOf(file)` for each file.
    template <class SharesOf>
    [[nodiscard]] Saving savingOf(SharesOf sharesOf) const {
        Saving saving;
        for (const FileUse& file : run.files) {
            job.checkpoint();
            offer(saving, file, sharesOf(file));
        }
        return saving;
    }

    /// Returns the wall time of the run's I/O, with the waiting that the findings have measured.
    [[nodiscard]] double ioSeconds() const { return run.wallSeconds(m_io); }
    /// True if the time is worth a finding: 1% of the run, and 50 ms.
    [[nodiscard]] bool matters(const RankSeconds& time) const;
    /// Adds a finding with the saving's cost and gain, and marks its time as explained.
    void report(const Saving& saving, CauseText cause);
    /// Adds a finding with the cost but no gain, for time that a fix may or may not shorten.
    void mention(const Saving& saving, CauseText cause);
    void add(Finding finding, std::string remedy = {});
    /// Adds a finding for all causes together if they hide each other's gains.
    void reportCombination();

    [[nodiscard]] const std::string& remedyOf(const Finding& finding) const {
        return m_remedies.at(finding.title);
    }
    std::vector<Finding> findings;

private:
    [[nodiscard]] double secondsGained(const RankSeconds& saved) const;
    [[nodiscard]] Finding findingOf(const Saving& saving, CauseText cause) const;
    [[nodiscard]] double speedupOf(double gainedSeconds) const;

    /// Returns the factor that shrinks the model's I/O time to the run, if it is longer.
    [[nodiscard]] double toWall() const;

    RankSeconds m_io;
    std::unordered_map<const FileUse*, ByTimer> m_unexplained;
    std::map<std::string, std::string> m_remedies; // by title
    RankSeconds m_allSaved;
    double m_gainedApart = 0;
};

/// Turns a share of the time in the layer below MPI-IO into a share of the file's main layer. Where
/// the lower layer sets the pace, the ranks that wait for it gain in proportion.
[[nodiscard]] double shareInMainLayer(const FileUse& file, const ByTimer& timers, double share);

} // namespace stallview::darshan
