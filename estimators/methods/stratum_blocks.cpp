#include "varbench/estimators/methods/stratum_blocks.hpp"

#include <algorithm>

namespace varbench {

StratumBlocks::StratumBlocks(Stratification stratification)
    : stratification_(std::move(stratification)),
      u_(stratification_.layers[0].function.dimension()),
      spare_(u_.size()) {
  pieces_.reserve(block_size);
}

template <class FillPiece, class FillBlock>
void StratumBlocks::sweep(std::span<const Count> counts, const Visit& visit, FillPiece fill_piece,
                          FillBlock fill_block) {
  const auto start_block = [&] {
    pieces_.clear();
    filled_ = 0;
  };
  const auto finish_block = [&] {
    fill_block();
    auto& [function, boxes] = layer();
    for (Piece& piece : pieces_) piece.volume = boxes.place(piece.stratum, u_, piece.first, piece.count);
    visit(filled_, function.evaluate(filled_, u_), pieces_);
  };
  start_block();
  for (std::size_t stratum = 0; stratum < counts.size(); ++stratum) {
    for_blocks(0, counts[stratum], [&](Indices run) {
      if (filled_ > 0 && (filled_ + run.count > block_size || &stratification_.layer(stratum) != &layer())) {
        finish_block();
        start_block();
      }
      fill_piece(stratum, run);
      pieces_.push_back({stratum, filled_, run.count});
      filled_ += run.count;
    });
  }
  finish_block();
}

void StratumBlocks::from_sets(PointSet& points, Key key, std::span<const Count> counts, const Visit& visit) {
  const auto fill_piece = [&](std::size_t stratum, Indices run) {
    if (run.first == 0) points.start(key.child(stratum), counts[stratum]);
    // A set writes only to the start of a block.
    points.fill(run, 0, filled_ == 0 ? u_ : spare_);
    for (int axis = 0; axis < u_.size() && filled_ > 0; ++axis) {
      std::copy_n(spare_[axis], run.count, u_[axis] + filled_);
    }
  };
  sweep(counts, visit, fill_piece, [] {});
}

void StratumBlocks::from_stream(PointSet& points, std::span<const Count> counts, const Visit& visit) {
  sweep(counts, visit, [](std::size_t, Indices) {}, [&] { points.fill({.count = filled_}, 0, u_); });
}

}  // namespace varbench
