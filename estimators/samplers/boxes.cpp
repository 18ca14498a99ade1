#include "varbench/estimators/samplers/boxes.hpp"

#include "varbench/estimators/samplers/divisor.hpp"

namespace varbench {

void Boxes::resize(Count size) {
  if (size == size_) return;
  size_ = size;
  cuts_.clear();
  // Slabs differ by one box at most, so the fullest decides for all of them.
  Count fullest = size;
  bool even = true;
  for (int axes_left = dimension_; fullest > 1; --axes_left) {
    const auto root = static_cast<Count>(std::llround(std::pow(fullest, 1.0 / axes_left)));
    const Count slabs = std::max<Count>(root, 2);
    even = even && fullest % slabs == 0;
    fullest = (fullest - 1) / slabs + 1;
    cuts_.push_back({static_cast<double>(slabs), even, static_cast<double>(fullest)});
  }
}

void Boxes::select(const Words<Count>& boxes, int count) {
  count_ = count;
  next_axis_ = 0;
  for_words(count, [&](auto i) { ranks_.values[i] = static_cast<std::int32_t>(boxes[i]); });
}

void Boxes::place(int axis, double* column) {
  if (axis >= std::ssize(cuts_)) return;
  while (next_axis_ < axis) cut_next_axis(skipped_);
  cut_next_axis(column);
}

// A slab deals its boxes to its own slabs in turn, like cards.
void Boxes::cut_next_axis(double* column) {
  const int axis = next_axis_++;
  const Divisor slabs(cuts_[axis].slabs);
  double* ranks = ranks_;
  double* totals = totals_;
  const auto deal = [=](int i) {
    const auto [rank, slab] = slabs.divide(load(ranks + i));
    store(ranks + i, rank);
    return slab;
  };
  if (cuts_[axis].even) {
    for_lanes(count_, [=](int i) { store(column + i, slabs.in_cell(deal(i), load(column + i))); });
    return;
  }
  if (axis == 0 || cuts_[axis - 1].even) {
    std::fill_n(totals, padded(count_), axis == 0 ? size_ : cuts_[axis - 1].boxes_left);
  }
  for_lanes(count_, [=](int i) {
    const Lanes slab = deal(i);
    const Lanes total = load(totals + i);
    const auto [each, spare] = slabs.divide(total);
    const Lanes before = slab * each + min(slab, spare);
    const Lanes inside = each + indicator(slab < spare);
    store(totals + i, inside);
    store(column + i, min((before + inside * load(column + i)) / total, Lanes(below_one)));
  });
}

}  // namespace varbench
