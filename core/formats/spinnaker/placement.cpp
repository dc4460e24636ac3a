#include "core/formats/spinnaker/placement.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace stallview::spinnaker {
namespace {

constexpr Nanos kDay = 86'400 * kSecond;
/// A stamp is late by one database write. One further than this from its stage means that the
/// clock jumped, or that the script was paused.
constexpr Nanos kClockJump = 2 * kSecond;

/// The line that a timer logs as it ends.
struct TimerLine {
    std::size_t index = 0; ///< in the log
    Timer::Outcome outcome = Timer::Outcome::Done;
    std::string_view length;
    std::string_view reason;
};

std::pair<std::string_view, std::string_view> splitAt(std::string_view text,
                                                      std::string_view separator) {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos)
        return {text, {}};
    return {text.substr(0, at), text.substr(at + separator.size())};
}

bool looksLikeException(std::string_view reason) {
    return reason.find(' ') == std::string_view::npos &&
           (reason.ends_with("Exception") || reason.ends_with("Error") ||
            reason.ends_with("Interrupt"));
}

class Placer {
public:
    Placer(Provenance& file, const Job& job)
        : m_file(file), m_job(job), m_lineOf(file.timers.size()) {}

    void run() {
        matchLogLines();
        restoreLostDays();
        placeStages();
        placeLog();
        for (Stage& stage : m_file.stages)
            placeTimers(stage);
    }

private:
    struct Algorithm {
        std::vector<std::size_t> timers;
        std::vector<TimerLine> lines;
    };

    void readLine(std::size_t index) {
        const std::string_view message = m_file.log[index].message;
        for (const std::string_view verb :
             {" took ", " skipped as ", " failed after ", " exited with "}) {
            // The name itself may hold the verb.
            for (std::size_t at = message.find(verb); at <= m_longestName;
                 at = message.find(verb, at + 1)) {
                const auto algorithm = m_algorithms.find(message.substr(0, at));
                if (algorithm == m_algorithms.end())
                    continue;
                const std::string_view rest = message.substr(at + verb.size());
                TimerLine line{index, Timer::Outcome::Failed};
                if (verb == " took ")
                    line = {index, Timer::Outcome::Done, rest};
                else if (verb == " skipped as ")
                    line = {index, Timer::Outcome::Skipped, {}, rest};
                else if (verb == " failed after ")
                    std::tie(line.length, line.reason) = splitAt(rest, " as ");
                else
                    std::tie(line.reason, line.length) = splitAt(rest, " after ");
                algorithm->second.lines.push_back(line);
                return;
            }
        }
    }

    void matchLogLines() {
        for (std::size_t i = 0; i < m_file.timers.size(); ++i) {
            m_algorithms[m_file.timers[i].algorithm].timers.push_back(i);
            m_longestName = std::max(m_longestName, m_file.timers[i].algorithm.size());
        }
        for (std::size_t i = 0; i < m_file.log.size(); ++i) {
            m_job.checkpoint();
            readLine(i);
        }
        for (const auto& [name, algorithm] : m_algorithms) {
            std::set<std::string_view> failures;
            for (const TimerLine& line : algorithm.lines)
                if (line.outcome == Timer::Outcome::Failed)
                    failures.insert(line.reason);
            const bool countsAgree = algorithm.lines.size() == algorithm.timers.size();
            for (std::size_t k = 0; k < algorithm.timers.size(); ++k) {
                Timer& timer = m_file.timers[algorithm.timers[k]];
                if (countsAgree)
                    m_lineOf[algorithm.timers[k]] = &algorithm.lines[k];
                if (!timer.reason)
                    continue;
                // The database stores a failure as a skip.
                const bool failed =
                    countsAgree
                        ? algorithm.lines[k].outcome == Timer::Outcome::Failed
                        : failures.contains(*timer.reason) || looksLikeException(*timer.reason);
                timer.outcome = failed ? Timer::Outcome::Failed : Timer::Outcome::Skipped;
            }
        }
    }

    /// The tools store a duration without its whole days, but log it in full.
    void restoreLostDays() {
        Nanos budget = kLongestScript;
        for (Stage& stage : m_file.stages) {
            bool restored = false;
            for (const std::size_t i : stage.timers) {
                Timer& timer = m_file.timers[i];
                const Nanos logged =
                    m_lineOf[i] ? parseClockDuration(m_lineOf[i]->length).value_or(0) : 0;
                const Nanos days = logged / kDay * kDay;
                if (days > 0 && timer.duration < kDay && days <= budget) {
                    timer.duration += days;
                    budget -= days;
                    restored = true;
                    m_file.diagnostics.note(
                        {"days_from_log", "Took a timer's whole days from its log line"},
                        timer.algorithm);
                }
                stage.timed += timer.duration;
            }
            if (restored && stage.recorded && *stage.recorded < stage.timed)
                *stage.recorded += (stage.timed - *stage.recorded + kDay - 1) / kDay * kDay;
        }
    }

    void placeStages() {
        Nanos cursor = 0;
        for (Stage& stage : m_file.stages) {
            stage.range = {cursor, cursor + stage.recorded.value_or(stage.timed)};
            cursor = stage.range.end;
            // Each duration is rounded to a microsecond.
            if (stage.timed > stage.range.length() + kMillisecond)
                m_file.diagnostics.note(
                    {"overfull_stage", "A stage's algorithms add up to more than the stage"},
                    stage.category);
        }
    }

    /// The script was killed in its last stage, or is still in it.
    [[nodiscard]] bool hasNoEnd(const Stage& stage) const {
        return stage.isOpen() && &stage == &m_file.stages.back();
    }

    void placeLog() {
        std::vector<LogLine>& log = m_file.log;
        std::vector<const Timer*> timerOf(log.size());
        for (std::size_t i = 0; i < m_lineOf.size(); ++i)
            if (m_lineOf[i])
                timerOf[m_lineOf[i]->index] = &m_file.timers[i];

        // Stamps step back a little, so the earliest need not be the first.
        std::vector<std::optional<Nanos>> stamps;
        std::optional<Nanos> zero;
        for (const LogLine& line : log) {
            const std::optional<Nanos> stamp = stamps.emplace_back(parseLogStamp(line.stamp));
            if (stamp && (!zero || (*stamp < *zero && *zero - *stamp < kClockJump)))
                zero = stamp;
        }
        Nanos base = zero.value_or(0);
        Nanos time = 0;
        for (std::size_t i = 0; i < log.size(); ++i) {
            const std::optional<Nanos> stamp = stamps[i];
            if (!stamp) {
                m_file.diagnostics.warn(
                    {"bad_log_time", "Put a log line with a bad time beside the one before"},
                    elided(log[i].stamp, 40));
                log[i].time = time;
                continue;
            }
            time = *stamp - base;
            if (const Timer* timer = timerOf[i]) {
                const Stage& stage = m_file.stages[timer->stage];
                const Nanos latest = hasNoEnd(stage) ? kLongestScript : stage.range.end;
                const Nanos inside =
                    std::max(stage.range.begin + timer->duration, std::min(time, latest));
                if (std::abs(time - inside) > kClockJump) {
                    m_file.diagnostics.note({"log_moved",
                                             "Moved the log to fit the timers after a pause or a "
                                             "change of the clock"},
                                            log[i].stamp);
                    time = inside;
                    base = *stamp - inside;
                }
            }
            log[i].time = time = std::clamp<Nanos>(time, 0, kTimeLimit / 2);
        }
    }

    void placeTimers(Stage& stage) {
        m_job.checkpoint();
        const Nanos end = hasNoEnd(stage) ? kTimeLimit / 2 : stage.range.end;
        Nanos cursor = stage.range.begin;
        Nanos remaining = stage.timed;
        for (const std::size_t i : stage.timers) {
            Timer& timer = m_file.timers[i];
            if (m_lineOf[i])
                timer.logLine = m_lineOf[i]->index;
            const Nanos wanted =
                timer.logLine ? m_file.log[*timer.logLine].time - timer.duration : cursor;
            timer.start = std::max(cursor, std::min(wanted, end - remaining));
            cursor = timer.range().end;
            remaining -= timer.duration;
        }
        if (hasNoEnd(stage))
            stage.range.end = cursor;
    }

    Provenance& m_file;
    const Job& m_job;
    std::unordered_map<std::string_view, Algorithm> m_algorithms;
    std::size_t m_longestName = 0;
    std::vector<const TimerLine*> m_lineOf; // by timer; null where the log cannot tell
};

} // namespace

std::optional<Nanos> parseClockDuration(std::string_view text) {
    text = trimmed(text);
    Nanos days = 0;
    if (text.find(',') != std::string_view::npos) {
        const std::optional<std::int64_t> count = numberAfter("", splitAt(text, " day").first);
        if (!count || *count > kLongestScript / kDay)
            return {};
        days = *count * kDay;
        text = trimmed(splitAt(text, ",").second);
    }
    const auto [hourText, rest] = splitAt(text, ":");
    const auto [minuteText, secondText] = splitAt(rest, ":");
    const std::optional<std::int64_t> hours = numberAfter("", hourText);
    const std::optional<std::int64_t> minutes = numberAfter("", minuteText);
    const std::optional<Nanos> seconds = parseScaled(secondText, 9);
    if (!hours || !minutes || !seconds || *hours > 9999 || *minutes > 59 || *seconds < 0 ||
        *seconds >= 61 * kSecond)
        return {};
    return days + (*hours * 60 + *minutes) * 60 * kSecond + *seconds;
}

std::optional<Nanos> parseLogStamp(std::string_view stamp) {
    // parseTime() takes offsets and bare dates too, and those are no stamps.
    constexpr std::string_view kShortest = "2026-04-30 04:05:27";
    if (stamp.size() < kShortest.size() || stamp[4] != '-' || stamp[13] != ':')
        return {};
    try {
        const Nanos time = parseTime(stamp, 0);
        return time < 0 ? std::nullopt : std::optional(time);
    } catch (const UsageError&) {
        return {};
    }
}

void placeInTime(Provenance& file, const Job& job) {
    Placer(file, job).run();
}

} // namespace stallview::spinnaker
