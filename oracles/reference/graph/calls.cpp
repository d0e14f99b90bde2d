#include "oracles/reference/graph/evaluator.h"

#include "compiler/ir/graph/types.h"
#include "compiler/ir/walk.h"
#include "oracles/reference/machine.h"
#include <fmt/core.h>

namespace tirade::reference::graph {
namespace {

using ir::Op;

using ExtentCheck = std::function<bool(const ir::Node& stated, int64_t actual)>;

/// Whether the value has the type's structure, and each of its extents passes the check.
bool conforms(const ir::Node& actual, const ir::Node& stated, const ExtentCheck& check) {
  if (stated.is(Op::None) || ir::is_expression(stated.op())) {
    return stated.is(Op::None) || check(stated, actual.integer());
  }
  return actual.op() == stated.op() &&
         (stated.type().is_void() || actual.type() == stated.type()) &&
         std::ranges::equal(
             actual.operands(), stated.operands(),
             [&](const ir::Node& a, const ir::Node& b) { return conforms(a, b, check); });
}

Datum integer_scalar(ir::Type type, int64_t value) {
  return {Array{type, {}, {{value}}}, Datum::Kind::Scalar};
}

/// Runs a TIR function on the arrays, and leaves in them what it wrote.
std::vector<Outcome> run_function(Run& run, const ir::Node& function, std::vector<Array>& arrays) {
  ir::Arguments arguments;
  std::vector<std::vector<Value>> contents;
  const ir::Nodes params = ir::Function::of(function).params;
  for (Array& array : arrays) {
    if (const ir::Node& param = params[arguments.size()];
        param.is(Op::Var) && param.type().is_number() && array.rank() == 0) {
      array = {
          param.type(), {}, {Number{&run, array.dtype, array.values[0]}.as(param.type()).value}};
    }
    arguments.push_back(natural_tensor(array));
    contents.push_back(std::move(array.values));
  }
  Options options = run.options;
  options.fuel = run.fuel_left;
  Execution execution;
  try {
    execution = Machine(translate(function, options), options).execute(arguments, contents);
  } catch (const ir::InputError& error) {
    run.stop(Status::Undefined, "bad call", error.what());
  }
  run.fuel_left -= execution.fuel_used;
  run.dispute = run.dispute ? run.dispute : execution.dispute;
  if (execution.status == Status::Unstable) {
    run.instability = run.instability ? run.instability : execution.problem;
  } else if (execution.problem) {
    throw Stop{execution.status, *execution.problem, execution.culprit};
  }
  for (size_t index = 0; index < arrays.size(); ++index) {
    arrays[index].values = std::move(contents[index]);
    arrays[index].is_sum = false;
  }
  return std::move(execution.parameters);
}

} // namespace

std::optional<std::string> Evaluator::match(const Data& values, const ir::Nodes& types) {
  const ExtentCheck defines = [&](const ir::Node& stated, int64_t actual) {
    if (stated.is(Op::Var)) {
      frame.emplace(stated.name(), integer_scalar(stated.type(), actual));
    }
    return true;
  };
  const ExtentCheck equals = [&](const ir::Node& stated, int64_t actual) {
    return integer(stated) == actual;
  };
  for (const ExtentCheck* check : {&defines, &equals}) {
    for (size_t index = 0; index < values.size(); ++index) {
      if (const ir::Node actual = concrete_type(values[index]);
          actual != types[index] && !conforms(actual, types[index], *check)) {
        return fmt::format("expected {}, got {}", ir::graph::type_text(types[index]),
                           ir::graph::type_text(actual));
      }
    }
  }
  return std::nullopt;
}

Data Evaluator::bind_inputs(const ir::Nodes& params, std::span<const ir::Tensor> arrays) {
  const auto take = [&](const auto& self, const ir::Node& type) -> Datum {
    if (type.is(Op::TupleType)) {
      Data fields;
      for (const ir::Node& field : type.operands()) {
        fields.push_back(self(self, field));
      }
      return Datum(fields);
    }
    const bool is_shape = type.is(Op::ShapeType);
    if (arrays.empty() ||
        (is_shape && (arrays[0].type() != ir::kInt64 || arrays[0].shape().size() != 1))) {
      throw ir::InputError("the graph was not given an array for each parameter");
    }
    return {array_of(std::exchange(arrays, arrays.subspan(1))[0]),
            is_shape ? Datum::Kind::Shape : Datum::Kind::Tensor};
  };
  Data values;
  ir::Nodes types;
  for (const ir::Node& node : params) {
    const ir::graph::Param param = ir::graph::Param::of(node);
    types.push_back(param.type);
    values.push_back(frame[param.variable.name()] = take(take, param.type));
  }
  if (!arrays.empty()) {
    throw ir::InputError("the graph was given more arrays than it has parameters");
  }
  if (const std::optional<std::string> mismatch = match(values, types)) {
    throw ir::InputError("an argument does not suit its parameter: " + *mismatch);
  }
  return values;
}

Datum Evaluator::call(const ir::graph::Call& call) {
  constexpr int kDeepestRecursion = 200;
  const Data arguments = values_of(call.arguments);
  const Datum local = call.callee.is(Op::String) ? Datum() : value_of(call.callee);
  run.site = call.node();
  if (!call.callee.is(Op::String) && !local.closure) {
    run.stop(Status::Undefined, "type mismatch", "only a function can be called");
  }
  const auto graph =
      ir::graph::Graph::of(local.closure ? local.closure->graph : module.find(call.callee.name()));
  if (arguments.size() != graph.params.size()) {
    run.stop(Status::Undefined, "bad call", "the number of arguments is wrong");
  }
  if (++depth_ > kDeepestRecursion) {
    run.stop(Status::OutOfFuel, "out of fuel", "the recursion is too deep to interpret");
  }
  run.spend(100);
  Frame outer = std::exchange(frame, local.closure ? local.closure->frame : Frame());
  ir::Nodes types;
  for (const ir::Node& node : graph.params) {
    const ir::graph::Param param = ir::graph::Param::of(node);
    frame[param.variable.name()] = arguments[types.size()];
    types.push_back(param.type);
  }
  if (const std::optional<std::string> mismatch = match(arguments, types)) {
    run.stop(Status::Undefined, "type mismatch", *mismatch);
  }
  Datum result = value_of(graph.body);
  frame = std::move(outer);
  --depth_;
  return result;
}

Array Evaluator::blank(const ir::Node& type) {
  Shape shape;
  for (const ir::Node& extent : ir::graph::TensorType::of(type).shape) {
    if (shape.emplace_back(integer(extent)) < 0) {
      run.stop(Status::Undefined, "bad shape", "an extent is negative");
    }
  }
  reserve(ir::graph::tensor_type(type.type(), shape));
  return {type.type(), shape, std::vector(element_count(shape), Value{.trust = Trust::Unwritten})};
}

Datum Evaluator::call_tir(const ir::graph::CallTir& call) {
  const ir::Node site = run.site;
  const Data arguments = values_of(call.arguments);
  run.site = site;
  std::vector<Array> arrays;
  for (const Datum& argument : arguments) {
    if (!argument.array) {
      run.stop(Status::Undefined, "bad call", "a TIR function takes tensors and scalars");
    }
    arrays.push_back(*argument.array);
  }
  std::vector<size_t> outputs;
  for (const ir::Node& type :
       call.type.is(Op::TupleType) ? call.type.operands() : ir::Nodes{call.type}) {
    const int64_t source = call.in_place.empty() ? -1 : call.in_place[outputs.size()].integer();
    outputs.push_back(source < 0 ? arrays.size() : source);
    if (source < 0) {
      arrays.push_back(blank(type));
    }
  }
  for (const Datum& scalar : values_of(call.scalars)) {
    arrays.push_back(*scalar.array);
  }
  const std::vector<Outcome> outcomes = run_function(run, module.find(call.callee), arrays);
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (std::ranges::count(outputs, index) != 0) {
      // Whether its other users see the old or the new contents depends on their order.
      std::ranges::for_each(arguments[index].array->values,
                            [](Value& value) { value.distrust(Trust::Uncompared); });
    } else if (outcomes[index].written) {
      run.stop(Status::Undefined, "bad call", call.callee.string() + " writes to an argument");
    }
  }
  Data results;
  for (const size_t index : outputs) {
    if (std::ranges::count(arrays[index].values, Trust::Unwritten, &Value::trust) != 0) {
      run.stop(Status::Undefined, "uninitialised read",
               call.callee.string() + " leaves part of a result unwritten");
    }
    results.emplace_back(arrays[index]);
  }
  return call.type.is(Op::TupleType) ? Datum(results) : results[0];
}

} // namespace tirade::reference::graph
