#pragma once

#include <optional>
#include <span>

#include "varbench/suites/matrix.hpp"

namespace varbench {

/// Later integrands get none, so that pictures never swamp the report of a long sweep.
inline constexpr std::size_t max_pictures = 128;

/// Fills the lists of the integrands, estimators and samplers that the cells name.
void describe_parts(std::span<const Cell> cells, Results& results);

/// f and the declared techniques' pdfs, for a single stage of one or two dimensions.
std::optional<Picture> picture_of(const Integrand& integrand);

}  // namespace varbench
