#pragma once

#include "compiler/ir/recipe.h"

#include <functional>
#include <unordered_map>

namespace tirade::schedule {

class Call;
struct State;

/// A verified function, and the steps applied to it so far.
class Schedule {
public:
  explicit Schedule(const ir::Node& function);
  ~Schedule();

  /// Throws `ir::Unsupported`, with the reason, and then changes nothing.
  void apply(const ir::Step& step);
  /// Hands the step's arguments to `visit`, and does not apply it.
  void inspect(const ir::Step& step, std::span<const std::string_view> parameters,
               void (*visit)(const Call&)) const;
  const ir::Node& function() const { return function_; }

private:
  std::unique_ptr<State> state_;
  ir::Node function_;
  std::unordered_map<ir::Name, ir::Node> results_;
};

/// Applies the steps to a verified function, and calls `after_step` with each result. Throws
/// `ir::Unsupported`, with the reason, for a step that is illegal there or is not implemented.
ir::Node
apply_schedule(const ir::Node& function, std::span<const ir::Step> steps,
               const std::function<void(const ir::Step&, const ir::Node&)>& after_step = {});

} // namespace tirade::schedule
