#include "oracles/blame.h"

#include "compiler/ir/walk.h"

namespace tirade::oracles {
namespace {

struct StageCheck {
  bool is_known = true;
  Fault fault = Fault::None;
  std::string detail = {};
};

/// Declared regions compute nothing, and TVM's may name a buffer that is out of scope.
ir::Node without_regions(const ir::Node& function) {
  return ir::rewrite(function, [](const ir::Node& node) {
    if (!node.is(ir::Op::Block)) {
      return node;
    }
    ir::Block block = ir::Block::of(node);
    block.reads = block.writes = {};
    return block.node();
  });
}

StageCheck check_stage(const corpus::Case& test_case, const Expectation& source,
                       const ir::Node& function, const reference::Options& options) {
  Expectation stage;
  try {
    stage = expect({without_regions(function), test_case.inputs}, options);
  } catch (const ir::InputError&) {
    return {.is_known = false}; // The pass changed the parameters.
  }
  if (!stage.well_formed) {
    // Compilers are laxer about types than our verifier, but no laxer about scopes.
    const bool is_fault = stage.problem->kind == "undefined name";
    return {is_fault, Fault::IllFormed, stage.problem->detail};
  }
  if (!stage.valid) {
    return {stage.status == reference::Status::OutOfFuel, Fault::WrongResult, "it no longer ends"};
  }
  if (stage.status != source.status) {
    return {true, stage.valid == false ? Fault::Undefined : Fault::WrongResult,
            stage.problem ? stage.problem->kind + ": " + stage.problem->detail
                          : "an assertion no longer fails"};
  }
  std::vector<ir::Arguments> outputs;
  for (const reference::Execution& run : stage.runs) {
    if (run.status == reference::Status::Finished) {
      outputs.push_back(values_of(run));
    }
  }
  const std::optional<reference::Mismatch> wrong = compare_runs(test_case, source, outputs).wrong;
  return wrong ? StageCheck{true, Fault::WrongResult, wrong->description} : StageCheck{};
}

} // namespace

Blame blame_stages(const corpus::Case& test_case, const Expectation& expectation,
                   std::span<const Stage> stages, reference::Options options) {
  options.speculative = true;
  // Schedules may recompute, and lowering adds index arithmetic.
  options.fuel = expectation.fuel_used * 100 + 1'000'000;
  ir::Node last_right = test_case.function;
  bool has_gap = stages.empty();
  for (const Stage& stage : stages) {
    const StageCheck check = stage.function
                                 ? check_stage(test_case, expectation, stage.function, options)
                                 : StageCheck{.is_known = false};
    if (!check.is_known) {
      has_gap = true;
    } else if (check.fault == Fault::None) {
      has_gap = false;
      last_right = stage.function;
    } else {
      return has_gap ? Blame{}
                     : Blame{stage.pass, last_right, stage.function, check.fault, check.detail};
    }
  }
  return has_gap ? Blame{} : Blame{std::string(kCodegenPass)};
}

} // namespace tirade::oracles
