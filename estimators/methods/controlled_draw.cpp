#include "varbench/estimators/methods/controlled_draw.hpp"

#include "varbench/core/lanes.hpp"

namespace varbench {

std::vector<double> ControlledModel::rounding() const {
  std::vector<double> spreads(control_count(), 1e-12);
  for (std::size_t k = 0; k < functions.size(); ++k) spreads[k] *= std::abs(functions[k].exact);
  return spreads;
}

ControlledDraw::ControlledDraw(const ControlledModel& model, std::vector<double> shares)
    : draw_(model.integrand->stages[0]),
      model_(model),
      shares_(std::move(shares)),
      columns_(model.control_count() + 2) {}

Columns ControlledDraw::evaluate(int technique, int count, ConstColumns u) {
  draw_.sample(model_.mixture.techniques[technique], count, {}, u);
  draw_.evaluate(count, {});
  if (model_.technique_count() > 1) {
    divide_by_mixture(technique, count);
  } else {
    std::copy_n(draw_.added(), padded(count), columns_[0]);
    draw_.divide_by_pdf(count, columns_[0]);
  }
  for (int k = 0; k < std::ssize(model_.functions); ++k) {
    double* const control = columns_[k + 1];
    model_.functions[k].function->evaluate(count, {}, draw_.x(), {.added = control});
    draw_.divide_by_pdf(count, control);
    for_lanes(count, [=, exact = model_.functions[k].exact](int i) {
      store(control + i, load(control + i) - exact);
    });
  }
  return columns_.first(model_.control_count() + 1);
}

// A draw that gives no sample counts as a point that its technique alone can reach. Every pdf then has the
// integral 1, whatever its chance of success.
void ControlledDraw::divide_by_mixture(int technique, int count) {
  const Columns pdfs = Columns(columns_).slice(1, model_.technique_count());
  std::copy_n(draw_.pdf(), padded(count), pdfs[technique]);
  for (int k = 0; k < pdfs.size; ++k) {
    if (k != technique) model_.mixture.techniques[k].warp->pdf(count, {}, draw_.x(), pdfs[k]);
  }
  for_lanes(count, [=, shares = shares_.data(), f = draw_.added(), value = columns_[0]](int i) {
    const Mask no_sample = load(pdfs[technique] + i) == 0;
    Lanes mixture = 0.0;
    for (int k = 0; k < pdfs.size; ++k) mixture += shares[k] * load(pdfs[k] + i);
    const Lanes inverse = 1 / mixture;
    store(value + i, select(no_sample || load(f + i) == 0, 0, load(f + i) * inverse));
    for (int k = 0; k + 1 < pdfs.size; ++k) {
      const double alone = k == technique ? 1 / shares[k] : 0;
      store(pdfs[k] + i, select(no_sample, alone, load(pdfs[k] + i) * inverse) - 1);
    }
  });
}

const double* ControlledDraw::residual(int technique, int count, ConstColumns u,
                                       std::span<const double> coefficients) {
  const Columns columns = evaluate(technique, count, u);
  for_lanes(count, [=](int i) {
    Lanes value = load(columns[0] + i);
    for (int k = 1; k < columns.size; ++k) value -= coefficients[k - 1] * load(columns[k] + i);
    store(columns[0] + i, value);
  });
  return columns[0];
}

}  // namespace varbench
