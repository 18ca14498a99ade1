#pragma once

#include <memory>
#include <utility>

#include "varbench/core/lanes.hpp"
#include "varbench/integrands/integrand.hpp"

// Turns formulas, each written once for any number type, into the block interfaces of integrand.hpp.

namespace varbench::inline VARBENCH_ISA {

/// The coordinates of one point, or of a vector of points.
template <class Real>
class Point {
 public:
  Point(ConstColumns columns, int index) : columns_(columns), index_(index) {}

  Real operator[](int axis) const { return load<Real>(columns_[axis] + index_); }
  int size() const { return columns_.size; }

 private:
  ConstColumns columns_;
  int index_;
};

/// Coordinates to be written: `x[0] = ...`.
template <class Real>
class Output {
 public:
  struct Slot {
    double* address;
    Slot& operator=(Real value) {
      store(address, value);
      return *this;
    }
  };

  Output(Columns columns, int index) : columns_(columns), index_(index) {}

  Slot operator[](int axis) const { return {columns_[axis] + index_}; }
  int size() const { return columns_.size; }
  /// Reads back the coordinates that have been written.
  Point<Real> point() const { return {columns_, index_}; }

 private:
  Columns columns_;
  int index_;
};

/// What a stage before the last returns.
template <class Real>
struct Step {
  Real added;
  Real factor;
};

/// Calls `body.operator()<Real>(i)` over a block: a lone point as `double`, and any more as `Lanes`. The
/// library's own formulas get `WideLanes` while enough points are left; a user's need not compile for them.
template <class Body>
[[gnu::flatten]] void for_points(int count, Body body) {
  if (count == 1) return body.template operator()<double>(0);
  int i = 0;
#if defined(VARBENCH_LIBRARY)
  for (; i + wide_lane_count <= count; i += wide_lane_count) body.template operator()<WideLanes>(i);
#endif
  for (; i < count; i += lane_count) body.template operator()<Lanes>(i);
}

template <class Formula>
class FormulaFunction final : public StageFunction {
 public:
  explicit FormulaFunction(Formula formula) : formula_(std::move(formula)) {}

  void evaluate(int count, ConstColumns states, ConstColumns points, const StageValues& out) const override {
    for_points(count, [=, &f = formula_]<class Real>(int i) {
      const Point<Real> state(states, i);
      const Point<Real> x(points, i);
      const Output<Real> next(out.next, i);
      if constexpr (requires { f(x); }) {
        store(out.added + i, Real(f(x)));
      } else if constexpr (requires { f(state, x); }) {
        store(out.added + i, Real(f(state, x)));
      } else {
        const Step<Real> step = f(state, x, next);
        store(out.added + i, step.added);
        store(out.factor + i, step.factor);
      }
    });
  }

 private:
  Formula formula_;
};

template <class Density>
class DensityWarp final : public Warp {
 public:
  explicit DensityWarp(Density density) : density_(std::move(density)) {}

  void sample(int count, ConstColumns states, ConstColumns uniforms, Columns points,
              double* pdf) const override {
    constexpr bool leaves_pdf = requires(Point<double> u, Output<double> x) {
      { density_.sample(u, x) } -> std::same_as<void>;
    };
    for_points(count, [=, &density = density_]<class Real>(int i) {
      const Point<Real> u(uniforms, i);
      const Output<Real> x(points, i);
      if constexpr (leaves_pdf) {
        density.sample(u, x);
      } else if constexpr (requires { density.sample(u, x); }) {
        store(pdf + i, Real(density.sample(u, x)));
      } else {
        store(pdf + i, Real(density.sample(Point<Real>(states, i), u, x)));
      }
    });
    // A separate pass, as one long chain of dependent operations keeps the CPU from overlapping vectors.
    if constexpr (leaves_pdf) this->pdf(count, states, points, pdf);
  }

  void pdf(int count, ConstColumns states, ConstColumns points, double* pdf) const override {
    for_points(count, [=, &density = density_]<class Real>(int i) {
      const Point<Real> x(points, i);
      if constexpr (requires { density.pdf(x); }) {
        store(pdf + i, Real(density.pdf(x)));
      } else {
        store(pdf + i, Real(density.pdf(Point<Real>(states, i), x)));
      }
    });
  }

 private:
  Density density_;
};

/// Wraps `Real f(x)` or `Real f(state, x)` for a last stage, or `Step<Real> f(state, x, next)` for another.
template <class Formula>
SharedFunction make_function(Formula formula) {
  return std::make_shared<FormulaFunction<Formula>>(std::move(formula));
}

/// Wraps an object with `Real sample([state,] u, x)`, which writes x and returns its pdf, and
/// `Real pdf([state,] x)`. Where drawing x gives no shortcut to its pdf, `sample(u, x)` returns nothing.
template <class Density>
std::shared_ptr<const Warp> make_warp(Density density) {
  return std::make_shared<DensityWarp<Density>>(std::move(density));
}

}  // namespace varbench::inline VARBENCH_ISA
