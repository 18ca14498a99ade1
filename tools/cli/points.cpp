#include <bit>
#include <cstdio>
#include <span>

#include <fmt/ranges.h>

#include "varbench/api/run/draw_points.hpp"
#include "varbench/core/text/files.hpp"
#include "varbench/core/text/spec.hpp"
#include "varbench/estimators/registries.hpp"
#include "varbench/suites/suite.hpp"
#include "varbench/tools/cli/commands.hpp"
#include "varbench/tools/cli/report_output.hpp"

namespace varbench {
namespace {

/// A coordinate takes up to 24 bytes as text, so more might not be read again.
constexpr std::uint64_t max_text_coordinates = max_point_file_bytes / 32;
constexpr std::string_view text_points_start = "# varbench points";

// The header is padded to 192 bytes, where NumPy's own has 128. That is how our files are known.
constexpr std::size_t npy_header_bytes = 192;
constexpr std::string_view npy_points_start{
    "\x93NUMPY\x01\x00\xb6\x00{'descr': '<f8', 'fortran_order': False, ", 51};
static_assert(std::endian::native == std::endian::little && npy_points_start.ends_with("False, "));

bool holds_our_points(const std::filesystem::path& path) {
  const std::string start = file_start(path, npy_header_bytes);
  return start.starts_with(text_points_start) || start.starts_with(npy_points_start);
}

/// Each coordinate has the fewest digits that give the same double back.
std::string points_as_text(const PointTable& table, std::string_view sampler, std::uint64_t seed) {
  std::string text = fmt::format("{}: {}, seed {}\n", text_points_start, sampler, seed);
  for (std::size_t point = 0; point < table.sets * table.size; ++point) {
    if (point > 0 && point % table.size == 0) text += "#\n";
    const auto coordinates = std::span(table.coordinates).subspan(point * table.dimension, table.dimension);
    fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(coordinates, " "));
  }
  return text;
}

std::string points_as_npy(const PointTable& table, bool with_sets) {
  std::string bytes =
      fmt::format("{}'shape': ({}{}, {}), }}", npy_points_start,
                  with_sets ? fmt::format("{}, ", table.sets) : "", table.size, table.dimension);
  bytes.resize(npy_header_bytes, ' ');
  bytes.back() = '\n';
  bytes.append(reinterpret_cast<const char*>(table.coordinates.data()),
               table.coordinates.size() * sizeof(double));
  return bytes;
}

int write_points(const Arguments& arguments, const Registries& registries) {
  const PointRequest request{.samples = *arguments.count("--samples", 1, max_samples),
                             .dimension = *arguments.count("--dimension", 1, max_dimension),
                             .sets = arguments.count("--sets", 1, max_replicates).value_or(1),
                             .seed = arguments.count("--seed", 0, max_seed).value_or(1)};
  const Choice choice = registries.samplers.choose(parse_spec(*arguments.text("SAMPLER")));
  const std::filesystem::path output = *arguments.text("--output");
  const bool is_npy = output.extension() == ".npy";
  if (!is_npy && request.samples * request.dimension > max_text_coordinates / request.sets) {
    throw InputError("text is limited to {} coordinates; ask for fewer, or give -o a name that ends in .npy",
                     max_text_coordinates);
  }
  OutputGuard guard = output_guard(arguments);
  guard.reads(files_of_suite({.value = choice.resolved}));
  const FileKind points_file{.name = "file of points", .is_ours = holds_our_points};
  guard.writes("-o", output, points_file);

  const auto sampler = registries.make_sampler(choice);
  const PointTable table = draw_points(*sampler, request);
  guard.save("-o", output, points_file,
             is_npy ? points_as_npy(table, arguments.has("--sets"))
                    : points_as_text(table, choice.use, request.seed));
  if (sampler->traits().prefers_power_of_two && !std::has_single_bit(request.samples))
    fmt::print(stderr, "warning: {} points are less even than a power of two of them would be.\n",
               request.samples);
  return exit_fine;
}

}  // namespace

Command points_command() {
  return {.name = "points",
          .summary = "Write a sampler's points as text or .npy",
          .parameters =
              {{.name = "SAMPLER",
                .help = "A name, JSON, or an id such as 'sobol(scramble=linear)'",
                .required = true},
               {.name = "--samples", .value = "N", .help = "The points in a set", .required = true},
               {.name = "--dimension", .value = "D", .help = "The coordinates of a point", .required = true},
               {"--sets", "R", "Independent replicates (default: 1)"},
               {"--seed", "N", "Another seed gives other points (default: 1)"},
               {.name = "-o,--output",
                .value = "FILE",
                .help = "Text, unless it ends in .npy; - is stdout",
                .required = true},
               force_parameter()},
          .run = write_points};
}

}  // namespace varbench
