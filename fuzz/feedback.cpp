#include "fuzz/feedback.h"

#include "compiler/ir/build.h"
#include "compiler/ir/hash.h"

#include <algorithm>

namespace tirade::fuzz {
namespace {

/// A trait is left alone while fewer of its cases than this share repeat a known bug.
constexpr double kToleratedRepeats = 0.08;
constexpr double kLeastWorth = 0.02;
/// Counted as passing uses before any is seen, so that one failure does not condemn a trait.
constexpr int kBenefitOfDoubt = 12;

uint64_t trait_of(const ir::Node& node) {
  const auto op = static_cast<uint64_t>(node.op());
  if (node.is(ir::Op::For)) {
    const ir::Loop loop = ir::Loop::of(node);
    const uint64_t form =
        (ir::is_constant(loop.start, 0) ? 0 : 1) + (ir::is_constant(loop.step, 1) ? 0 : 2) +
        (loop.start.is(ir::Op::IntConst) && loop.stop.is(ir::Op::IntConst) ? 0 : 4);
    return ir::mix_hash(op, static_cast<uint64_t>(loop.kind) * 8 + form);
  }
  // The last operand's type tells a comparison of bools from one of integers.
  const ir::Type type = node.operands().empty() ? node.type() : node.operands().back().type();
  return ir::mix_hash(op, static_cast<uint64_t>(type.kind) * 2 + (type.is_vector() ? 1 : 0));
}

void collect_traits(const ir::Node& node, uint64_t parent, uint64_t loop,
                    Feedback::Traits& traits) {
  if (node.operands().empty()) {
    return;
  }
  const bool is_glue = node.is(ir::Op::Seq) || node.is(ir::Op::List);
  const uint64_t own = is_glue ? parent : trait_of(node);
  if (!is_glue) {
    traits.insert(traits.end(), {own, ir::mix_hash(parent, own), ir::mix_hash(loop + 1, own)});
  }
  for (const ir::Node& operand : node.operands()) {
    collect_traits(operand, own, node.is(ir::Op::For) ? own : loop, traits);
  }
}

} // namespace

double Feedback::Record::share() const { return 1.0 * repeats / (uses + kBenefitOfDoubt); }

Feedback::Traits Feedback::traits_of(const corpus::Case& test_case) {
  Traits traits;
  collect_traits(test_case.function, 0, 0, traits);
  for (const auto* steps : {&test_case.recipe.schedule, &test_case.recipe.passes}) {
    for (const ir::Step& step : *steps) {
      traits.push_back(step.name.hash());
    }
  }
  std::ranges::sort(traits);
  traits.erase(std::ranges::unique(traits).begin(), traits.end());
  return traits;
}

double Feedback::worth(const Traits& traits) const {
  // A trait that every case has must not count against any.
  const double tolerated = std::max(kToleratedRepeats, all_.share());
  double worst = tolerated;
  for (const uint64_t trait : traits) {
    if (const auto found = records_.find(trait); found != records_.end()) {
      worst = std::max(worst, found->second.share());
    }
  }
  const double ratio = tolerated / worst;
  return std::max(ratio * ratio * ratio, kLeastWorth);
}

void Feedback::learn(const Traits& traits, bool was_repeat) {
  const auto count = [&](Record& record) {
    ++record.uses;
    record.repeats += was_repeat ? 1 : 0;
  };
  count(all_);
  for (const uint64_t trait : traits) {
    count(records_[trait]);
  }
}

} // namespace tirade::fuzz
