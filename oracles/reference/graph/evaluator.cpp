#include "oracles/reference/graph/evaluator.h"

#include "compiler/ir/graph/types.h"
#include "compiler/ir/walk.h"
#include "oracles/reference/code.h"

namespace tirade::reference::graph {
namespace {

using ir::Op;

/// Whether a value's type is what a type rule gave, as far as the rule knew it.
bool is_instance(const ir::Node& type, const ir::Node& rule) {
  return rule.is(Op::None) || type == rule ||
         (type.op() == rule.op() && type.type() == rule.type() && !type.is(Op::IntConst) &&
          std::ranges::equal(type.operands(), rule.operands(), is_instance));
}

/// A result is read back from memory, where no analysis of ranges follows a wrapped value.
void store_result(const Datum& result) {
  if (result.array && !result.array->dtype.is_float()) {
    for (Value& value : result.array->values) {
      value.trust = value.trust == Trust::Wrapped ? Trust::Promised : value.trust;
    }
  }
  std::ranges::for_each(result.fields, store_result);
}

} // namespace

ir::Node concrete_type(const Datum& datum) {
  ir::Nodes parts;
  switch (datum.kind) {
  case Datum::Kind::Tensor: return ir::graph::tensor_type(datum.array->dtype, datum.array->shape);
  case Datum::Kind::Shape:
    for (const Value& extent : datum.array->values) {
      parts.push_back(ir::int64(extent.bits));
    }
    return ir::graph::ShapeType{parts}.node();
  case Datum::Kind::Tuple:
    std::ranges::transform(datum.fields, std::back_inserter(parts), concrete_type);
    return ir::graph::tuple_type(parts);
  case Datum::Kind::Scalar:
  case Datum::Kind::Function: break;
  }
  return ir::none();
}

Datum Evaluator::define(const ir::Node& node) {
  const ir::graph::Define binding = ir::graph::Define::of(node);
  run.span = binding.span.line != 0 ? binding.span : run.span;
  Datum value = value_of(binding.value);
  run.site = node;
  if (const auto mismatch = binding.type ? match({value}, {binding.type}) : std::nullopt) {
    run.stop(binding.op == Op::MatchCast ? Status::AssertionFailed : Status::Undefined,
             "type mismatch", *mismatch);
  }
  return frame[binding.variable.name()] = std::move(value);
}

Datum Evaluator::value_of(const ir::Node& value) {
  const ir::Span outer = run.span;
  run.span = value.span().line != 0 && !value.is(Op::Var) ? value.span() : outer;
  Datum result = compute_value(value);
  run.span = outer;
  return result;
}

Data Evaluator::values_of(const ir::Nodes& values) {
  Data data;
  for (const ir::Node& value : values) {
    data.push_back(value_of(value));
  }
  return data;
}

Datum Evaluator::compute_value(const ir::Node& value) {
  switch (value.op()) {
  case Op::Var: return frame.at(value.name());
  case Op::Constant: return array_of(value.tensor());
  case Op::Tuple: return Datum(values_of(value.operands()));
  case Op::Apply: return apply(value);
  case Op::Scope: return scope(ir::graph::Scope::of(value));
  case Op::Call: return call(ir::graph::Call::of(value));
  case Op::CallTir: run.site = value; return call_tir(ir::graph::CallTir::of(value));
  case Op::Item: {
    const Datum tuple = value_of(value[0]);
    if (value.integer() < 0 || value.integer() >= std::ssize(tuple.fields)) {
      run.stop(Status::Undefined, "bad tuple index", "the value has no such field");
    }
    return tuple.fields[value.integer()];
  }
  case Op::Shape: {
    Shape extents;
    for (const ir::Node& extent : value.operands()) {
      extents.push_back(integer(extent));
    }
    return {vector_of(extents), Datum::Kind::Shape};
  }
  case Op::Choose: {
    const ir::graph::Choose choice = ir::graph::Choose::of(value);
    const Datum condition = value_of(choice.condition);
    run.site = value;
    if (!condition.array || condition.array->values.size() != 1) {
      run.stop(Status::Undefined, "type mismatch", "a condition must be one bool");
    }
    run.rely_on(condition.array->values[0], "a branch");
    return value_of(condition.array->values[0].bits != 0 ? choice.when_true : choice.when_false);
  }
  case Op::Graph: {
    Datum function;
    function.kind = Datum::Kind::Function;
    function.closure = std::make_shared<Closure>(value, frame);
    return function;
  }
  default: return scalar(value);
  }
}

Datum Evaluator::scalar(const ir::Node& expression) {
  const ir::Type type = expression.type();
  if (expression.is(Op::FloatConst)) {
    return {Array{type, {}, {rounded_real(format_of(type), expression.real())}},
            Datum::Kind::Scalar};
  }
  if (expression.is(Op::Opaque) || !ir::in_domain(type, ir::kBits) || type.is_vector()) {
    run.site = expression;
    run.stop(Status::Unknown, "unknown operation",
             std::string(expression.is(Op::Opaque) ? expression.name().text()
                                                   : ir::info(expression.op()).name));
  }
  return {Array{type, {}, {{integer(expression)}}}, Datum::Kind::Scalar};
}

int64_t Evaluator::integer(const ir::Node& expression) {
  return integer_value(run, expression, [&](ir::Name name) {
    const Datum& value = frame.at(name);
    if (value.kind != Datum::Kind::Scalar) {
      run.stop(Status::Undefined, "type mismatch", name.string() + " is not a scalar");
    }
    return value.array->values[0].bits;
  });
}

ir::Node Evaluator::with_constants(const ir::Node& attribute) {
  if (attribute.is(Op::List)) {
    return ir::map_operands(attribute, [&](const ir::Node& item) { return with_constants(item); });
  }
  const bool is_computed = ir::is_expression(attribute.op()) && attribute.op() > Op::String;
  return is_computed ? ir::constant(attribute.type(), scalar(attribute).array->values[0].bits)
                     : attribute;
}

Datum Evaluator::scope(const ir::graph::Scope& scope) {
  Frame outer = frame;
  for (const ir::Node& binding : scope.flat_bindings()) {
    define(binding);
  }
  Datum result = value_of(scope.result);
  frame = std::move(outer);
  return result;
}

void Evaluator::reserve(const ir::Node& type) {
  ir::walk(type, [&](const ir::Node& part) {
    if (part.is(Op::TensorType)) {
      // Loops also run over the other axes of an empty tensor.
      double elements = 1;
      for (const ir::Node& extent : part[0].operands()) {
        elements *= static_cast<double>(std::max<int64_t>(ir::as_integer(extent).value_or(1), 1));
      }
      if (elements > static_cast<double>(elements_left_)) {
        run.stop(Status::OutOfFuel, "out of memory", "the tensors are too large to interpret");
      }
      elements_left_ -= static_cast<int64_t>(elements);
      run.spend(static_cast<int64_t>(elements));
    }
    return part.is(Op::TupleType);
  });
}

Datum Evaluator::apply(const ir::Node& node) {
  Use use{ir::graph::Apply::of(node), Data(node.operands().size()), run};
  ir::Nodes types = use.operands;
  for (size_t position = 0; position < types.size(); ++position) {
    ir::Node& operand = use.operands[position];
    if (!is_value(use.op->parameters[position].kind)) {
      operand = with_constants(operand);
    } else if (!operand.is(Op::None)) {
      use.values[position] = value_of(operand);
      types[position] = concrete_type(use.values[position]);
    }
  }
  run.site = node;
  // Only now are the symbolic extents known, and with them whether the use is well-typed.
  const ir::graph::Typed type = result_type(use, types);
  if (!type) {
    throw Stop{Status::Undefined, {type.error().kind, type.error().detail, run.span}, node};
  }
  if (type->is(Op::None)) {
    run.stop(Status::Unknown, "unknown operation", "these attributes");
  }
  use.type = *type;
  if (use.op->expansion) {
    try {
      return expanded(std::move(use), types);
    } catch (Stop& stopped) {
      stopped.culprit = node;
      throw;
    }
  }
  reserve(use.type);
  const Meaning* meaning = find_meaning(use.op->name);
  ir::ensure(meaning != nullptr, "reference-operator-meaning");
  Datum result = meaning->compute(use);
  if (!is_instance(concrete_type(result), use.type)) {
    throw ir::InternalError("reference-result-type", use.op->name.string());
  }
  store_result(result);
  return result;
}

Datum Evaluator::expanded(Use use, const ir::Nodes& types) {
  Frame operands;
  for (size_t position = 0; position < types.size(); ++position) {
    const ir::graph::Parameter& parameter = use.op->parameters[position];
    if (is_value(parameter.kind) && !use.operands[position].is(Op::None)) {
      use.operands[position] = ir::graph::value_name(parameter.name);
      operands[parameter.name] = std::move(use.values[position]);
    }
  }
  frame.swap(operands);
  Datum result = value_of(expand(use, types));
  frame.swap(operands);
  return result;
}

} // namespace tirade::reference::graph
