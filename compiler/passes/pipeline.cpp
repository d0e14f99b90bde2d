#include "compiler/passes/pipeline.h"

#include "compiler/ir/verify.h"
#include "compiler/passes/blocks.h"
#include "compiler/passes/options.h"
#include "compiler/passes/well_formed.h"
#include "compiler/schedule/schedule.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::passes {
namespace {

void reject_bad_input(const Node& function) {
  if (const std::optional<Problem> problem = verify(function)) {
    throw InputError(problem->kind + ": " + problem->detail, problem->span);
  }
}

void decline_opaque_calls(const Node& function) {
  walk(function, [](const Node& node) {
    if (node.is(Op::Opaque)) {
      throw Unsupported(fmt::format("the call {}", node.name().text()), node.span());
    }
    return !node.is(Op::Attr);
  });
}

/// As in `VectorizeLoop(False)`. The other arguments of TVM's passes only say how hard to try.
bool is_switched_off(const Step& step) {
  const Node off = boolean(false);
  return (!step.arguments.empty() && step.arguments.front() == off) ||
         std::ranges::any_of(step.keywords, [&](const Node& keyword) {
           return keyword.name().text().starts_with("enable_") && keyword[0] == off;
         });
}

class Driver {
public:
  Driver(const Node& function, const Recipe& recipe, const Observer& observer,
         std::span<const Pass> table)
      : recipe_(recipe), observer_(observer), table_(table) {
    reject_bad_input(function);
    decline_opaque_calls(function);
    function_ = restore_form(function);
  }

  const Node& function() const { return function_; }

  void run_recipe() {
    run_schedule();
    for (const Step& step : recipe_.passes) {
      const Pass& pass = find(step.name.text(), step.span);
      if (pass.needs_loops_only && has_blocks(function_)) {
        run_pipeline("LowerOpaqueBlock");
      }
      if (!is_switched_off(step) && !is_disabled(pass)) {
        run(pass);
      }
    }
  }

  /// The default pipeline, up to and including the pass `last`, if one is named.
  void run_pipeline(std::string_view last = {}) {
    for (const std::string_view name : default_pipeline()) {
      const Pass& pass = find(name);
      if (!is_disabled(pass)) {
        run(pass);
      } else if (pass.essential && pass.run(function_, recipe_) != function_) {
        throw Unsupported(fmt::format("disabling {}, which this function needs", name));
      }
      if (name == last) {
        return;
      }
    }
  }

private:
  const Pass& find(std::string_view name, Span span = {}) const {
    const auto found = std::ranges::find(table_, name, &Pass::name);
    if (found == table_.end()) {
      throw Unsupported(fmt::format("the pass {}", name), span);
    }
    return *found;
  }

  bool is_disabled(const Pass& pass) const {
    const bool by_config =
        !recipe_.config.empty() && setting(recipe_.config, pass.disabled_by) != 0;
    return by_config || std::ranges::any_of(recipe_.disabled_passes,
                                            [&](Name name) { return name.text() == pass.name; });
  }

  void run_schedule() {
    const std::vector<Step>& steps = recipe_.schedule;
    if (steps.empty()) {
      return;
    }
    size_t next = 0;
    const auto announce_next = [&] {
      if (next < steps.size()) {
        announce("sch." + steps[next++].name.string());
      }
    };
    announce_next();
    schedule::apply_schedule(function_, steps, [&](const Step& step, const Node& result) {
      accept("sch." + step.name.string(), result);
      announce_next();
    });
  }

  void run(const Pass& pass) {
    announce(pass.name);
    accept(pass.name, pass.run(function_, recipe_));
  }

  void announce(std::string_view name) const {
    if (observer_.before) {
      observer_.before(name);
    }
  }

  void accept(std::string_view name, const Node& result) {
    if (result != function_) {
      function_ = restore_form(result);
      if (const std::optional<Problem> problem = verify(function_)) {
        throw InternalError("ill-formed-after-pass",
                            fmt::format("{}: {}: {}", name, problem->kind, problem->detail));
      }
    }
    if (observer_.after) {
      observer_.after(name, function_);
    }
  }

  const Recipe& recipe_;
  const Observer& observer_;
  std::span<const Pass> table_;
  Node function_;
};

} // namespace

Node apply_recipe(const Node& function, const Recipe& recipe, const Observer& observer,
                  std::span<const Pass> table) {
  Driver driver(function, recipe, observer, table);
  driver.run_recipe();
  return driver.function();
}

Node lower(const Node& function, const Recipe& recipe, const Observer& observer,
           std::span<const Pass> table) {
  Driver driver(function, recipe, observer, table);
  driver.run_recipe();
  driver.run_pipeline();
  return driver.function();
}

} // namespace tirade::passes
