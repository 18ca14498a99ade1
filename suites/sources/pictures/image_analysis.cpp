#include "varbench/suites/sources/pictures/image_analysis.hpp"

#include <set>

#include "varbench/core/error.hpp"
#include "varbench/suites/measuring/draw_evidence.hpp"
#include "varbench/suites/sources/pictures/output_source.hpp"
#include "varbench/suites/verdicts/judge_cell.hpp"

namespace varbench {
namespace {

void refuse_repeated_files(const std::vector<std::filesystem::path>& files,
                           const std::filesystem::path& reference) {
  std::error_code missing;
  std::set<std::filesystem::path> seen;
  for (const std::filesystem::path& file : files) {
    if (equivalent(file, reference, missing))
      throw InputError("'{}' is the reference, and among the renders too; leave it out of those",
                       file.string());
    if (const auto target = canonical(file, missing); !missing && !seen.insert(target).second)
      throw InputError("'{}' is given twice; give each render once", file.string());
  }
}

}  // namespace

Results analyze_images(const std::vector<std::filesystem::path>& files, const ImageAnalysisOptions& options) {
  refuse_repeated_files(files, options.exact.file);
  const auto open_render = [&](std::uint64_t number) {
    const std::string name = files[number].string();
    ProgramOutput output{at_place(name, [&] { return open_image(name, {options.layer}); })};
    output.image->origin = fmt::format("'{}'", name);
    return output;
  };
  OutputSource source([&](std::uint64_t /*samples*/) { return open_render; }, options.exact);
  // The names are fixed, so that the gate can match any two such reports.
  CellFacts facts{.integrand = "image",
                  .estimator = "renders",
                  .sampler = "own-points",
                  .sizes = {{options.samples, files.size(), files.size()}},
                  .target_errors = default_target_errors,
                  .repetition_code = "ignores-seed"};
  facts.bias_tolerance = options.bias_tolerance.value_or(facts.bias_tolerance);
  const auto part = [](const std::string& id) { return Described{id, id, "images", Value::Object()}; };
  try {
    source.draw(options.samples, 0, files.size());
  } catch (const NonFinite&) {  // NOLINT(bugprone-empty-catch)
    // A NaN is the renderer's fault, and fails the cell. Any other failure is one of the input.
  }
  return {.integrands = {{part(facts.integrand)}},
          .estimators = {part(facts.estimator)},
          .samplers = {part(facts.sampler)},
          .cells = {judge_cell(draw_evidence(facts, source))}};
}

}  // namespace varbench
