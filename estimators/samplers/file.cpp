#include <set>
#include <unordered_map>

#include "varbench/estimators/samplers/point_files.hpp"
#include "varbench/estimators/samplers/samplers.hpp"
#include "varbench/estimators/samplers/words.hpp"

namespace varbench {
namespace {

/// A hash of a set that ignores the order of its points, as an estimate does.
std::uint64_t point_set_fingerprint(const PointTable& table, std::size_t set, Count size, int dimension) {
  std::uint64_t sum = 0;
  for (Count i = 0; i < size; ++i) {
    Key point;
    const double* coordinates = table.set(set) + i * table.dimension;
    for (int axis = 0; axis < dimension; ++axis)
      point = point.child(std::bit_cast<std::uint64_t>(coordinates[axis]));
    sum += point.bits();
  }
  return sum;
}

class FileSampler final : public Sampler {
 public:
  explicit FileSampler(const Options& options)
      : progressive_(options.flag("progressive")),
        randomization_(options.choice("randomize", {"none", "shift", "xor"})),
        files_(options.path("path")),
        written_path_(options.text("path")) {}

  std::unique_ptr<PointSet> open(int dimension, Count size) const override;

  SamplerTraits traits() const override {
    return {.deterministic = !randomized() && files_.smallest().sets == 1, .timed = false};
  }

  std::optional<std::uint64_t> replicates_available(Count size) const override {
    if (randomized()) return {};
    return table_of(size).sets;
  }

  bool randomized() const { return randomization_ != "none"; }
  bool adds_shift() const { return randomization_ == "shift"; }
  std::string path(Count size) const { return files_.path(size); }

  /// The sets that give `size` points of this dimension.
  const PointTable& usable_table(Count size, int dimension) const {
    const PointTable& table = table_of(size);
    if (table.dimension < static_cast<std::size_t>(dimension)) {
      throw NotApplicable(
          "'{}' has too few dimensions: {}, where {} are needed; write points with more coordinates",
          file_name(size), table.dimension, dimension);
    }
    const std::scoped_lock lock(mutex_);
    if (!randomized() && !checked_.contains({size, dimension})) {
      refuse_identical_sets(table, size, dimension);
      checked_.emplace(size, dimension);
    }
    return table;
  }

 private:
  /// The path as the suite has it, for the reason why a cell is skipped. A report must not tell the user's
  /// folders.
  std::string file_name(Count size) const { return path_for_size(written_path_, size); }

  // Techniques and strata ask for sizes that the user never chose, so a size that is missing skips the cell.
  const PointTable& table_of(Count size) const {
    const PointTable* table = files_.find(size);
    if (table == nullptr) {
      throw NotApplicable("a set of {} points is needed, and '{}' does not exist; write it", size,
                          file_name(size));
    }
    if (table->size < size) {
      throw InputError(
          "'{}' has too few points: {} in a set, where {} are needed; write more, or lower samples",
          path(size), table->size, size);
    }
    if (table->size > size && !progressive_) {
      throw NotApplicable(
          "'{}' has {} points in a set, where {} are needed; put {{N}} in the path for a file of "
          "each size, or set \"progressive\": true if every prefix is a fair set",
          file_name(size), table->size, size);
    }
    return *table;
  }

  /// Identical sets would pass for replicates with little or no variance.
  void refuse_identical_sets(const PointTable& table, Count size, int dimension) const {
    // A few numbers can coincide by chance, so tiny sets are refused only when all are alike.
    const bool tiny = std::uint64_t{size} * dimension < 32;
    std::unordered_map<std::uint64_t, std::size_t> first_with;
    for (std::size_t set = 0; set < table.sets; ++set) {
      const auto [first, is_new] =
          first_with.emplace(point_set_fingerprint(table, set, size, dimension), set);
      if (is_new || (tiny && (set + 1 < table.sets || first_with.size() > 1))) continue;
      throw InputError(
          "{}: sets {} and {} are identical in the {} points and {} dimensions used, so they are no "
          "replicates; give each set its own seed, keep only one, or set \"randomize\": \"shift\"",
          path(size), first->second + 1, set + 1, size, dimension);
    }
  }

  bool progressive_;
  std::string randomization_;
  PointFiles files_;
  std::string written_path_;
  mutable std::mutex mutex_;
  mutable std::set<std::pair<Count, int>> checked_;
};

class FilePoints final : public PointSet {
 public:
  FilePoints(const FileSampler& sampler, int dimension, Count size)
      : sampler_(sampler),
        dimension_(dimension),
        size_(size),
        table_(&sampler.usable_table(size, dimension)) {}

  void start(Key key, Count size) override {
    if (size != size_) table_ = &sampler_.usable_table(size, dimension_);
    size_ = size;
    key_ = key;
    if (!sampler_.randomized() && key.replicate() >= table_->sets) {
      throw InputError("'{}' has {} sets, too few for replicate {}; write more, or lower replicates",
                       sampler_.path(size), table_->sets, key.replicate() + 1);
    }
    set_ = table_->set(key.replicate() % table_->sets);
  }

  void fill(Indices indices, int first_axis, Columns out) override {
    for (int axis = first_axis; axis < first_axis + out.size; ++axis) {
      double* column = out[axis - first_axis];
      // A 1 is a number just below it that the file has rounded.
      for_offsets(indices, [&](auto i, auto offset) {
        const std::uint64_t index = std::min<std::uint64_t>(indices.first + offset, size_ - 1);
        column[i] = std::min(set_[index * table_->dimension + axis], below_one);
      });
      if (!sampler_.randomized()) continue;
      const std::uint64_t random = cells_key(key_, axis).bits();
      const bool added = sampler_.adds_shift();
      for_words(indices.count, [&](auto i) {
        const auto digits = static_cast<std::uint64_t>(column[i] * 0x1p64);
        column[i] = centred_fraction(added ? digits + random : digits ^ random);
      });
    }
  }

 private:
  const FileSampler& sampler_;
  int dimension_;
  Count size_;
  const PointTable* table_;
  const double* set_ = nullptr;
  Key key_;
};

std::unique_ptr<PointSet> FileSampler::open(int dimension, Count size) const {
  return std::make_unique<FilePoints>(*this, dimension, size);
}

}  // namespace

SamplerEntry point_file() {
  return {.name = "file",
          .summary = "Point sets that another program wrote, as text or .npy: one set a replicate.",
          .options =
              {{.name = "path",
                .help = "The file, relative to the suite file; it must be given. {N} stands for the number "
                        "of points. With * or ?, each file that matches gives its sets.",
                .is_file = true},
               {.name = "progressive",
                .help = "Whether the first N points of a larger set may stand for a set of N.",
                .fallback = false},
               {.name = "randomize",
                .help = "none, shift (modulo 1, for lattices) or xor (a digital shift, for nets). The last "
                        "two make any number of replicates from one set.",
                .fallback = "none"}},
          .make = [](const Options& options) { return std::make_shared<FileSampler>(options); }};
}

}  // namespace varbench
