#pragma once

#include <array>
#include <span>
#include <string_view>

#include "varbench/integrands/formula/instruction.hpp"

namespace varbench::formula {

using Arguments = std::array<double, max_arity>;

/// One step of a compiled formula. A NaN argument gives NaN, except where `choose` or `keep_inside` discards
/// it.
struct Operation {
  std::string_view name;
  int arity = 0;
  /// The time for one point, where an addition takes 1.
  double cost = 1;
  double (*fold)(const Arguments&) = nullptr;
  /// The code for vectors, if one of the sources is held. It gives NaN where an earlier overflow or underflow
  /// may have spoilt a result that would fit a double, so that the point is computed again.
  Routines (*routines)(const Sources&) = nullptr;
};

struct Step {
  const Operation* operation;
  std::array<Address, max_arity> operands;
  Address result;
};

namespace op {

extern const Operation copy, negate, add, subtract, multiply, divide, power;
extern const Operation less, less_equal, equal, unequal;
/// (condition, yes, no): `yes` where the condition is not 0, else `no`.
extern const Operation choose;
/// (a, b, c): a * b + c, rounded twice.
extern const Operation multiply_add;
/// (a, x, centre, weight): a + weight * (x - centre)^2. The last two are constants.
extern const Operation add_square;
/// (value, x, low, high): the value where low <= x <= high, else 0. The last two are constants.
extern const Operation keep_inside;

}  // namespace op

/// The operations that a formula calls by name.
std::span<const Operation> functions();

/// Null if `functions()` has none of that name.
const Operation* find_function(std::string_view name);

}  // namespace varbench::formula
