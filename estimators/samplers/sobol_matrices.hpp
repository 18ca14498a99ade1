#pragma once

#include <array>
#include <cstdint>

namespace varbench {

inline constexpr int max_sobol_dimension = 3667;

/// Column j is what bit j of an index adds to the point, by exclusive or, as a binary fraction. Only its top
/// j + 1 bits can be set.
template <class Word>
using DigitMatrix = std::array<Word, 32>;

/// The first `digits` columns for an axis of Sobol's sequence in Gray-code order, from Joe and Kuo's table.
DigitMatrix<std::uint64_t> sobol_matrix(int axis, int digits);

}  // namespace varbench
