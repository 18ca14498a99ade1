#include "varbench/reports/gate/baseline.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "varbench/core/text/files.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/core/text/rounded.hpp"
#include "varbench/reports/format/recorded_paths.hpp"
#include "varbench/reports/format/report_fields.hpp"
#include "varbench/reports/gate/cell_tests.hpp"
#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/replicates.hpp"
#include "varbench/suites/suite.hpp"

namespace varbench {
namespace {

/// The columns of a row in a cell's `sizes`. The last three are there only if the size was timed.
constexpr std::array<std::string_view, 11> baseline_columns = {"samples",
                                                               "replicates",
                                                               "mean_error",
                                                               "standard_deviation",
                                                               "fourth_moment_root",
                                                               "largest_error",
                                                               "evaluations",
                                                               "evaluations_deviation",
                                                               "seconds",
                                                               "seconds_low",
                                                               "seconds_high"};
constexpr std::size_t untimed_columns = 8;
/// Assumed for a cell that gives none. It is part of the format, whatever a suite's default becomes.
constexpr double usual_bias_tolerance = 1e-13;

/// Prints `value` with just enough digits to be within half of `resolution`.
std::string text_to_resolution(double value, double resolution) {
  if (!(std::abs(value) > resolution / 2)) return "0";
  return fmt::format("{:.{}g}", value, digits_for(value, resolution));
}

/// The tiles, rounded as the rows are, and without the thumbnail.
Value image_to_keep(const CellResult& cell, const Measurement& measurement) {
  ImageSummary image = *measurement.image;
  image.thumbnail.reset();
  const auto round = [&](TileLayer& layer) {
    for (std::size_t i = 0; i < layer.mean.size(); ++i) {
      const double blur = layer.deviation[i] / std::sqrt(static_cast<double>(measurement.replicates));
      const double resolution = std::max(blur, cell.bias_tolerance * std::abs(layer.mean[i])) / 20;
      if (resolution > 0)
        layer.mean[i] = rounded_to_digits(layer.mean[i], digits_for(layer.mean[i], resolution));
      layer.deviation[i] = rounded_to_digits(layer.deviation[i], 3);
    }
  };
  std::ranges::for_each(image.values, round);
  round(image.noise);
  Value::Object members = *encode(image).object();
  // Only OpenEXR has these two, and other lines stay as earlier versions wrote them.
  std::erase_if(members, [](const auto& member) {
    return member.second.is_null() && (member.first == "channel_names" || member.first == "corner");
  });
  return members;
}

std::string size_row(const CellResult& cell, const Measurement& measurement) {
  const ErrorSummary& errors = measurement.errors;
  // Digits far below the noise, or below rounding, would differ between machines and mean nothing.
  const double rounding = rounding_error(cell.error_scale);
  const double standard_error = moments_of(measurement).standard_error();
  const auto spread = [&](double value) { return value > rounding ? value : 0; };
  std::string row = fmt::format(
      "[{},{},{},{:.4g},{:.3g},{:.3g},{},{:.3g}", measurement.samples, measurement.replicates,
      text_to_resolution(cell.reference ? errors.mean : measurement.mean,
                         std::max(standard_error / 20, rounding)),
      spread(errors.standard_deviation), spread(errors.fourth_moment_root), spread(errors.largest.front()),
      measurement.evaluations ? fmt::format("{:.6g}", *measurement.evaluations) : "null",
      measurement.evaluations_deviation);
  if (const auto& seconds = measurement.seconds) {
    row += fmt::format(",{:.3g},{:.3g},{:.3g}", seconds->value, seconds->low, seconds->high);
  }
  return row + "]";
}

double usual_error_scale(double exact) { return exact != 0 ? std::abs(exact) : 1; }

std::string cell_line(const CellResult& cell) {
  const Reference reference = cell.reference.value_or(Reference());
  Value::Object members{{"id", cell.id}, {"exact", cell.reference ? reference.value : Value()}};
  if (reference.is_computed()) members.emplace_back("exact_error", reference.error);
  if (cell.error_scale != usual_error_scale(reference.value))
    members.emplace_back("error_scale", cell.error_scale);
  if (cell.bias_tolerance != usual_bias_tolerance)
    members.emplace_back("bias_tolerance", cell.bias_tolerance);
  if (cell.expected_bias) members.emplace_back("expected_bias", true);
  if (cell.verdict != Verdict::no_bias_found) members.emplace_back("verdict", encode(cell.verdict));
  if (std::ranges::any_of(cell.measurements, is_deterministic)) members.emplace_back("deterministic", true);
  if (cell.findings.varied) members.emplace_back("varied", true);
  std::vector<std::string> rows;
  rows.reserve(cell.measurements.size());
  for (const Measurement& measurement : cell.measurements) rows.push_back(size_row(cell, measurement));
  std::string line = json_text(members);
  line.pop_back();
  line += fmt::format(R"(,"sizes":[{}])", fmt::join(rows, ","));
  Value::List images;
  for (const Measurement& measurement : cell.measurements) {
    if (measurement.image) images.push_back(image_to_keep(cell, measurement));
  }
  return line + (images.empty() ? "}" : R"(,"images":)" + json_text(images) + "}");
}

/// The suite as JSON that diffs well: a line for each member, and for each object in a member's list.
std::string suite_lines(const Value& suite) {
  if (suite.object() == nullptr) return json_text(suite);
  std::vector<std::string> members;
  for (const auto& [key, value] : *suite.object()) {
    if (key == "probes") continue;  // The gate draws none.
    std::string text = json_text(value);
    if (value.list() != nullptr && text.find('{') != std::string::npos) {
      std::vector<std::string> items(value.list()->size());
      std::ranges::transform(*value.list(), items.begin(), json_text);
      text = fmt::format("[\n  {}\n ]", fmt::join(items, ",\n  "));
    }
    members.push_back(fmt::format("{}:{}", json_text(key), text));
  }
  return fmt::format("{{\n {}\n}}", fmt::join(members, ",\n "));
}

template <class Type>
Type baseline_member(const Value& object, const char* name) {
  return at_place(name, [&] { return decode<Type>(object[name]); });
}

Measurement size_from_row(const CellResult& cell, const Value::List& row, bool deterministic) {
  if (row.size() != untimed_columns && row.size() != baseline_columns.size()) {
    throw InputError("a size must have {} or {} numbers", untimed_columns, baseline_columns.size());
  }
  const auto number = [&](std::size_t column) { return decode<double>(row[column]); };
  Measurement measurement{.samples = decode<std::uint64_t>(row[0]),
                          .replicates = decode<std::uint64_t>(row[1]),
                          .evaluations = decode<std::optional<double>>(row[6]),
                          .evaluations_deviation = number(7),
                          .mean = cell.reference.value_or(Reference()).value + number(2),
                          .errors = {cell.reference ? number(2) : 0, number(3), number(4), {number(5)}}};
  if (row.size() > untimed_columns) measurement.seconds = {number(8), number(9), number(10)};
  add_intervals(measurement, moments_of(measurement), cell.reference, deterministic);
  return measurement;
}

CellResult cell_from_line(const Value& line) {
  CellResult cell{.id = baseline_member<std::string>(line, "id")};
  const auto exact = baseline_member<std::optional<double>>(line, "exact");
  if (exact)
    cell.reference = {*exact, baseline_member<std::optional<double>>(line, "exact_error").value_or(0)};
  cell.error_scale = baseline_member<std::optional<double>>(line, "error_scale")
                         .value_or(usual_error_scale(exact.value_or(0)));
  cell.bias_tolerance =
      baseline_member<std::optional<double>>(line, "bias_tolerance").value_or(usual_bias_tolerance);
  cell.expected_bias = baseline_member<std::optional<bool>>(line, "expected_bias").value_or(false);
  cell.verdict = baseline_member<std::optional<Verdict>>(line, "verdict").value_or(Verdict::no_bias_found);
  cell.findings.varied = baseline_member<std::optional<bool>>(line, "varied").value_or(false);
  const bool deterministic = baseline_member<std::optional<bool>>(line, "deterministic").value_or(false);
  for (const Value::List& row : baseline_member<std::vector<Value::List>>(line, "sizes")) {
    cell.measurements.push_back(at_place("sizes", [&] { return size_from_row(cell, row, deterministic); }));
  }
  if (auto images = baseline_member<std::optional<std::vector<ImageSummary>>>(line, "images")) {
    if (images->size() != cell.measurements.size())
      throw InputError("images: there must be one for each size");
    for (std::size_t i = 0; i < images->size(); ++i) cell.measurements[i].image = std::move((*images)[i]);
  }
  return cell;
}

Report baseline_from(const Value& top) {
  Report report;
  report.context = baseline_member<Context>(top, "context");
  report.suite = top["suite"];
  for (const Value& line : baseline_member<Value::List>(top, "cells")) {
    report.cells.push_back(
        at_place(fmt::format("cells[{}]", report.cells.size()), [&] { return cell_from_line(line); }));
    if (top["python"] == true) report.cells.back().python.emplace();
  }
  return report;
}

bool is_plausible_time(const Interval& seconds) {
  return 0 < seconds.low && seconds.low <= seconds.value && seconds.value <= seconds.high;
}

bool is_plausible(const Measurement& measurement) {
  const ErrorSummary& errors = measurement.errors;
  return measurement.replicates > 0 && errors.standard_deviation >= 0 && !errors.largest.empty() &&
         (!measurement.seconds || is_plausible_time(*measurement.seconds)) &&
         (!measurement.image || is_complete(*measurement.image));
}

void check_baseline_cells(const Report& report) {
  if (const auto& seconds = report.context.calibration_seconds; seconds && !is_plausible_time(*seconds)) {
    throw InputError("calibration_seconds has impossible numbers");
  }
  std::unordered_set<std::string_view> ids;
  for (const CellResult& cell : report.cells) {
    if (!ids.insert(cell.id).second) throw InputError("the cell '{}' stands twice", cell.id);
    if (!(cell.error_scale > 0) || !std::ranges::all_of(cell.measurements, is_plausible) ||
        (cell.measurements.empty() && cell.verdict != Verdict::failed)) {
      throw InputError("the cell '{}' has impossible numbers", cell.id);
    }
  }
}

}  // namespace

std::string baseline_text(const Report& report, const std::filesystem::path& path) {
  auto [context, suite] = with_relative_paths(report, path);
  context.date = context.command = "";
  std::vector<std::string> lines(report.cells.size());
  std::ranges::transform(report.cells, lines.begin(), cell_line);
  return fmt::format(
      "{{\"format\":\"{}\",\"version\":{},{}\n\"context\":{},\n\"suite\":{},\n\"columns\":[\"{}\"],"
      "\n\"cells\":"
      "[\n{}\n]}}\n",
      baseline_format, baseline_version, has_python_code(report.cells) ? R"("python":true,)" : "",
      json_text(encode(context)), suite_lines(suite), fmt::join(baseline_columns, "\",\""),
      fmt::join(lines, ",\n"));
}

bool has_python_code(const std::vector<CellResult>& cells) {
  return std::ranges::any_of(cells, [](const CellResult& cell) { return cell.python.has_value(); });
}

Report as_baseline(const Report& report) { return baseline_from(parse_value(baseline_text(report))); }

Report read_baseline(const std::filesystem::path& path) {
  const std::string text = read_file(path, max_report_bytes);
  const auto or_damaged = [&](const auto& step) {
    try {
      return step();
    } catch (const InputError& error) {
      // The parser's own remedy is for files that people write.
      const std::string_view cause = error.what();
      throw InputError(
          "'{}' is not a complete baseline or report ({}); restore it, or delete it and make a new one "
          "with --update --suite SUITE",
          path.string(), cause.substr(0, cause.find(';')));
    }
  };
  // A report's cells are large, so they are left to its own reader.
  const bool is_baseline = text.find(fmt::format("\"{}\"", baseline_format)) != std::string::npos;
  Report report;
  std::optional<SuiteOrigin>& origin = report.context.suite_origin;
  if (const Value top = is_baseline ? or_damaged([&] { return parse_value(text); }) : Value();
      top["format"] == baseline_format) {
    const int version = or_damaged([&] { return baseline_member<int>(top, "version"); });
    if (version > baseline_version) {
      throw InputError("'{}' is a baseline of version {}, and this varbench reads up to {}; upgrade varbench",
                       path.string(), version, baseline_version);
    }
    report = or_damaged([&] { return baseline_from(top); });
    make_paths_absolute(report, path);
  } else {
    report = read_report(path);
    // Reports travel between machines without their suite files, and then stand for the suite that they hold.
    if (std::error_code ignored; origin && origin->file && !std::filesystem::exists(*origin->file, ignored))
      origin.reset();
  }
  or_damaged([&] { check_baseline_cells(report); });
  return report;
}

}  // namespace varbench
