#include "varbench/suites/sources/pictures/output_source.hpp"

#include <algorithm>
#include <mutex>

#include "varbench/core/parallel.hpp"
#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {
namespace {

/// At most so many pairs for each thread wait for a slow one before them. It bounds the memory.
constexpr std::uint64_t pairs_per_worker = 8;

void require_shape(const ImageShape& found, std::string_view origin, const ImageShape& wanted,
                   std::string_view other) {
  if (lines_up(found, wanted)) return;
  throw InputError("the windows, channels and sizes must agree, but {} has {}, and there is {} in {}", other,
                   shape_text(wanted), shape_text(found), origin);
}

SummedPair sum_pair(const OutputSource::Maker& make, const ExactOutput& exact, std::uint64_t samples,
                    std::uint64_t first, std::uint64_t count) {
  std::vector<ProgramOutput> outputs(count);
  for_each_in_parallel(count, [&](std::size_t i, int /*worker*/) { outputs[i] = make(samples, first + i); });
  Image& a = *outputs.front().image;
  Image& b = *outputs.back().image;
  require_shape(b.shape, b.origin, a.shape, "an earlier run");
  const std::unique_ptr<Image> truth = exact.open(a.shape);
  if (truth) require_shape(a.shape, a.origin, truth->shape, truth->origin);
  SummedPair pair{a.shape, std::max({a.tolerance, b.tolerance, truth ? truth->tolerance : 0}),
                  std::max({a.loss, b.loss, truth ? truth->loss : ""}), a.origin};
  for (const ProgramOutput& output : outputs) pair.seconds.push_back(output.seconds);
  for (const ProgramOutput& output : outputs) pair.stated.push_back(output.stated);
  try {
    pair.sums = sum_blocks(TilePyramid(a.shape).blocks(), a, b, truth.get());
  } catch (const NonFinite& error) {
    const bool is_first = std::string_view(error.what()).ends_with(a.origin);
    throw CellFailure({"non-finite", error.what(), (is_first ? outputs.front() : outputs.back()).printed});
  }
  return pair;
}

/// What a program may state of a run.
constexpr std::array stated_fields{&Estimate::cost, &Estimate::standard_error, &Estimate::degrees};

/// The pair's sums, followed by the seconds of each run and what it stated.
std::vector<double> numbers_of(const SummedPair& pair) {
  std::vector<double> numbers;
  for (const auto sums : all_block_sums) std::ranges::copy(pair.sums.*sums, std::back_inserter(numbers));
  for (std::size_t run = 0; run < pair.seconds.size(); ++run) {
    numbers.push_back(pair.seconds[run]);
    for (const auto field : stated_fields) numbers.push_back((pair.stated[run].*field).value_or(NAN));
  }
  return numbers;
}

/// A pair like this one, with those numbers. Empty if they do not fit.
std::optional<SummedPair> with_numbers(SummedPair pair, std::span<const double> numbers,
                                       std::uint64_t count) {
  for (const auto sums : all_block_sums) {
    std::vector<double>& own = pair.sums.*sums;
    if (numbers.size() < own.size()) return {};
    std::ranges::copy(numbers.first(own.size()), own.begin());
    numbers = numbers.subspan(own.size());
  }
  if (numbers.size() != count * (1 + stated_fields.size())) return {};
  pair.seconds.resize(count);
  pair.stated.resize(count);
  auto next = numbers.begin();
  for (std::size_t run = 0; run < count; ++run) {
    pair.seconds[run] = *next++;
    for (const auto field : stated_fields) {
      const double number = *next++;
      pair.stated[run].*field = std::isnan(number) ? std::nullopt : std::optional(number);
    }
  }
  return pair;
}

Warning lossy_compression(std::string_view loss) {
  return {lossy_compression_code, fmt::format("a picture is stored with {}, which smooths it, and so lowers "
                                              "its variance; write R, G and B with ZIP or PIZ compression",
                                              loss)};
}

}  // namespace

OutputSource::OutputSource(CellFacts known, Maker make, ExactOutput exact, KeptRuns kept)
    : make_(std::move(make)), exact_(std::move(exact)), kept_(std::move(kept)) {
  facts = std::move(known);
  facts.error_of_exact_output = exact_.error;
  facts.repetition_code = "ignores-seed";
}

SummedPair OutputSource::pair_at(std::uint64_t samples, std::uint64_t first, std::uint64_t count) const {
  const Key key = Key(first).child(count);
  if (const auto like = as_kept_.find(samples); like != as_kept_.end()) {
    if (auto kept = with_numbers(like->second, kept_.load(samples, key), count)) return *kept;
  }
  SummedPair pair = sum_pair(make_, exact_, samples, first, count);
  if (!kept_.folder.empty()) kept_.save(samples, key, numbers_of(pair));
  return pair;
}

void OutputSource::add_pair(Tallied& so_far, const SummedPair& pair) {
  if (!shape_) facts.tiles = TilePyramid(shape_.emplace(pair.shape));
  require_shape(pair.shape, pair.origin, *shape_, "an earlier run");
  facts.bias_tolerance = std::max(facts.bias_tolerance, pair.tolerance);
  if (!pair.loss.empty() && facts.warnings.empty()) facts.warnings = {lossy_compression(pair.loss)};
  if (!so_far.tally) so_far.tally.emplace(pair.shape);
  so_far.tally->add(pair.sums, pair.seconds.size() == 2);
  std::ranges::copy(pair.stated, std::back_inserter(so_far.stated));
  std::ranges::copy(pair.seconds, std::back_inserter(so_far.seconds));
}

Replicates OutputSource::make_replicates(std::uint64_t samples, std::uint64_t first, std::uint64_t count) {
  // The program may read files that we do not know of, so it must show that it still gives the same.
  if (const std::vector<double> kept = kept_.load(samples, Key(0).child(2)); first == 0 && !kept.empty()) {
    const SummedPair again = sum_pair(make_, exact_, samples, 0, 2);
    const std::optional<SummedPair> earlier = with_numbers(again, kept, 2);
    if (earlier && earlier->sums == again.sums && again.sums.a != again.sums.b)
      as_kept_.emplace(samples, again);
  }
  // Runs of two versions of a program must never lie side by side.
  if (first == 0 && !as_kept_.contains(samples)) kept_.forget(samples);
  Tallied& so_far = tallied_[{samples, first}];
  auto& [tally, seconds, stated] = so_far;
  if (seconds.size() > count || seconds.size() % 2 != 0) so_far = {};
  const std::uint64_t step = 2 * pairs_per_worker * worker_count();
  for (std::uint64_t done = seconds.size(); done < count; done += step) {
    // Pairs are tallied in order, so that no sum depends on the threads, and while the others run.
    std::map<std::uint64_t, SummedPair> waiting;
    std::mutex turn;
    for_each_in_parallel((std::min(step, count - done) + 1) / 2, [&](std::size_t i, int /*worker*/) {
      const std::uint64_t run = done + 2 * i;
      SummedPair pair = pair_at(samples, first + run, std::min<std::uint64_t>(2, count - run));
      const std::scoped_lock lock(turn);
      waiting.emplace(run, std::move(pair));
      while (auto next = waiting.extract(so_far.seconds.size())) add_pair(so_far, next.mapped());
    });
  }
  Replicates replicates = tally->finish(samples);
  replicates.seconds = seconds;
  for (std::size_t i = 0; i < stated.size(); ++i) stated[i].value = replicates.estimates[i].value;
  replicates.estimates = stated;
  facts.is_printed = shape_->is_number();
  if (!replicates.exact.empty() && first == 0 && samples == facts.sizes.back().samples) {
    const Mean& whole = replicates.exact[facts.tiles.whole()];
    facts.reference = {whole.value, normal_95 * whole.standard_error + exact_.error, std::abs(whole.value)};
  }
  return replicates;
}

Replicates OutputSource::draw(std::uint64_t samples, std::uint64_t first, std::uint64_t count) try {
  const auto make = std::bind_front(&OutputSource::make_replicates, this, samples, first, count);
  return made_.try_emplace({samples, first, count}, std::async(std::launch::deferred, make))
      .first->second.get();
} catch (const CellFailure&) {
  throw;
} catch (const std::exception& error) {
  throw CellFailure({program_failed_code, error.what()});
}

}  // namespace varbench
