#include "core/sql/functions.h"

#include "core/base/pattern.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <span>
#include <sqlite3.h>
#include <vector>

namespace stallview {
namespace {

struct FunctionContext {
    const Job* job = nullptr;
    std::exception_ptr* pending = nullptr;
};

const FunctionContext& contextOf(sqlite3_context* call) {
    return *static_cast<const FunctionContext*>(sqlite3_user_data(call));
}

template <class Action>
void guardCall(sqlite3_context* call, Action action) noexcept {
    try {
        action();
    } catch (...) {
        *contextOf(call).pending = std::current_exception();
        sqlite3_result_error_code(call, SQLITE_ERROR);
    }
}

/// Empty for NULL, which aggregates skip.
std::optional<long double> numberArgument(sqlite3_value* value) {
    switch (sqlite3_value_numeric_type(value)) {
    case SQLITE_NULL:
        return {};
    case SQLITE_INTEGER:
        return static_cast<long double>(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return sqlite3_value_double(value);
    default:
        throw UsageError("stddev, median and percentile take numbers, not text");
    }
}

/// Welford's running variance, in long double so that epoch nanoseconds keep every digit.
class Deviation {
public:
    void add(long double number, std::span<sqlite3_value*> /*more*/, const Job& /*job*/) {
        const long double before = number - m_mean;
        m_mean += before / static_cast<long double>(++m_count);
        m_squares += before * (number - m_mean);
    }

    void remove(long double number) {
        if (--m_count == 0) {
            *this = {};
            return;
        }
        const long double before = number - m_mean;
        m_mean -= before / static_cast<long double>(m_count);
        m_squares -= before * (number - m_mean);
    }

    [[nodiscard]] std::optional<double> result() const {
        if (m_count < 2)
            return {};
        return std::sqrt(static_cast<double>(std::max(m_squares, 0.0L) / (m_count - 1)));
    }

private:
    std::int64_t m_count = 0;
    long double m_mean = 0;
    long double m_squares = 0;
};

/// Interpolates between the two nearest values. Without a second argument, the median.
///
/// quantileOf() takes a share, and 7% as a share would put the rank a little off a whole number.
class Percentile {
public:
    void add(long double number, std::span<sqlite3_value*> more, const Job& job) {
        constexpr std::size_t kLarge = 1 << 16;
        if (!more.empty()) {
            const auto percent = numberArgument(more.front());
            if (!percent || *percent < 0 || *percent > 100)
                throw UsageError("the second argument of percentile must be from 0 to 100");
            if (!m_values.empty() && *percent != m_percent)
                throw UsageError("the second argument of percentile must be the same in every row");
            m_percent = static_cast<double>(*percent);
        }
        if (m_values.size() == m_values.capacity() && m_values.size() >= kLarge)
            job.requireMemory(2 * m_values.size() * sizeof(double));
        m_values.push_back(static_cast<double>(number));
    }

    void remove(long double number) {
        const auto found = std::find(m_values.begin(), m_values.end(), static_cast<double>(number));
        if (found == m_values.end())
            return;
        *found = m_values.back();
        m_values.pop_back();
        m_isOrdered = false;
    }

    [[nodiscard]] std::optional<double> result() {
        if (m_values.empty())
            return {};
        // A window function is asked again for each row, mostly of the same values.
        if (m_isOrdered && m_orderedCount == m_values.size())
            return m_result;
        const double rank = m_percent * static_cast<double>(m_values.size() - 1) / 100;
        const auto below = m_values.begin() + static_cast<std::ptrdiff_t>(rank);
        std::nth_element(m_values.begin(), below, m_values.end());
        m_result = *below;
        if (const double part = rank - std::floor(rank); part > 0)
            m_result = std::lerp(*below, *std::min_element(below + 1, m_values.end()), part);
        m_isOrdered = true;
        m_orderedCount = m_values.size();
        return m_result;
    }

private:
    std::vector<double> m_values;
    double m_percent = 50;
    double m_result = 0;
    bool m_isOrdered = false;
    std::size_t m_orderedCount = 0;
};

/// SQLite's callbacks for a statistic, as an aggregate and as a window function.
template <class Statistic>
struct AggregateCalls {
    static Statistic* existing(sqlite3_context* call) {
        auto* slot = static_cast<Statistic**>(sqlite3_aggregate_context(call, 0));
        return slot ? *slot : nullptr;
    }

    static void step(sqlite3_context* call, int count, sqlite3_value** arguments) {
        guardCall(call, [&] {
            const auto number = numberArgument(arguments[0]);
            if (!number)
                return;
            auto* slot = static_cast<Statistic**>(sqlite3_aggregate_context(call, sizeof(void*)));
            if (!slot)
                throw std::bad_alloc();
            if (!*slot)
                *slot = new Statistic;
            (*slot)->add(*number, {arguments + 1, arguments + count}, *contextOf(call).job);
        });
    }

    static void inverse(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
        guardCall(call, [&] {
            if (const auto number = numberArgument(arguments[0]))
                existing(call)->remove(*number);
        });
    }

    static void value(sqlite3_context* call) {
        Statistic* statistic = existing(call);
        if (const auto result = statistic ? statistic->result() : std::nullopt)
            sqlite3_result_double(call, *result);
    }

    static void finish(sqlite3_context* call) {
        value(call);
        delete existing(call);
    }
};

std::string_view textArgument(sqlite3_value* value) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    if (!text)
        throw std::bad_alloc();
    return {text, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

/// `text REGEXP pattern` calls regexp(pattern, text).
void matchRegexp(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL ||
        sqlite3_value_type(arguments[1]) == SQLITE_NULL)
        return;
    guardCall(call, [&] {
        if (const auto* kept = static_cast<const Pattern*>(sqlite3_get_auxdata(call, 0))) {
            sqlite3_result_int(call, kept->foundIn(textArgument(arguments[1])));
            return;
        }
        auto pattern =
            std::make_unique<Pattern>(textArgument(arguments[0]), Pattern::Syntax::Regex);
        sqlite3_result_int(call, pattern->foundIn(textArgument(arguments[1])));
        sqlite3_set_auxdata(call, 0, pattern.release(),
                            [](void* kept) { delete static_cast<Pattern*>(kept); });
    });
}

constexpr int kFunctionFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;

FunctionContext* newContext(Database& database) {
    return new FunctionContext{&database.job(), &database.pendingException()};
}

void deleteContext(void* context) {
    delete static_cast<FunctionContext*>(context);
}

template <class Statistic>
void addAggregate(Database& database, const char* name, int argumentCount) {
    using Calls = AggregateCalls<Statistic>;
    sqlite3_create_window_function(database.handle(), name, argumentCount, kFunctionFlags,
                                   newContext(database), Calls::step, Calls::finish, Calls::value,
                                   Calls::inverse, deleteContext);
}

} // namespace

void addSqlFunctions(Database& database) {
    addAggregate<Deviation>(database, "stddev", 1);
    addAggregate<Percentile>(database, "median", 1);
    addAggregate<Percentile>(database, "percentile", 2);
    sqlite3_create_function_v2(database.handle(), "regexp", 2, kFunctionFlags, newContext(database),
                               matchRegexp, nullptr, nullptr, deleteContext);
}

} // namespace stallview
