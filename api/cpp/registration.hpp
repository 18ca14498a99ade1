#pragma once

#include <optional>
#include <string>
#include <vector>

#include "varbench/api/cpp/specs.hpp"
#include "varbench/api/cpp/user_code.hpp"
#include "varbench/integrands/integrand.hpp"

// What the registration of all kinds of things shares. Each function throws an InputError at a user's
// mistake.

namespace varbench {

inline constexpr int max_channels = 64;

/// Checks a user's options, whose names must not be keys that an entry of this `kind` has in a suite file.
std::vector<Option> declared_options(const std::vector<OptionSpec>& specs, std::string_view kind);

/// Adds those of the options that the integrand lacks.
void join_options(IntegrandEntry& entry, const std::vector<Option>& options);

/// The tolerance that was given, or else the default for `float` code.
std::optional<double> bias_tolerance_for(std::optional<double> given, bool single_precision);

/// The names of the channels of code that returns `outputs` numbers; empty for a single number.
std::vector<std::string> channel_names(std::vector<std::string> given, int outputs);

/// Gives the family the option `channel`, which sweeps the names by default, if there are any.
void declare_channels(IntegrandEntry& entry, const std::vector<std::string>& names);

/// The one of the channels that the options choose.
Channel chosen_channel(const Options& options, const std::vector<std::string>& names);

/// One channel's true value, if it is known.
std::optional<Reference> exact_reference(const Exact& exact, const Exact& error, const Options& options,
                                         const Channel& channel);

/// Checks a true value early, unless it depends on options.
void check_exact(const Exact& exact, const Exact& error, const std::vector<std::string>& channels);

/// Checks that the code, which the message calls `what`, takes a point of the domain.
void require_point_of(const Domain& domain, std::string_view what, const CodeFacts& code);

/// The single stage whose value the function writes.
SharedFunction stage_function_of(BlockFunction f);

/// Names one piece of a user's code with its options, whatever the channel.
Key code_identity(std::string_view what, const Options& options);

/// A function that writes the channel's column alone. The other channels' cells replay its calls.
BlockFunction one_channel_of(BlockFunction function, const Channel& channel, Key identity);

/// A function that is the same for all channels, whose cells replay its calls.
BlockFunction shared_by_channels(BlockFunction function, const Channel& channel, Key identity);

}  // namespace varbench
