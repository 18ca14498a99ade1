#include "varbench/suites/replicate_source.hpp"

#include "varbench/core/error.hpp"

namespace varbench {

Warning ReplicateSource::explain(const std::exception& error) const {
  if (dynamic_cast<const NonFinite*>(&error) != nullptr)
    return {"non-finite", fmt::format("{}; make f and each pdf finite there", error.what())};
  return {"exception", fmt::format("{}; mend the code that threw this", error.what())};
}

}  // namespace varbench
