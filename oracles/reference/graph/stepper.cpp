#include "oracles/reference/graph/stepper.h"

#include "oracles/reference/code.h"
#include "oracles/reference/graph/evaluator.h"
#include "oracles/reference/outcome.h"

namespace tirade::reference::graph {
namespace {

void add_outcomes(const Datum& datum, std::vector<Outcome>& outcomes) {
  if (datum.array) {
    OutcomeRecorder recorder(ir::Tensor(datum.array->dtype, datum.array->shape));
    for (size_t place = 0; place < datum.array->values.size(); ++place) {
      recorder.record(place, datum.array->values[place]);
    }
    outcomes.push_back(std::move(recorder).finish());
  }
  for (const Datum& field : datum.fields) {
    add_outcomes(field, outcomes);
  }
}

} // namespace

Execution Evaluator::report(const std::function<Datum()>& work) {
  constexpr int64_t kMemoryBudget = int64_t{2} << 30;
  run = {run.options};
  depth_ = 0;
  elements_left_ = kMemoryBudget / sizeof(Value);
  Execution execution;
  try {
    add_outcomes(work(), execution.results);
    execution.status = run.instability ? Status::Unstable : Status::Finished;
    execution.problem = run.instability;
  } catch (Stop& stopped) {
    execution = {stopped.status, std::move(stopped.problem), std::move(stopped.culprit)};
  }
  execution.dispute = run.dispute;
  execution.fuel_used = run.options.fuel - run.fuel_left;
  return execution;
}

Execution execute_module(const ir::Node& module, const ir::Arguments& arguments,
                         const Options& options) {
  Evaluator evaluator(module.operands(), options);
  const ir::graph::Graph entry = ir::graph::Module::of(module).entry_graph();
  std::vector<Outcome> parameters;
  Execution execution = evaluator.report([&] {
    const Datum inputs(evaluator.bind_inputs(entry.params, arguments));
    Datum result = evaluator.value_of(entry.body);
    add_outcomes(inputs, parameters);
    return result;
  });
  for (Outcome& parameter : parameters) {
    parameter.written = false;
  }
  execution.parameters = std::move(parameters);
  return execution;
}

} // namespace tirade::reference::graph

namespace tirade::reference {

struct GraphStepper::State : graph::Evaluator {
  using Evaluator::Evaluator;
};

GraphStepper::GraphStepper(ir::Nodes functions, const Options& options)
    : state_(std::make_unique<State>(std::move(functions), options)) {}
GraphStepper::GraphStepper(GraphStepper&&) noexcept = default;
GraphStepper& GraphStepper::operator=(GraphStepper&&) noexcept = default;
GraphStepper::~GraphStepper() = default;

void GraphStepper::add_function(const ir::Node& function) {
  state_->module.functions.push_back(function);
}

void GraphStepper::bind(const ir::Node& param, std::span<const ir::Tensor> arrays) {
  state_->bind_inputs({param}, arrays);
}

Execution GraphStepper::run(const ir::Node& binding) {
  graph::Frame before = state_->frame;
  Execution execution = state_->report([&] { return state_->define(binding); });
  if (execution.status != Status::Finished) {
    state_->frame = std::move(before);
  }
  return execution;
}

} // namespace tirade::reference
