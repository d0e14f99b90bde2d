#include "oracles/reference/graph/meaning.h"

#include <cmath>
#include <numbers>

namespace tirade::reference::graph {
namespace {

using ir::Op;

/// The operands' elements at one index, and the use that they belong to.
struct Point {
  const Use& use;
  Number x, y, z;
};

using Formula = std::function<Number(const Point&)>;

/// Applies the formula to the tensors, broadcast together.
Datum pointwise(const Use& use, const Formula& formula, ir::Type dtype) {
  std::vector<const Array*> operands;
  Shape shape;
  for (const Datum& value : use.values) {
    if (value.array) {
      operands.push_back(value.array.get());
      shape = broadcast_shape(shape, value.array->shape);
    }
  }
  Array result = tabulate(dtype, shape, [&](const Index& index) {
    const auto operand = [&](size_t position) {
      return position < operands.size() ? use.number(*operands[position], index) : Number{};
    };
    return formula({use, operand(0), operand(1), operand(2)}).value;
  });
  result.is_sum = use.is("add");
  return result;
}

Meaning by_formula(const char* name, Formula formula) {
  return {name, [formula = std::move(formula)](const Use& use) {
            return pointwise(use, formula, use.tensor(use.is("where") ? 1 : 0).dtype);
          }};
}

Number primitive(Op op, const Point& p) {
  if (!p.x.type.is_float() && op >= Op::Floor && op <= Op::Round) {
    return p.x;
  }
  if (!p.x.type.is_float() && op >= Op::IsNan && op <= Op::IsFinite) {
    return p.use.whole(op == Op::IsFinite ? 1 : 0, ir::kBool);
  }
  return ir::info(op).arity() == 1 ? compute(op, p.x) : compute(op, p.x, p.y);
}

Meaning by_primitive(const char* name, Op op) {
  return {name, [op](const Use& use) {
            const bool is_predicate = ir::info(op).type_rule == ir::TypeRule::Predicate;
            return pointwise(
                use, [op](const Point& p) { return primitive(op, p); },
                is_predicate ? ir::kBool : use.tensor(0).dtype);
          }};
}

Number sign(const Point& p) {
  const Number zero = p.x.constant(0);
  return select(p.x > zero, p.x.constant(1),
                p.x.type.is_unsigned() ? zero : select(p.x < zero, p.x.constant(-1), zero));
}

Number floor_divide(const Point& p) {
  return p.x.type.is_float() ? compute(Op::Floor, p.x / p.y) : compute(Op::FloorDiv, p.x, p.y);
}

Number floor_mod(const Point& p) {
  return p.x.type.is_float() ? p.x - floor_divide(p) * p.y : compute(Op::FloorMod, p.x, p.y);
}

double lowest_of(ir::Type type) { return type.is_signed() ? -std::ldexp(1, type.bits - 1) : 0; }
double first_above(ir::Type type) { return std::ldexp(1, type.bits) + lowest_of(type); }

Number clip(const Point& p) {
  const ir::Type type = p.x.type;
  // A bound that no integer of the type reaches does nothing.
  const bool has_top = type.is_float() || p.use.scalar("max") < first_above(type);
  const bool has_bottom = type.is_float() || p.use.scalar("min") > lowest_of(type);
  Number result = has_top ? least(p.x, p.use.literal("max", type)) : p.x;
  result = has_bottom ? greatest(result, p.use.literal("min", type)) : result;
  if (p.use.scalar("min") > p.use.scalar("max")) {
    p.use.run.leave_open("crossed bounds", result.value);
  }
  return result;
}

Number gelu(const Point& p) { return p.x * (compute(Op::Erf, p.x * std::sqrt(0.5)) * 0.5 + 0.5); }

Number gelu_tanh(const Point& p) {
  const Number inner = p.x * std::sqrt(2 / std::numbers::pi) * (p.x * 0.044715 * p.x + 1);
  return p.x * 0.5 * (compute(Op::Tanh, inner) + 1);
}

Number selu(const Point& p) {
  const Number below = (exp(least(p.x, 0)) - 1) * p.x.attribute(1.6732632423543772);
  return (greatest(p.x, 0) + least(below, 0)) * p.x.attribute(1.0507009873554805);
}

Number softplus(const Point& p) {
  const Number beta = p.use.literal("beta", p.x.type);
  const Number is_linear = beta * p.x > p.use.literal("threshold", p.x.type);
  if (is_linear.value.bits != 0 && is_linear.value.trust == Trust::Promised) {
    return p.x;
  }
  return select(is_linear, p.x, log(exp(beta * p.x) + 1) / beta);
}

Number leaky(const Number& x, const Number& slope) {
  const Number is_positive = x > 0;
  return is_positive.value.bits != 0 && is_positive.value.trust == Trust::Promised
             ? x
             : select(is_positive, x, x * slope);
}

Number quantize(const Point& p) {
  const ir::Type type = p.use.dtype("out_dtype");
  const ir::Type inner = p.x.type.bits >= p.y.type.bits ? p.x.type : p.y.type;
  const Number whole = compute(Op::Round, p.x.as(inner) / p.y.as(inner)) + p.z.as(inner);
  return greatest(least(whole.as(ir::kFloat64), first_above(type) - 1), lowest_of(type)).as(type);
}

Number dequantize(const Point& p) {
  const ir::Type inner = p.x.type.is_float() || p.z.type.is_float() ? ir::kFloat32 : ir::kInt32;
  // With a zero point of 16 bits, the difference may be taken in that format.
  const ir::Type coarsest = p.z.type.is_float() && p.z.type.bits == 16 ? p.z.type : inner;
  const Number offset = p.x.as(coarsest) - p.z.as(coarsest);
  return (offset.as(ir::kFloat32) * p.y.as(ir::kFloat32)).as(p.use.dtype("out_dtype"));
}

/// `pointwise`, where the operands after the first lie along `axis`.
Datum per_channel(Use use, const Formula& formula, ir::Type dtype) {
  const size_t rank = use.tensor(0).rank();
  for (Datum& operand : std::span(use.values).subspan(1)) {
    if (operand.array) {
      Array along = *operand.array;
      along.shape = along.values.size() == 1
                        ? Shape()
                        : joined(along.shape, Shape(rank - 1 - use.axis("axis", rank), 1));
      operand = std::move(along);
    }
  }
  return pointwise(use, formula, dtype);
}

Datum prelu(const Use& use) {
  return per_channel(use, [](const Point& p) { return leaky(p.x, p.y); }, use.tensor(0).dtype);
}

Datum astype(const Use& use) {
  const ir::Type dtype = use.dtype("dtype");
  return pointwise(use, [dtype](const Point& p) { return p.x.as(dtype); }, dtype);
}

/// Inference drops nothing.
Datum dropout(const Use& use) {
  const auto one = [](const Point& p) { return p.x.constant(1); };
  return Datum({use.values[0], pointwise(use, one, use.tensor(0).dtype)});
}

// clang-format off
constexpr std::pair<const char*, Op> kPrimitives[] = {
  {"abs", Op::Abs}, {"exp", Op::Exp}, {"log", Op::Log}, {"topi.log2", Op::Log2},
  {"topi.log10", Op::Log10}, {"sqrt", Op::Sqrt}, {"rsqrt", Op::Rsqrt}, {"sigmoid", Op::Sigmoid},
  {"erf", Op::Erf}, {"sin", Op::Sin}, {"cos", Op::Cos}, {"tan", Op::Tan}, {"asin", Op::Asin},
  {"acos", Op::Acos}, {"atan", Op::Atan}, {"sinh", Op::Sinh}, {"cosh", Op::Cosh},
  {"tanh", Op::Tanh}, {"asinh", Op::Asinh}, {"acosh", Op::Acosh}, {"atanh", Op::Atanh},
  {"floor", Op::Floor}, {"ceil", Op::Ceil}, {"trunc", Op::Trunc}, {"round", Op::Round},
  {"isnan", Op::IsNan}, {"isinf", Op::IsInf}, {"isfinite", Op::IsFinite},
  {"add", Op::Add}, {"subtract", Op::Sub}, {"multiply", Op::Mul}, {"divide", Op::Div},
  {"power", Op::Pow}, {"atan2", Op::Atan2}, {"maximum", Op::Max}, {"minimum", Op::Min},
  {"equal", Op::Eq}, {"not_equal", Op::Ne}, {"less", Op::Lt}, {"less_equal", Op::Le},
  {"greater", Op::Gt}, {"greater_equal", Op::Ge},
  {"logical_not", Op::Not}, {"logical_and", Op::And}, {"logical_or", Op::Or},
  {"logical_xor", Op::BitXor}, {"bitwise_not", Op::BitNot}, {"bitwise_and", Op::BitAnd},
  {"bitwise_or", Op::BitOr}, {"bitwise_xor", Op::BitXor}, {"left_shift", Op::Shl},
  {"right_shift", Op::Shr},
};
// clang-format on

} // namespace

Meanings elementwise_meanings() {
  using P = const Point&;
  Meanings meanings = {
      by_formula("negative", [](P p) { return p.x.constant(0) - p.x; }),
      by_formula("square", [](P p) { return p.x * p.x; }),
      by_formula("sign", sign),
      by_formula("clip", clip),
      by_formula("mod", [](P p) { return primitive(p.x.type.is_float() ? Op::Fmod : Op::Mod, p); }),
      by_formula("floor_divide", floor_divide),
      by_formula("floor_mod", floor_mod),
      by_formula("log_add_exp", [](P p) { return log(exp(p.x) + exp(p.y)); }),
      by_formula("ewise_fma", [](P p) { return p.x * p.y + p.z; }),
      by_formula("where", [](P p) { return select(p.x, p.y, p.z); }),
      by_formula("nn.relu", [](P p) { return greatest(p.x, 0); }),
      by_formula("nn.leakyrelu", [](P p) { return leaky(p.x, p.use.literal("alpha", p.x.type)); }),
      by_formula("nn.silu", [](P p) { return p.x * compute(Op::Sigmoid, p.x); }),
      by_formula("nn.gelu", gelu),
      by_formula("nn.gelu_tanh", gelu_tanh),
      by_formula("nn.selu", selu),
      by_formula("nn.softplus", softplus),
      {"nn.prelu", prelu},
      {"nn.dropout", dropout},
      {"astype", astype},
      {"quantize",
       [](const Use& use) { return per_channel(use, quantize, use.dtype("out_dtype")); }},
      {"dequantize",
       [](const Use& use) { return per_channel(use, dequantize, use.dtype("out_dtype")); }},
  };
  for (const auto& [name, op] : kPrimitives) {
    meanings.push_back(by_primitive(name, op));
  }
  return meanings;
}

} // namespace tirade::reference::graph
