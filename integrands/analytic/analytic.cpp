#include "varbench/integrands/analytic/analytic.hpp"

#include "varbench/integrands/analytic/families.hpp"

namespace varbench {

std::vector<IntegrandEntry> analytic_integrands() {
  using namespace analytic;
  const auto families = {
      constant,           monomial,          exponential,      decay,         step,
      partial_support,    narrow_gaussian,   two_lobes,        three_lobes,   disk,
      slanted_edge,       thin_line,         checkerboard,     bilinear,      gaussian_filter,
      genz_oscillatory,   genz_product_peak, genz_corner_peak, genz_gaussian, genz_continuous,
      genz_discontinuous, staged_product};
  std::vector<IntegrandEntry> entries;
  entries.reserve(families.size());
  for (const auto family : families) entries.push_back(family());
  return entries;
}

}  // namespace varbench
