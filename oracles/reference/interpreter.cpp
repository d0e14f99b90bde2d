#include "oracles/reference/interpreter.h"

#include "compiler/ir/build.h"
#include "oracles/reference/graph/evaluator.h"
#include "oracles/reference/machine.h"

#include <fmt/core.h>

namespace tirade::reference {
namespace {

constexpr int64_t kMemoryBudget = int64_t{2} << 30;

void record_stop(Execution& execution, Stop stop) {
  execution.status = stop.status;
  execution.problem = std::move(stop.problem);
  execution.culprit = std::move(stop.culprit);
}

} // namespace

Machine::Machine(Code code, const Options& options)
    : code_(std::move(code)), options_(options), dimensions_(code_.dimensions.size()),
      offsets_(code_.buffers.size()), instances_(code_.blocks.size()), fuel_left_(options.fuel),
      cells_left_(kMemoryBudget / sizeof(Cell)) {
  storages_.reserve(code_.storages.size());
  for (const StorageCode& storage : code_.storages) {
    storages_.emplace_back(storage, cells_left_);
  }
  places_.reserve(code_.accesses.size());
  for (const AccessCode& access : code_.accesses) {
    const BufferCode& buffer = code_.buffers[access.buffer];
    const auto width = static_cast<uint32_t>(buffer.type.element().bytes());
    places_.push_back({&storages_[buffer.storage], code_.lists.data() + access.indices,
                       dimensions_.data() + buffer.first_dimension, &offsets_[access.buffer],
                       buffer.rank, width, width * buffer.type.lanes, width * access.lane});
  }
}

Execution Machine::execute(const ir::Arguments& arguments, std::span<std::vector<Value>> elements) {
  if (arguments.size() != code_.parameters.size()) {
    throw ir::InputError(fmt::format("the function takes {} arguments, but was given {}",
                                     code_.parameters.size(), arguments.size()));
  }
  Execution execution;
  try {
    for (size_t index = 0; index < arguments.size(); ++index) {
      bind_argument(code_.parameters[index], arguments[index]);
      if (!elements.empty() && code_.parameters[index].buffer != kAbsent) {
        storage_of(code_.parameters[index]).refine(elements[index]);
      }
    }
    run(0, code_.instructions.size());
    execution.parameters.reserve(arguments.size());
    for (size_t index = 0; index < arguments.size(); ++index) {
      execution.parameters.push_back(outcome(code_.parameters[index], arguments[index]));
      if (!elements.empty()) {
        read_back(code_.parameters[index], elements[index]);
      }
    }
    if (instability_) {
      record_stop(execution, std::move(*instability_));
    }
  } catch (Stop& stopped) {
    execution.parameters.clear();
    record_stop(execution, std::move(stopped));
  }
  execution.dispute = std::move(dispute_);
  execution.fuel_used = options_.fuel - fuel_left_;
  return execution;
}

Execution execute(const ir::Node& function, const ir::Arguments& arguments,
                  const Options& options) {
  if (function.is(ir::Op::Module)) {
    return graph::execute_module(function, arguments, options);
  }
  try {
    return Machine(translate(function, options), options).execute(arguments);
  } catch (Stop& stopped) {
    Execution execution;
    record_stop(execution, std::move(stopped));
    return execution;
  }
}

ir::Node evaluate(const ir::Node& expression, Semantics semantics) {
  const ir::Type type = expression.type();
  if (expression.is(ir::Op::IntConst) || expression.is(ir::Op::FloatConst)) {
    return expression;
  }
  const ir::Buffer result{ir::buffer_ref("<result>", type), {}};
  const ir::Function function{.params = {result.node()},
                              .body = ir::store(result.ref, {}, expression)};
  if (!type.is_number() || type.is_vector() || ir::verify(function.node())) {
    return {};
  }
  const Execution run = execute(function.node(), {ir::Tensor(type, {})}, {semantics});
  if (run.status != Status::Finished || !run.parameters[0].certainty.empty() ||
      !run.parameters[0].radius.empty()) {
    return {};
  }
  const ir::Tensor& value = run.parameters[0].value;
  return type.is_float() ? ir::real_constant(type, value.real(0))
                         : ir::constant(type, value.integer(0));
}

} // namespace tirade::reference
