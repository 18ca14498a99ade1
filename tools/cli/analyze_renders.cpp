#include "varbench/tools/cli/analyze_renders.hpp"

#include <algorithm>

#include "varbench/core/error.hpp"
#include "varbench/estimators/samplers/sampler.hpp"
#include "varbench/suites/sources/pictures/image_analysis.hpp"
#include "varbench/tools/cli/report_output.hpp"

namespace varbench {

bool names_renders(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.texts("FILE");
  const bool are_images =
      std::ranges::any_of(files, [](const std::string& file) { return has_image_ending(file); });
  if (!are_images && files.size() > 1) {
    throw InputError("'{}' is one file too many; give one table, or images that end in .exr, .pfm or .npy",
                     files[1]);
  }
  for (const char* name : are_images ? std::vector{"--column", "--ignore", "--expected-bias", "--exact-error"}
                                     : std::vector{"--samples", "--reference", "--layer"}) {
    if (arguments.has(name))
      throw InputError("{} is for {}; leave it out", name, are_images ? "a table" : "images");
  }
  return are_images;
}

int analyze_renders(const Arguments& arguments, const AnalysisOptions& shared) {
  const std::vector<std::filesystem::path> files(arguments.texts("FILE").begin(),
                                                 arguments.texts("FILE").end());
  const std::string layer = arguments.text("--layer").value_or("");
  // That the files cannot be used at all is the first thing to know.
  at_place(files.front().string(), [&] { open_image(files.front(), {layer}); });
  const auto samples = arguments.count("--samples", 1, max_samples);
  if (!samples) throw InputError("images do not tell how many samples a pixel has; add --samples N");
  if (shared.exact && arguments.has("--reference"))
    throw InputError("--exact and --reference both give the truth; keep one of them");
  ImageAnalysisOptions options{*samples,
                               {.file = arguments.text("--reference").value_or(""), .layer = layer},
                               shared.bias_tolerance,
                               layer};
  if (shared.exact) options.exact.numbers = {*shared.exact};

  const std::string output = arguments.text("--output").value_or("renders.report.json");
  OutputGuard guard = output_guard(arguments);
  guard.reads(files);
  guard.reads(arguments.texts("--reference"));
  guard.writes("-o", output, report_file);
  return deliver_report(arguments,
                        {analyze_images(files, options), current_context(arguments.command_line())}, output);
}

}  // namespace varbench
