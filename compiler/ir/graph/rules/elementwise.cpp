#include "compiler/ir/graph/rules/typing.h"

namespace tirade::ir::graph {
namespace {

Node predicate_type(const Typing& use) { return Shaped{kBool, use.tensor(0).shape}.node(); }

Extents joint_shape(const Typing& use) {
  return broadcast_shapes(use.tensor(0).shape, use.like_first(1).shape);
}

Node binary_type(const Typing& use) {
  return Shaped{use.type_at(0).type(), joint_shape(use)}.node();
}

Node comparison_type(const Typing& use) { return Shaped{kBool, joint_shape(use)}.node(); }

Node fma_type(const Typing& use) {
  const Shaped first = use.tensor(0);
  return Shaped{first.dtype, same_shape(same_shape(first.shape, use.like_first(1).shape),
                                        use.like_first(2).shape)}
      .node();
}

Node where_type(const Typing& use) {
  const Shaped first = use.tensor(1);
  const Shaped second = use.tensor(2);
  require_dtype(second.dtype, first.dtype);
  return Shaped{first.dtype,
                broadcast_shapes(use.tensor(0).shape, broadcast_shapes(first.shape, second.shape))}
      .node();
}

Node astype_type(const Typing& use) {
  return Shaped{use.dtype("dtype"), use.tensor(0).shape}.node();
}

/// An operand that has one element, or one for each position along the axis.
void require_per_channel(const Typing& use, const Shaped& operand) {
  require_rank(operand.rank(), 0, 1);
  const Shaped data = use.tensor(0);
  if (data.rank() > 0 || product(operand.shape).value() != 1) {
    require_broadcast_to(operand.shape, {data.shape[use.axis("axis", data.rank())]});
  }
}

Node prelu_type(const Typing& use) {
  require_rank(use.tensor(0).rank(), 1);
  require_rank(use.like_first(1).rank(), 1, 1);
  require_per_channel(use, use.tensor(1));
  return use.type_at(0);
}

Node rescaled_type(const Typing& use, Domain result) {
  require(use.tensor(1).dtype.is_float(), "type mismatch", "the scale must be a float");
  require(in_domain(use.tensor(2).dtype, kReals), "type mismatch", "the zero point is a bool");
  require(in_domain(use.dtype("out_dtype"), result), "bad attribute", "out_dtype cannot be this");
  require_per_channel(use, use.tensor(1));
  require_per_channel(use, use.tensor(2));
  return Shaped{use.dtype("out_dtype"), use.tensor(0).shape}.node();
}

Node quantize_type(const Typing& use) {
  require(use.dtype("out_dtype").bits <= 16, "bad attribute", "out_dtype has at most 16 bits");
  return rescaled_type(use, kIntegers);
}

Node dequantize_type(const Typing& use) { return rescaled_type(use, kFloats); }

Node dropout_type(const Typing& use) { return tuple_type({unchanged_type(use), use.type_at(0)}); }

} // namespace

Rows elementwise_rows() {
  const std::string rescaling = "data, scale, zero_point, axis:axis=-1, out_dtype:dtype=";
  Rows rows = {
      {"trunc", "x", unchanged_type, kReals, 25},
      {"logical_not", "x", unchanged_type, kBools},
      {"bitwise_not", "x", unchanged_type, kBits},
      {"clip", "x, min:scalar, max:scalar", unchanged_type, kReals},
      {"astype", "x, dtype:dtype", astype_type},
      {"power", "x1, x2", binary_type, kFloats},
      {"atan2", "x1, x2", binary_type, kFloats, 25},
      {"log_add_exp", "x1, x2", binary_type, kFloats, 25},
      {"ewise_fma", "x1, x2, x3", fma_type, kReals},
      {"where", "condition, x1, x2", where_type, kBools},
      {"quantize", rescaling + "int8", quantize_type, kFloats},
      {"dequantize", rescaling + "float32", dequantize_type, kReals},
      {"nn.relu", "data", unchanged_type, kReals},
      {"nn.leakyrelu", "data, alpha:float=0.01", unchanged_type, kFloats},
      {"nn.prelu", "data, alpha, axis:axis=1", prelu_type, kFloats, 25},
      {"nn.selu", "data", unchanged_type, kFloats, 25},
      {"nn.softplus", "data, beta:float=1, threshold:float=20", unchanged_type, kFloats, 25},
      {"nn.dropout", "data, rate:float=0.5", dropout_type, kFloats},
  };
  const auto add = [&](std::initializer_list<const char*> names, const char* signature, Rule rule,
                       Domain domain) {
    for (const char* name : names) {
      rows.push_back({name, signature, rule, domain});
    }
  };
  add({"abs", "negative", "sign", "square", "ceil", "floor", "round"}, "x", unchanged_type, kReals);
  add({"exp",  "log",   "sqrt",  "rsqrt", "sigmoid",   "erf",       "sin",
       "cos",  "tan",   "asin",  "acos",  "atan",      "sinh",      "cosh",
       "tanh", "asinh", "acosh", "atanh", "topi.log2", "topi.log10"},
      "x", unchanged_type, kFloats);
  add({"nn.gelu", "nn.gelu_tanh", "nn.silu"}, "data", unchanged_type, kFloats);
  add({"isfinite", "isinf", "isnan"}, "x", predicate_type, kReals);
  add({"add", "multiply", "maximum", "minimum"}, "x1, x2", binary_type, kNumbers);
  add({"subtract", "divide", "floor_divide", "mod", "floor_mod"}, "x1, x2", binary_type, kReals);
  add({"logical_and", "logical_or", "logical_xor"}, "x1, x2", binary_type, kBools);
  add({"bitwise_and", "bitwise_or", "bitwise_xor"}, "x1, x2", binary_type, kBits);
  add({"left_shift", "right_shift"}, "x1, x2", binary_type, kIntegers);
  add({"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}, "x1, x2",
      comparison_type, kNumbers);
  return rows;
}

} // namespace tirade::ir::graph
