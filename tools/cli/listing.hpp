#pragma once

#include <span>
#include <string>
#include <vector>

#include "varbench/core/options.hpp"

// What `list` and `describe` say about the things that a suite can name.

namespace varbench {

struct Integrand;
struct Registries;

/// An entry of any registry, or a built-in suite.
struct Listed {
  /// Such as `integrand`.
  std::string kind;
  std::string name;
  std::string summary;
  std::vector<Option> options = {};
  // These two are for integrands.
  std::string formula = {};
  std::vector<std::string> tags = {};
  /// From `integrand_facts`; null unless someone asked for them.
  Value facts = {};
};

/// Kind after kind, each in its registry's order.
std::vector<Listed> everything_listed(const Registries& registries);

/// The exact value, the dimension, the techniques and so on, of an entry such as a suite file holds.
Value integrand_facts(const Value& entry, const Registries& registries);

// In listing_formats.cpp.
std::string listing_json(std::span<const Listed> items);
/// A line for each.
std::string listing_text(std::span<const Listed> items);
/// A reference page for each kind.
std::string listing_markdown(std::span<const Listed> items);
/// All that is known of one, for a terminal.
std::string description_text(const Listed& item);

}  // namespace varbench
