#pragma once

#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// The integrand with base techniques that also reach the narrow peaks at which its declared techniques aim.
/// A declared technique, which may be the very thing under test, is trusted only where its pdf is hundreds of
/// times the base's. The result refers to `integrand`, which must outlive it.
Integrand with_peaks_reached(const Integrand& integrand, int pilot_points);

}  // namespace varbench
