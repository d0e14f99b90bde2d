#pragma once

#include "compiler/schedule/schedule.h"
#include "compiler/schedule/stages.h"
#include "fuzz/generators/generator.h"

namespace tirade::fuzz::schedule_case {

using schedule::Unit;

/// A loop, as the one at that depth around a block.
struct LoopPlace {
  const Unit* block;
  size_t depth;

  ir::Loop loop() const { return ir::Loop::of(block->loops[depth]); }
  /// Its extent or, if that is not a constant, 0.
  int64_t extent() const;
  bool is_plain() const;
  bool drives_reduction() const;
};

/// A schedule in the making. The built-in schedule runs alongside, and shows what the function
/// looks like after the steps so far, so that the next one can be aimed at something that is there.
class Planner {
public:
  Planner(Choices& source, const ir::Node& function);

  Choices& choices;
  /// Whether the blocks shown are really those of the target. It ends with the first step that the
  /// built-in schedule does not take. After that, a step may miss; none may break a contract.
  bool is_exact = true;
  /// What the latest step without an exact model returned, if that was a block.
  ir::Node unseen_block;

  const std::vector<Unit>& blocks() const { return blocks_; }
  const std::vector<ir::Step>& steps() const { return steps_; }
  const ir::Buffer& buffer(ir::Name name) const { return buffers_.at(name); }
  bool is_temporary(const ir::Node& buffer) const;
  schedule::Units producers(const Unit& block) const;
  schedule::Units consumers(const Unit& block) const;

  /// Null if none is accepted. The block that the last step made or changed is preferred.
  const Unit* pick_block(const std::function<bool(const Unit&)>& accepts = {});
  std::optional<LoopPlace> pick_loop(const std::function<bool(const LoopPlace&)>& accepts = {});

  /// These add to the pending steps, and return what stands for the result.
  ir::Node call(ir::Name name, ir::Nodes arguments, ir::Nodes keywords = {});
  ir::Node handle(const Unit& block);
  ir::Node handle(const LoopPlace& place);
  ir::Node loop_of(const ir::Node& block, int64_t position);

  /// Gives the pending steps to the built-in schedule, and says whether it took them all.
  bool try_pending();
  void keep_pending();
  void drop_pending();

private:
  void look();
  ir::Node query(ir::Name name, const ir::Node& argument);

  schedule::Schedule model_;
  std::vector<Unit> blocks_;
  std::unordered_map<ir::Name, ir::Buffer> buffers_;
  std::vector<ir::Step> steps_, pending_;
  ir::Name focus_;
  size_t results_ = 0;
};

ir::Node item(const ir::Node& list, int64_t position);
ir::Node integers(const std::vector<int64_t>& values);

/// One kind of step. `aim` adds it to the pending steps, unless it finds nothing to apply it to.
struct Move {
  std::string_view name;
  bool (*aim)(Planner& planner);
  int builtin_weight, tvm_weight;
  /// For TVM, the percentage kept of the steps that the built-in schedule refuses. That is where
  /// the two disagree on what is legal.
  int daring = 100;
  /// The moves that it prepares the ground for.
  std::vector<std::string_view> sequels = {};
};

std::vector<Move> loop_moves();
std::vector<Move> block_moves();
std::vector<Move> storage_moves();

} // namespace tirade::fuzz::schedule_case
