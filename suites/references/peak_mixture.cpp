#include "varbench/suites/references/peak_mixture.hpp"

#include <algorithm>
#include <exception>

#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/techniques/cube_function.hpp"

namespace varbench {
namespace {

constexpr double peak_pdf_ratio = 256;

/// Parts the domain among techniques: a point belongs to the first whose pdf peaks there, or else to the base
/// technique, which stands last. The last uniform picks a technique, whose sample counts only in its own
/// part. It holds scratch space, so it serves one thread.
class PeakMixture final : public Warp {
 public:
  PeakMixture(std::vector<const Technique*> parts, int coordinates)
      : parts_(std::move(parts)), used_(parts_.size()), drawn_(coordinates) {}

  int uniforms() const { return 1 + std::ranges::max(parts_, {}, &Technique::uniforms)->uniforms; }

  /// The base, and the techniques that have given a sample so far.
  std::vector<const Technique*> parts_used() const {
    std::vector<const Technique*> used;
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      if (used_[part] || part + 1 == parts_.size()) used.push_back(parts_[part]);
    }
    return used;
  }

  void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* pdf) const override {
    const auto total = static_cast<int>(parts_.size());
    for (int part = 0; part < total; ++part) {
      Column drawn_pdf;
      parts_[part]->warp->sample(count, state, u.slice(0, parts_[part]->uniforms), drawn_, drawn_pdf);
      for (int i = 0; i < count; ++i) {
        if (picked(u, i) != part) continue;
        for (int axis = 0; axis < x.size; ++axis) x[axis][i] = drawn_[axis][i];
        pdf[i] = drawn_pdf[i] / total;
      }
    }
    Column unused;
    const Owners owners = owners_at(count, state, x, unused);
    for (int i = 0; i < count; ++i) {
      if (owners[i] != picked(u, i)) pdf[i] = 0;
      if (pdf[i] > 0) used_[owners[i]] = true;
    }
  }

  void pdf(int count, ConstColumns state, ConstColumns x, double* pdf) const override {
    owners_at(count, state, x, pdf);
    for (int i = 0; i < count; ++i) pdf[i] /= static_cast<double>(parts_.size());
  }

 private:
  using Owners = std::array<int, block_size>;

  int picked(ConstColumns u, int i) const {
    return static_cast<int>(u[u.size - 1][i] * static_cast<double>(parts_.size()));
  }

  /// Also writes the owners' pdfs.
  Owners owners_at(int count, ConstColumns state, ConstColumns x, double* owner_pdf) const {
    Column base;
    Column other;
    Owners owners;
    int part = static_cast<int>(parts_.size()) - 1;
    owners.fill(part);
    parts_[part]->warp->pdf(count, state, x, base);
    std::copy_n(base.values.begin(), count, owner_pdf);
    while (part-- > 0) {
      parts_[part]->warp->pdf(count, state, x, other);
      for (int i = 0; i < count; ++i) {
        if (!(other[i] > peak_pdf_ratio * base[i])) continue;
        owners[i] = part;
        owner_pdf[i] = other[i];
      }
    }
    return owners;
  }

  std::vector<const Technique*> parts_;
  mutable std::vector<bool> used_;
  mutable Block drawn_;
};

std::shared_ptr<PeakMixture> mix_into_base(Stage& stage, std::vector<const Technique*> parts) {
  if (parts.size() == 1) {
    stage.base = *parts.front();
    return nullptr;
  }
  auto mixture = std::make_shared<PeakMixture>(std::move(parts), stage.domain.coordinates());
  stage.base = {.name = "peaks", .uniforms = mixture->uniforms(), .warp = mixture};
  return mixture;
}

void run_peak_pilot(const Integrand& integrand, int points) {
  CubeFunction function(integrand);
  for_trial_blocks(function.dimension(), points, scattered(Key().child("peaks")), [&](ConstColumns u) {
    function.evaluate(block_size, u);
    function.require_finite(block_size);
  });
}

}  // namespace

Integrand with_peaks_reached(const Integrand& integrand, int pilot_points) {
  if (integrand.technique_names().empty()) return integrand;
  Integrand mixed = integrand;
  std::vector<std::shared_ptr<PeakMixture>> mixtures;
  mixtures.reserve(integrand.stages.size());
  for (const Stage& stage : integrand.stages) {
    mixtures.push_back(mix_into_base(mixed.stages[mixtures.size()], stage.all_techniques()));
  }
  try {
    run_peak_pilot(mixed, pilot_points);
  } catch (const std::exception&) {
    return integrand;  // A broken technique fails its own cells, and no others.
  }
  for (std::size_t i = 0; i < mixtures.size(); ++i) {
    if (mixtures[i]) mix_into_base(mixed.stages[i], mixtures[i]->parts_used());
  }
  return mixed;
}

}  // namespace varbench
