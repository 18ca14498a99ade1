#pragma once

#include <string_view>

#include "varbench/core/text/output_guard.hpp"

// How an `OutputGuard` knows the files that we wrote.

namespace varbench {

/// The first line of the table that `run --estimates` writes. Its unusual order tells it from a user's own.
inline constexpr std::string_view estimates_header =
    "integrand,exact,estimator,sampler,samples,replicate,estimate\n";

extern const FileKind report_file;
extern const FileKind estimates_file;
extern const FileKind baseline_file;
extern const FileKind journal_file;
extern const FileKind junit_file;
extern const FileKind markdown_file;
extern const FileKind page_file;
/// PNG, SVG or PDF, from `plot`.
extern const FileKind figure_file;
/// A PNG from `render`.
extern const FileKind picture_file;
/// The figures.json of `render`.
extern const FileKind render_record_file;

}  // namespace varbench
