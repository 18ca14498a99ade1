#pragma once

#include <filesystem>
#include <string>

#include "varbench/core/text/output_guard.hpp"
#include "varbench/reports/tables/table.hpp"
#include "varbench/suites/render/render.hpp"

// What `render` leaves in its folder. docs/rendering.md lists the files.

namespace varbench {

inline constexpr const char* comparison_file = "comparison.png";

/// Makes the folder. Throws an InputError now if one of the files may not be written later.
void prepare_render_folder(const std::filesystem::path& folder, const RenderSettings& settings,
                           OutputGuard guard);

/// Writes the single pictures, the error maps and the figures, and returns the figures' JSON.
std::string write_render_folder(const std::filesystem::path& folder, const Rendering& rendering,
                                const OutputGuard& guard);

Table render_table(const Rendering& rendering);

}  // namespace varbench
