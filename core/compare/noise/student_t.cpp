#include "core/compare/noise/student_t.h"

#include <boost/math/distributions/students_t.hpp>
#include <cassert>

namespace stallview {

double studentTail(double t, double freedom) {
    namespace math = boost::math;
    assert(freedom > 0 && !std::isnan(t));
    using InDoubles = math::policies::policy<math::policies::promote_double<false>>;
    return cdf(complement(math::students_t_distribution<double, InDoubles>(freedom), t));
}

} // namespace stallview
