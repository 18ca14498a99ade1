#include "varbench/integrands/formula/compiled_formula.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "varbench/core/error.hpp"

namespace varbench::formula {
namespace {

/// How many times as long a step takes with Extended numbers.
constexpr double extended_slowdown = 50;

bool lies_outside(std::span<const Bounds> domain, ConstColumns point, int i) {
  for (int axis = 0; axis < std::ssize(domain); ++axis) {
    if (!(point[axis][i] >= domain[axis].low && point[axis][i] <= domain[axis].high)) return true;
  }
  return false;
}

}  // namespace

CompiledFormula::CompiledFormula(const Graph& graph, NodeId value, std::span<const NodeId> more)
    : more_count_(static_cast<int>(more.size())) {
  std::vector<NodeId> outputs{value};
  outputs.insert(outputs.end(), more.begin(), more.end());
  const auto output_address = [](int k) {
    return k == 0 ? Address{Bank::first_output} : Address{Bank::more_outputs, k - 1};
  };

  // A result is computed in its output's column where it can be, and otherwise copied there.
  std::vector<std::optional<Address>> addresses(graph.size());
  std::vector<int> copied;
  for (int k = 0; k < std::ssize(outputs); ++k) {
    if (graph[outputs[k]].operation != nullptr && !addresses[outputs[k]]) {
      addresses[outputs[k]] = output_address(k);
    } else {
      copied.push_back(k);
    }
  }

  std::vector<int> uses = graph.count_uses(outputs);
  std::vector<Address> free_slots;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (uses[id] == 0) continue;
    if (graph[id].operation == nullptr) {
      addresses[id] = leaf_address(graph, id);
      continue;
    }
    Step step{.operation = graph[id].operation};
    for (int k = 0; const NodeId operand : graph[id].arguments()) {
      const Address address = step.operands[k++] = *addresses[operand];
      if (--uses[operand] == 0 && address.bank == Bank::slots) free_slots.push_back(address);
    }
    if (!addresses[id]) {
      if (free_slots.empty()) free_slots.push_back({Bank::slots, slot_count_++});
      addresses[id] = free_slots.back();
      free_slots.pop_back();
    }
    step.result = *addresses[id];
    steps_.push_back(step);
  }
  for (const int k : copied) steps_.push_back({&op::copy, {*addresses[outputs[k]]}, output_address(k)});
  if (slot_count_ > max_slots) {
    throw InputError("the formula holds over {} values at once; shorten its sums and products", max_slots);
  }
  // A constant that is beyond a double sends each point that depends on it to the Extended numbers.
  std::vector<double> constants(constants_.size());
  std::ranges::transform(constants_, constants.begin(), [](Extended constant) {
    return constant.fits_double() ? constant.mantissa : std::numeric_limits<double>::quiet_NaN();
  });
  code_ = VectorCode(steps_, std::move(constants), slot_count_);
}

Address CompiledFormula::leaf_address(const Graph& graph, NodeId id) {
  if (const std::optional<Input> input = graph[id].input) {
    return {input->from_state ? Bank::state_inputs : Bank::point_inputs, input->column};
  }
  constants_.push_back(*graph.extended_value(id));
  return {Bank::constants, static_cast<int>(constants_.size() - 1)};
}

void CompiledFormula::run(int count, ConstColumns state, ConstColumns point, double* value,
                          const Columns& more, std::span<const Bounds> domain) const {
  if (more.size < more_count_) throw Error("a compiled formula lacks columns for its outputs");
  if (code_.run(count, state, point, value, more)) return;
  for (int i = 0; i < count; ++i) {
    if (!std::isfinite(value[i]) && !lies_outside(domain, point, i))
      run_extended(i, state, point, value, more);
  }
}

void CompiledFormula::run_extended(int i, ConstColumns state, ConstColumns point, double* value,
                                   Columns more) const {
  // The slots, the first output, and the other outputs.
  thread_local std::vector<Extended> results;
  results.resize(std::max<std::size_t>(results.size(), slot_count_ + 1 + more_count_));
  const auto result = [&](Address address) -> Extended& {
    const std::array firsts{0, slot_count_, slot_count_ + 1};
    return results[firsts[static_cast<int>(address.bank)] + address.index];
  };
  for (const Step& step : steps_) {
    ExtendedArguments arguments{};
    for (int k = 0; k < step.operation->arity; ++k) {
      const auto [bank, index] = step.operands[k];
      arguments[k] = bank == Bank::constants      ? constants_[index]
                     : bank == Bank::state_inputs ? Extended{state[index][i]}
                     : bank == Bank::point_inputs ? Extended{point[index][i]}
                                                  : result(step.operands[k]);
    }
    result(step.result) = fold_extended(*step.operation, arguments);
  }
  value[i] = result({Bank::first_output}).rounded();
  for (int k = 0; k < more_count_; ++k) more[k][i] = result({Bank::more_outputs, k}).rounded();
}

double CompiledFormula::cost() const {
  double total = 0;
  for (const Step& step : steps_) total += step.operation->cost;
  return std::ranges::all_of(constants_, &Extended::fits_double) ? total : extended_slowdown * total;
}

}  // namespace varbench::formula
