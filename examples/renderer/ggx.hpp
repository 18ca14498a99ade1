#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <optional>

// Stands for a renderer's own code: it is in `float`, and knows nothing of varbench.

using Direction = std::array<float, 3>;

/// Reflects the view about a microfacet normal drawn from the GGX distribution.
struct GgxLobe {
  float alpha;
  Direction view;

  /// Empty where the reflection goes below the surface.
  std::optional<Direction> sample(float u1, float u2) const {
#ifdef PLANT_A_MISTAKE
    // An angle in place of its tangent: nearly the same for a smooth surface, and hard to see in a picture.
    const float tangent = std::tan(std::fmin(alpha * std::sqrt(u1 / (1 - u1)), 1.5F));
#else
    const float tangent = alpha * std::sqrt(u1 / (1 - u1));
#endif
    const float cosine = 1 / std::sqrt(1 + tangent * tangent);
    const float azimuth = 2 * std::numbers::pi_v<float> * u2;
    const Direction normal{tangent * cosine * std::cos(azimuth), tangent * cosine * std::sin(azimuth),
                           cosine};
    const float along = 2 * (view[0] * normal[0] + view[1] * normal[1] + view[2] * normal[2]);
    const Direction light{along * normal[0] - view[0], along * normal[1] - view[1],
                          along * normal[2] - view[2]};
    return light[2] > 0 ? std::optional(light) : std::nullopt;
  }

  /// Per solid angle.
  float pdf(const Direction& light) const {
    const Direction sum{view[0] + light[0], view[1] + light[1], view[2] + light[2]};
    const float length = std::sqrt(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]);
    const float cosine = sum[2] / length;
    const float sine_squared = (sum[0] * sum[0] + sum[1] * sum[1]) / (length * length);
    const float spread = cosine * cosine + sine_squared / (alpha * alpha);
    const float distribution = 1 / (std::numbers::pi_v<float> * alpha * alpha * spread * spread);
    return distribution * cosine / (2 * length);
  }
};
