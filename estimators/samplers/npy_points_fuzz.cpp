#include "varbench/estimators/samplers/point_table_fuzz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return varbench::fuzz_point_parser(varbench::parse_npy_points, data, size);
}
