#include "fuzz/generators/steering.h"

#include "compiler/ir/build.h"
#include "compiler/ir/hash.h"

#include <algorithm>

namespace tirade::fuzz {
namespace steering {
namespace {

using ir::Node;
using ir::Op;

constexpr uint64_t kAttempts = 8;
constexpr int kLeastShare = 4;
/// Fewer failures than this may be chance.
constexpr double kLeastFailures = 3;
/// A trait is left alone while it fails less often than this, or than thrice the average.
constexpr double kToleratedRate = 0.12;

uint64_t trait_of(std::initializer_list<uint64_t> parts) {
  uint64_t hash = parts.size();
  for (const uint64_t part : parts) {
    hash = ir::mix_hash(hash, part);
  }
  return hash;
}

/// Whether it is a literal 0, a literal 1, another literal, or no literal.
uint64_t bound_class(const Node& bound) {
  return bound.is(Op::IntConst) ? std::min<uint64_t>(bound.integer(), 2) : 3;
}

/// The operator, and the kind of type that it works on.
uint64_t node_class(const Node& node) {
  ir::Type type = node.type();
  if (node.is(Op::Store) || node.is(Op::Bind) || ir::is_comparison(node.op())) {
    type = node[0].type();
  } else if (node.is(Op::Allocate) || node.is(Op::View)) {
    type = ir::Buffer::of(node).element_type();
  }
  return trait_of(
      {static_cast<uint64_t>(node.op()), static_cast<uint64_t>(type.kind), type.is_vector()});
}

/// Each node counts alone, with each enclosing loop that is not plain, and with its parent.
void collect_traits(const Node& node, Op parent, std::vector<uint64_t>& loops,
                    std::vector<uint64_t>& traits) {
  if (node.is(Op::Buffer) || node.is(Op::BufferRef)) {
    return;
  }
  const uint64_t own = node_class(node);
  traits.insert(traits.end(), {own, trait_of({own, static_cast<uint64_t>(parent), 0})});
  for (const uint64_t loop : loops) {
    traits.push_back(trait_of({own, loop}));
  }
  const size_t outer_loops = loops.size();
  if (node.is(Op::For)) {
    const ir::Loop loop = ir::Loop::of(node);
    const auto kind = static_cast<uint64_t>(loop.kind);
    const uint64_t start = bound_class(loop.start);
    const uint64_t shape = trait_of({start, loop.stop.is(Op::IntConst), bound_class(loop.step)});
    traits.insert(traits.end(), {shape, trait_of({shape, kind, 1})});
    for (const uint64_t outer : loops) {
      traits.push_back(trait_of({shape, outer}));
    }
    if (loop.kind != ir::LoopKind::Serial || !loop.attrs.empty()) {
      loops.push_back(trait_of({kind}));
    }
    if (start != 0) {
      loops.push_back(0);
    }
  }
  for (const Node& operand : node.operands()) {
    collect_traits(operand, node.op(), loops, traits);
  }
  loops.resize(outer_loops);
}

std::vector<uint64_t> traits_of(const corpus::Case& test_case) {
  std::vector<uint64_t> loops, traits;
  collect_traits(test_case.function, Op::None, loops, traits);
  for (const auto* steps : {&test_case.recipe.schedule, &test_case.recipe.passes}) {
    for (const ir::Step& step : *steps) {
      traits.push_back(step.name.hash());
    }
  }
  std::ranges::sort(traits);
  traits.erase(std::ranges::unique(traits).begin(), traits.end());
  return traits;
}

} // namespace
} // namespace steering

void Steering::record(const corpus::Case& test_case, bool repeated) {
  const std::vector<uint64_t> traits = steering::traits_of(test_case);
  const auto count = [repeated](Tally& tally) {
    tally.cases += 1;
    tally.failures += repeated ? 1 : 0;
  };
  const std::scoped_lock lock(mutex_);
  count(all_);
  for (const uint64_t trait : traits) {
    count(traits_[trait]);
  }
}

int Steering::share_to_run(const corpus::Case& test_case) const {
  const std::vector<uint64_t> traits = steering::traits_of(test_case);
  const std::scoped_lock lock(mutex_);
  const double tolerated = std::max(steering::kToleratedRate, 3 * all_.failures / (all_.cases + 1));
  double worst = tolerated;
  for (const uint64_t trait : traits) {
    const auto tally = traits_.find(trait);
    if (tally != traits_.end() && tally->second.failures >= steering::kLeastFailures) {
      worst = std::max(worst, (tally->second.failures - 1) / tally->second.cases);
    }
  }
  const double ratio = tolerated / worst;
  return std::max(static_cast<int>(100 * ratio * ratio), steering::kLeastShare);
}

corpus::Case Steering::choose(const std::function<corpus::Case(uint64_t attempt)>& candidate,
                              uint64_t seed) const {
  Choices choices(seed);
  for (uint64_t attempt = 0;; ++attempt) {
    corpus::Case test_case = candidate(attempt);
    if (attempt + 1 == steering::kAttempts || choices.percent(share_to_run(test_case))) {
      return test_case;
    }
  }
}

} // namespace tirade::fuzz
