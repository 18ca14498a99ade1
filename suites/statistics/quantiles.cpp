#include "varbench/suites/statistics/quantiles.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>

namespace varbench {
namespace {

// By default Boost works in long double, which is many times slower.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double normal_quantile(double level) {
  return -quantile(boost::math::normal_distribution<double, InDouble>(), level / 2);
}

double student_quantile(double level, double degrees_of_freedom) {
  if (std::isinf(degrees_of_freedom)) return normal_quantile(level);
  return -quantile(boost::math::students_t_distribution<double, InDouble>(degrees_of_freedom), level / 2);
}

double binomial_tail(int heads, int tosses, double chance) {
  if (heads == 0) return 1;
  return boost::math::ibeta(static_cast<double>(heads), tosses - heads + 1.0, chance, InDouble());
}

}  // namespace varbench
