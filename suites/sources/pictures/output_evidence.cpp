#include "varbench/suites/sources/pictures/output_evidence.hpp"

#include "varbench/core/error.hpp"
#include "varbench/core/text/printed_digits.hpp"
#include "varbench/suites/measuring/draw_evidence.hpp"
#include "varbench/suites/sources/pictures/output_rules.hpp"
#include "varbench/suites/verdicts/rules.hpp"

namespace varbench {
namespace {

/// A suspicion costs only time, so it needs less evidence than a verdict.
constexpr double output_suspicion_level = 0.01;

const OutputBatch& measured_batch(OutputSource& source, const CellSize& size) {
  return source.batch(size.samples, 0, size.replicates);
}

const ImageTally& fresh_tally(OutputSource& source, const CellSize& size) {
  return source.batch(size.samples, size.replicates, *size.available - size.replicates).tally;
}

/// One size may repeat itself by chance, or be exact; most of them do not.
bool ignores_seed(OutputSource& source, const std::vector<CellSize>& sizes) {
  return 2 * std::ranges::count_if(sizes,
                                   [&](const CellSize& size) {
                                     const OutputBatch& batch = measured_batch(source, size);
                                     return repeats_itself(batch, source.tolerance());
                                   }) >
         std::ssize(sizes);
}

std::optional<Reference> reference_of(const ImageTally& tally) {
  if (tally.exact().empty()) return {};
  const std::size_t whole = tally.exact().size() - tally.pyramid().tiles();
  return Reference{tally.exact()[whole], normal_95 * tally.exact_errors()[whole], tally.scale()};
}

/// The relative bias that the form of the outputs may cause: their type or, for single numbers, their digits.
double tolerance_of(OutputSource& source, const std::vector<CellSize>& sizes) {
  const ImageTally& largest = measured_batch(source, sizes.back()).tally;
  if (!largest.shape().is_number()) return source.tolerance();
  std::vector<double> numbers;
  for (const CellSize& size : sizes)
    std::ranges::copy(measured_batch(source, size).means, std::back_inserter(numbers));
  return std::max(source.tolerance(), rounding_of_print(numbers, largest.scale()));
}

/// Why the first program is no yardstick for outputs of this shape; empty if it is one.
std::string fault_of_first(const FirstProgram& first, const ImageShape& shape) {
  try {
    if (ignores_seed(first.source, first.sizes)) return "ignores its seed";
  } catch (const std::exception&) {
    return "failed";
  }
  const ImageTally& tally = measured_batch(first.source, first.sizes.back()).tally;
  if (tally.shape() != shape) {
    throw Error("it gives {}, and '{}' gives {}; the programs of one integrand must agree", shape_text(shape),
                first.name, shape_text(tally.shape()));
  }
  if (tally.renders() < 2) return "has one replicate";
  return shape.is_number() && tally.values().front().moments().deviation == 0 ? "gave only zeros" : "";
}

/// Tests one size against the first program or, without one, the exact image. Replicates that had no part in
/// raising a suspicion decide, where there are any.
std::optional<Finding> find_difference(CellEvidence& evidence, OutputSource& source, const CellSize& size,
                                       const FirstProgram* first) {
  const CellSize* first_size = nullptr;
  if (first != nullptr) {
    const auto same = std::ranges::find(first->sizes, size.samples, &CellSize::samples);
    first_size = same != first->sizes.end() ? &*same : &first->sizes.back();
  }
  const ImageTally* own = &measured_batch(source, size).tally;
  const ImageTally* other = first != nullptr ? &measured_batch(first->source, *first_size).tally : nullptr;
  OutputComparison comparison{size.samples, output_suspicion_level,
                              std::max(evidence.facts.bias_tolerance,
                                       first != nullptr ? tolerance_of(first->source, first->sizes) : 0)};
  if (*size.available > size.replicates) {
    if (differences_from(other, *own, comparison).empty()) return {};
    own = &fresh_tally(source, size);
    if (first != nullptr) other = &fresh_tally(first->source, *first_size);
  }
  comparison.level = level_per_size(evidence.facts);
  std::vector<TileDifference> differences = differences_from(other, *own, comparison);
  if (differences.empty()) return {};
  comparison.allows_for_fireflies = true;
  const bool is_sure = !differences_from(other, *own, comparison).empty();
  const std::string text =
      fmt::format("{} by {}", first != nullptr ? fmt::format("'{}'", first->name) : "the reference",
                  describe_differences(own->shape(), differences));
  if (!own->shape().is_number()) evidence.differences = std::move(differences);
  return Finding{is_sure ? Finding::Kind::outputs_differ : Finding::Kind::outputs_may_differ, size.samples,
                 static_cast<std::uint64_t>(own->renders()), 0, text};
}

void compare_outputs(CellEvidence& evidence, OutputSource& source, const FirstProgram* first) {
  const ImageShape shape = measured_batch(source, evidence.sizes.back()).tally.shape();
  if (evidence.facts.reference) {
    // The usual rules have tested a single number.
    if (shape.is_number()) return;
    first = nullptr;
  } else if (first == nullptr) {
    return;
  } else if (const std::string fault = fault_of_first(*first, shape); !fault.empty()) {
    evidence.facts.warnings.push_back(
        {"not-compared",
         fmt::format("it was not tested against '{}', which {}; mend that, or put another program first",
                     first->name, fault)});
    return;
  }
  if (find_fault(evidence)) return;
  for (const CellSize& size : evidence.facts.sizes) {
    const std::optional<Finding> finding = find_difference(evidence, source, size, first);
    if (finding) evidence.finding_in_outputs = finding;
    if (finding && finding->kind == Finding::Kind::outputs_differ) return;
  }
}

CellEvidence draw_all_outputs(CellFacts facts, OutputSource& source, const FirstProgram* first) {
  const bool is_unseeded = ignores_seed(source, facts.sizes);
  const ImageTally& largest = measured_batch(source, facts.sizes.back()).tally;
  const bool is_number = largest.shape().is_number();
  facts.reference = reference_of(largest);
  facts.bias_tolerance = std::max(facts.bias_tolerance, tolerance_of(source, facts.sizes));
  const std::vector<CellSize> sizes = facts.sizes;
  for (CellSize& size : facts.sizes) {
    // Runs that repeat each other are worth one, and the mean of an image is not what further runs are for.
    if (is_unseeded) size.replicates = 1;
    if (is_unseeded || !is_number) size.available = size.replicates;
  }
  CellEvidence evidence = draw_evidence(std::move(facts), source);
  source.rethrow_failure();
  if (evidence.failure) return evidence;
  evidence.facts.sizes = sizes;
  if (is_unseeded) {
    evidence.finding_in_outputs =
        Finding{Finding::Kind::ignored_seed, sizes.back().samples, sizes.back().replicates};
  } else {
    compare_outputs(evidence, source, first);
    if (evidence.facts.probes) draw_probes(evidence, source);
  }
  return evidence;
}

}  // namespace

CellEvidence draw_output_evidence(CellFacts facts, OutputSource& source, const FirstProgram* first) {
  try {
    return draw_all_outputs(facts, source, first);
  } catch (const std::exception& error) {
    const bool is_non_finite = dynamic_cast<const NonFinite*>(&error) != nullptr;
    return {.facts = std::move(facts),
            .failure =
                Finding{.kind = is_non_finite ? Finding::Kind::non_finite_output : Finding::Kind::failed_run,
                        .thrown = error.what()}};
  }
}

}  // namespace varbench
