#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <limits>
#include <string_view>

#include "varbench/core/error.hpp"
#include "varbench/core/text/rounded.hpp"
#include "varbench/reports/format/explanation_fields.hpp"
#include "varbench/reports/report.hpp"

// The report's records as JSON values. One list of fields for each record serves writing and reading alike.

namespace varbench {

inline constexpr std::array<std::string_view, 5> verdict_names = {"no-bias-found", "biased", "inconclusive",
                                                                  "failed", "no-reference"};

/// Up to version 2, only a cell's warnings told what was found beside the verdict.
inline CellFindings findings_of_version_2(const CellResult& cell) {
  const auto has = [&](std::string_view code) { return cell.find_warning(code) != nullptr; };
  return {.rare_departures = has("rare-departures"),
          .probe_failed = has("probe-failed"),
          .suspected_bias = has("unconfirmed-bias"),
          .repeats = has("ignores-seed") || has("identical-rows")};
}

/// Numbers that are only looked at are written with three digits, and read as they stand.
inline std::vector<double> as_shown(const std::vector<double>& numbers) {
  std::vector<double> shown = numbers;
  for (double& number : shown) number = rounded_to_digits(number, 3);
  return shown;
}
inline std::vector<double>& as_shown(std::vector<double>& numbers) { return numbers; }

/// Calls `field(name, member)` for each member, in the order of the JSON.
template <class Record, class Field>
void for_each_field(Record& record, Field field) {
  using Type = std::remove_const_t<Record>;
  if constexpr (std::same_as<Type, Interval>) {
    field("value", record.value);
    field("low", record.low);
    field("high", record.high);
  } else if constexpr (std::same_as<Type, Warning>) {
    field("code", record.code);
    field("message", record.message);
    field("fault", record.fault);
  } else if constexpr (std::same_as<Type, Fault>) {
    field("subject", record.subject);
    field("size", record.size);
  } else if constexpr (std::same_as<Type, CellFindings>) {
    field("rare_departures", record.rare_departures);
    field("probe_failed", record.probe_failed);
    field("suspected_bias", record.suspected_bias);
    field("no_scale", record.no_scale);
    field("varied", record.varied);
    field("repeats", record.repeats);
  } else if constexpr (std::same_as<Type, Evaluations>) {
    field("asked", record.asked);
    field("checks", record.checks);
    field("picture", record.picture);
    field("reference", record.reference);
  } else if constexpr (std::same_as<Type, PythonCode>) {
    field("traced", record.traced);
    field("reason", record.reason);
  } else if constexpr (std::same_as<Type, ErrorSummary>) {
    field("mean", record.mean);
    field("standard_deviation", record.standard_deviation);
    field("fourth_moment_root", record.fourth_moment_root);
    field("largest", record.largest);
  } else if constexpr (std::same_as<Type, Measurement>) {
    field("samples", record.samples);
    field("replicates", record.replicates);
    field("evaluations", record.evaluations);
    field("evaluations_deviation", record.evaluations_deviation);
    field("mean", record.mean);
    field("bias", record.bias);
    field("rms_bias", record.rms_bias);
    field("variance", record.variance);
    field("rmse", record.rmse);
    field("relative_variance", record.relative_variance);
    field("relative_mse", record.relative_mse);
    field("seconds", record.seconds);
    field("efficiency", record.efficiency);
    field("predicted_variance", record.predicted_variance);
    field("errors", record.errors);
    field("image", record.image);
    field("cost", record.cost);
    field("cost_deviation", record.cost_deviation);
    field("effective_samples", record.effective_samples);
    field("stated_error", record.stated_error);
    field("batches", record.batches);
    field("first_runs", record.first_runs);
  } else if constexpr (std::same_as<Type, ImageSummary>) {
    field("width", record.shape.width);
    field("height", record.shape.height);
    field("channels", record.shape.channels);
    field("channel_names", record.shape.channel_names);
    field("corner", record.shape.corner);
    field("values", record.values);
    field("noise", record.noise);
    field("thumbnail", record.thumbnail);
  } else if constexpr (std::same_as<Type, ImageCorner>) {
    field("x", record.x);
    field("y", record.y);
  } else if constexpr (std::same_as<Type, TileLayer>) {
    field("mean", record.mean);
    field("deviation", record.deviation);
  } else if constexpr (std::same_as<Type, Thumbnail>) {
    field("columns", record.columns);
    field("rows", record.rows);
    field("mean", as_shown(record.mean));
    field("deviation", as_shown(record.deviation));
  } else if constexpr (std::same_as<Type, TileDifference>) {
    field("samples", record.samples);
    field("x", record.x);
    field("y", record.y);
    field("width", record.width);
    field("height", record.height);
    field("channel", record.channel);
    field("expected", record.expected);
    field("found", record.found);
    field("margin", record.margin);
    field("strength", record.strength);
  } else if constexpr (std::same_as<Type, TimeToError>) {
    field("relative_error", record.relative_error);
    field("samples", record.samples);
    field("samples_low", record.samples_low);
    field("samples_high", record.samples_high);
    field("seconds", record.seconds);
    field("extrapolated", record.extrapolated);
  } else if constexpr (std::same_as<Type, CellResult>) {
    field("id", record.id);
    field("integrand", record.integrand);
    field("estimator", record.estimator);
    field("sampler", record.sampler);
    std::optional<double> exact = record.reference ? std::optional(record.reference->value) : std::nullopt;
    double exact_error = record.reference ? record.reference->error : 0;
    field("exact", exact);
    field("exact_error", exact_error);
    if constexpr (!std::is_const_v<Record>) {
      if (exact) record.reference = Reference{*exact, exact_error};
    }
    field("error_scale", record.error_scale);
    field("bias_tolerance", record.bias_tolerance);
    field("expected_bias", record.expected_bias);
    field("oracle", record.oracle);
    field("python", record.python);
    field("verdict", record.verdict);
    field("bias_ruled_out", record.bias_ruled_out);
    field("stderr_coverage", record.stderr_coverage);
    field("tolerance_coverage", record.tolerance_coverage);
    field("warnings", record.warnings);
    std::optional findings = record.findings;
    field("findings", findings);
    if constexpr (!std::is_const_v<Record>)
      record.findings = findings.value_or(findings_of_version_2(record));
    field("rate", record.rate);
    field("limiting_rate", record.limiting_rate);
    field("time_to_error", record.time_to_error);
    field("measurements", record.measurements);
    field("fewest_samples", record.fewest_samples);
    // Version 1 has no probes.
    std::optional probes = record.probes;
    field("probes", probes);
    if constexpr (!std::is_const_v<Record>) {
      if (probes) record.probes = std::move(*probes);
    }
    field("startup_seconds", record.startup_seconds);
    field("sample_seconds", record.sample_seconds);
    field("clock", record.clock);
    field("differences", record.differences);
  } else if constexpr (std::same_as<Type, Skipped>) {
    field("id", record.id);
    field("reason", record.reason);
  } else if constexpr (std::same_as<Type, Picture::Layer>) {
    field("name", record.name);
    field("values", record.values);
  } else if constexpr (std::same_as<Type, Picture::Axis>) {
    field("name", record.name);
    field("low", record.low);
    field("high", record.high);
    field("points", record.points);
  } else if constexpr (std::same_as<Type, Picture>) {
    field("axes", record.axes);
    field("layers", record.layers);
  } else if constexpr (std::same_as<Type, Context>) {
    field("cpu", record.cpu);
    field("vector_width", record.vector_width);
    field("compiler", record.compiler);
    field("flags", record.flags);
    field("build_type", record.build_type);
    field("version", record.version);
    field("date", record.date);
    field("command", record.command);
    field("calibration_seconds", record.calibration_seconds);
    field("suite_origin", record.suite_origin);
  } else if constexpr (std::same_as<Type, SuiteOrigin>) {
    field("built_in", record.built_in);
    field("file", record.file);
    field("seed", record.seed);
    field("samples", record.samples);
    field("replicates", record.replicates);
  } else if constexpr (std::same_as<Type, Shard>) {
    field("index", record.index);
    field("count", record.count);
    field("fingerprint", record.fingerprint);
    field("positions", record.positions);
  } else if constexpr (std::same_as<Type, Report>) {
    field("context", record.context);
    field("suite", record.suite);
    field("shard", record.shard);
    field("integrands", record.integrands);
    field("estimators", record.estimators);
    field("samplers", record.samplers);
    field("cells", record.cells);
    field("skipped", record.skipped);
    field("explanations", record.explanations);
  } else {
    static_assert(std::derived_from<Type, Described>);
    field("id", record.id);
    field("label", record.label);
    field("use", record.use);
    field("options", record.options);
    if constexpr (std::same_as<Type, DescribedIntegrand>) {
      field("summary", record.summary);
      field("formula", record.formula);
      field("tags", record.tags);
      field("dimension", record.dimension);
      field("picture", record.picture);
      field("evaluations", record.evaluations);
      field("crude_variance", record.crude_variance);
      field("plain_technique", record.plain_technique);
    }
  }
}

template <class Type>
concept OptionalField = std::same_as<Type, std::optional<typename Type::value_type>>;
template <class Type>
concept ListField = std::same_as<Type, std::vector<typename Type::value_type>>;

/// Turns a record of the report, or any of its fields, into JSON. Counts are exact up to 2^53.
template <class Type>
Value encode(const Type& data) {
  if constexpr (std::same_as<Type, std::optional<Interval>>) {
    const bool known =
        data && std::isfinite(data->value) && std::isfinite(data->low) && std::isfinite(data->high);
    return known ? encode(*data) : Value();
  } else if constexpr (OptionalField<Type>) {
    return data ? encode(*data) : Value();
  } else if constexpr (ListField<Type>) {
    Value::List list;
    list.reserve(data.size());
    for (const auto& item : data) list.push_back(encode(item));
    return list;
  } else if constexpr (std::same_as<Type, Verdict>) {
    return std::string(verdict_names[static_cast<std::size_t>(data)]);
  } else if constexpr (std::convertible_to<Type, Value>) {
    return data;
  } else {
    std::size_t fields = 0;
    for_each_field(data, [&](const char* /*name*/, const auto& /*field*/) { ++fields; });
    Value::Object members;
    members.reserve(fields);
    for_each_field(data,
                   [&](const char* name, const auto& field) { members.emplace_back(name, encode(field)); });
    return members;
  }
}

/// The inverse of `encode`. It ignores unknown keys; an InputError names a field that is missing or wrong.
template <class Type>
Type decode(const Value& value) {
  const auto require = [](const auto* found, std::string_view wanted) -> const auto& {
    if (found == nullptr) throw InputError("it must be {}", wanted);
    return *found;
  };
  if constexpr (std::same_as<Type, Value>) {
    return value;
  } else if constexpr (OptionalField<Type>) {
    return value.is_null() ? Type() : decode<typename Type::value_type>(value);
  } else if constexpr (ListField<Type>) {
    const Value::List& items = require(value.list(), "a list");
    Type list;
    list.reserve(items.size());
    for (const Value& item : items) list.push_back(decode<typename Type::value_type>(item));
    return list;
  } else if constexpr (std::same_as<Type, Verdict>) {
    for (std::size_t i = 0; i < verdict_names.size(); ++i) {
      if (require(value.text(), "text") == verdict_names[i]) return static_cast<Verdict>(i);
    }
    throw InputError("'{:.80}' is no verdict", *value.text());
  } else if constexpr (std::same_as<Type, std::string>) {
    return require(value.text(), "text");
  } else if constexpr (std::same_as<Type, bool>) {
    return require(value.flag(), "true or false");
  } else if constexpr (std::same_as<Type, double>) {
    return require(value.number(), "a number");
  } else if constexpr (std::integral<Type>) {
    const double number = require(value.number(), "a count");
    if (number < 0 || number != std::floor(number) ||
        number >= std::ldexp(1, std::numeric_limits<Type>::digits)) {
      throw InputError("it must be a count");
    }
    return static_cast<Type>(number);
  } else {
    require(value.object(), "an object");
    Type record;
    for_each_field(record, [&]<class Member>(const char* name, Member& field) {
      field = at_place(name, [&] { return decode<Member>(value[name]); });
    });
    return record;
  }
}

// Compiled once, in report.cpp.
extern template Value encode(const CellResult&);
extern template CellResult decode(const Value&);

}  // namespace varbench
