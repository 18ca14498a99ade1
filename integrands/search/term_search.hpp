#pragma once

#include "varbench/integrands/formula/enclosure.hpp"
#include "varbench/integrands/search/search.hpp"

namespace varbench {

inline constexpr int usual_points = 2048;

/// Gives points their `f`, and their `mass` and `log_target` for one term of it.
using Weigher = std::function<PointCloud(PointCloud)>;

/// Whether the effective sample size is enough to tell the integral of the points' target.
bool is_measured(const PointCloud& cloud);

/// Searches one term, by descents and by a density that is fitted to them, and adds what it finds.
/// `known` is an earlier importance sample of f, which may be empty.
void add_term(Search& search, formula::Enclosure log_term, const Weigher& weighed, PointCloud known,
              bool is_only_term);

}  // namespace varbench
