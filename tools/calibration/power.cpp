#include "varbench/reports/gate/comparison.hpp"
#include "varbench/tools/calibration/calibration.hpp"
#include "varbench/tools/calibration/faults.hpp"

namespace varbench {
namespace {

constexpr double least_power = 0.95;

/// The `ci` suite, of which a trial runs one cell again, at the level of all.
class PowerTrials {
 public:
  explicit PowerTrials(int runs) : runs_(runs) {}

  /// Each trial has fresh seeds on both sides. Without a fault it counts false alarms.
  Frequency caught(const std::string& id, std::optional<Fault> fault, Aspect aspect) {
    const Registries today = fault ? registries_with(*fault) : sound_;
    const bool timing = aspect == Aspect::time;
    const RunOptions one_cell{.filters = {id}, .timing = timing};
    const GateOptions gate{.filters = {id}, .time = timing, .time_again = [&](Report& report) {
                             time_again(report, suite_, today);
                           }};
    Frequency frequency;
    for (int run = 0; run < runs_; ++run) {
      const Report before = run_with_seed(suite_, sound_, 2 * run + 2, one_cell);
      baseline_.context = before.context;
      *std::ranges::find(baseline_.cells, id, &CellResult::id) = before.cells.front();
      const Comparison comparison =
          compare(baseline_, run_with_seed(suite_, today, 2 * run + 3, one_cell), gate);
      frequency.add(std::ranges::any_of(comparison.cells.front().changes, [&](const Change& change) {
        return change.worse && change.aspect == aspect;
      }));
    }
    return frequency;
  }

  bool show(const std::string& id, Fault fault, Aspect aspect, std::string_view what) {
    return caught(id, fault, aspect).show(fmt::format("{} caught in {}", what, id), least_power, 1);
  }

 private:
  int runs_;
  Registries sound_ = built_in_registries();
  Suite suite_ = resolve_suite(read_suite("ci"), sound_);
  Report baseline_ = run_with_seed(suite_, sound_, 1);
};

}  // namespace

bool calibrate_power(int runs) {
  PowerTrials trials(runs);
  bool fine = true;
  for (const char* id : {"disk/plain/independent", "genz-gaussian/plain/independent"}) {
    fine &= trials.show(id, Fault::wasted_samples, Aspect::variance, "15% more variance");
  }
  for (const char* id : {"genz-gaussian/plain/sobol", "genz-product-peak/plain/sobol"}) {
    fine &= trials.show(id, Fault::wrong_pdf, Aspect::bias, "a bias of 0.1%");
  }
  fine &= trials.show("genz-gaussian/plain/independent", Fault::fireflies, Aspect::heavy_tail,
                      "a new heavy tail");
  return fine;
}

bool calibrate_time(int runs) {
  PowerTrials trials(runs);
  const std::string id = "genz-gaussian/plain/independent";
  const bool fine = trials.show(id, Fault::double_work, Aspect::time, "a doubled time");
  return trials.caught(id, {}, Aspect::time)
             .show("an unchanged time called slower in " + id, 0, 1 - least_power) &&
         fine;
}

}  // namespace varbench
