#include "compiler/script/relax/values.h"

#include "compiler/ir/graph/operators.h"
#include "compiler/script/tir/expressions.h"

#include <algorithm>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;
namespace graph = ir::graph;

/// In quotes, it may bring in new symbols.
Node to_extent(const Site& site, const Value& value) {
  if (!std::holds_alternative<ir::Name>(value)) {
    return to_typed(site, ir::kInt64, value);
  }
  GraphBuilder& builder = GraphBuilder::current(site);
  return to_typed(site, ir::kInt64,
                  evaluate_quoted(site, text_of(value), *builder.signature, [&](ir::Name name) {
                    builder.names.reserve(name);
                    return ir::variable(name, ir::kInt64);
                  }));
}

/// The extents of a type, from its shape or else its `ndim`; nothing if the rank is unknown.
std::optional<ir::Nodes> stated_extents(const Call& call, const char* keyword) {
  if (const Value* shape = call.find(0, keyword)) {
    if (const GraphValue* value = as<GraphValue>(*shape)) {
      if (!value->node.is(Op::Shape)) {
        call.decline("a type whose shape is a variable");
      }
      return value->node.operands();
    }
    ir::Nodes extents;
    for (const Value& extent : call.items(*shape)) {
      extents.push_back(to_extent(call, extent));
    }
    return extents;
  }
  const Value* ndim = call.find(Call::kByKeyword, "ndim");
  const int64_t rank = ndim ? call.integer(*ndim) : -1;
  call.interpreter.spend(std::max<int64_t>(rank, 0), call.span);
  return rank < 0 ? std::nullopt : std::optional(ir::Nodes(rank, ir::none()));
}

Value call_tensor_type(const Call& written) {
  Call call = written;
  if (call.positional.size() == 1 && std::holds_alternative<ir::Name>(call.positional[0])) {
    call.positional.insert(call.positional.begin(), Value());
  }
  const std::optional<ir::Nodes> shape = stated_extents(call, "shape");
  const Value* dtype = call.find(1, "dtype");
  return graph_value(call, graph::TensorType{dtype ? to_type(call, *dtype) : ir::kVoid,
                                             shape.value_or(ir::Nodes()), shape.has_value()}
                               .node());
}

Value call_shape_type(const Call& call) {
  const std::optional<ir::Nodes> extents = stated_extents(call, "values");
  return graph_value(call,
                     graph::ShapeType{extents.value_or(ir::Nodes()), extents.has_value()}.node());
}

Value call_shape(const Call& call) {
  call.get(0, "value");
  return graph_value(call, graph::shape(*stated_extents(call, "value")));
}

/// An operand of any kind. Python's numbers are int64 and float64 here.
Node to_operand(const Site& site, const Value& value) {
  const Interpreter::Descent descent(site.interpreter, site.span, 8);
  if (const GraphValue* operand = as<GraphValue>(value)) {
    return operand->node;
  }
  if (const Sequence* sequence = as<Sequence>(value)) {
    ir::Nodes items;
    for (const Value& item : sequence->values) {
      items.push_back(to_operand(site, item));
    }
    return ir::list(std::move(items));
  }
  if (as<UserFunction>(value)) {
    site.decline("an index map in a Relax operator");
  }
  return std::holds_alternative<Integer>(value) ? to_typed(site, ir::kInt64, value)
                                                : to_data(site, value);
}

Value call_graph_operator(const Call& call, ir::Name name, size_t first = 0) {
  const Values given(call.positional.begin() + first, call.positional.end());
  const ir::Nodes positional = to_operand(call, call.list(given)).operands();
  if (name.text() == "reshape" && positional.size() == 2 && positional[1].is(Op::List) &&
      std::ranges::count(positional[1].operands(), ir::int64(0)) != 0) {
    call.decline("a reshape in which 0 copies an extent");
  }
  ir::Nodes keywords;
  for (const auto& [keyword, value] : call.keywords) {
    if (!among(keyword.text(), "sinfo_args ty_args")) {
      keywords.push_back(ir::attr(keyword, to_operand(call, value)));
    }
  }
  return graph_value(call, graph::apply_operator(name, positional, keywords, call.span));
}

Value call_packed(const Call& call) {
  if (call.positional.empty() || !call.text(call.get(0)).text().starts_with("vm.")) {
    call.decline("a call of a packed function");
  }
  return call_graph_operator(call, call.text(call.get(0)), 1);
}

/// Of a function of the module, such as `cls.add`.
ir::Name callee_name(const Site& site, const Value& callee) {
  if (!text_of(callee).starts_with("<module>.")) {
    site.mismatch("a function of the module", callee);
  }
  return text_of(callee).substr(text_of(callee).find('.') + 1);
}

Value call_tir(const Call& call) {
  const bool in_place = call.last_name() == "call_tir_inplace";
  const size_t types = in_place ? 3 : 2;
  const Value& type = call.get(types, call.find(types, "out_ty") ? "out_ty" : "out_sinfo");
  graph::CallTir result{
      .callee = callee_name(call, call.get(0, "gvar")),
      .arguments = to_operand(call, call.list(call.one_or_many(call.get(1, "args")))).operands(),
      .type = to_value_type(call, type),
      .span = call.span};
  if (result.type.is(Op::TupleType) && result.type.operands().size() == 1) {
    result.type = Node(result.type[0]);
  }
  if (const Value* scalars = call.find(types + 1, "tir_vars")) {
    result.scalars = to_operand(call, *scalars).operands();
  }
  if (in_place) {
    result.in_place =
        to_operand(call, call.list(call.one_or_many(call.get(2, "inplace_indices")))).operands();
  }
  return graph_value(call, result.node());
}

Value call_module_function(const Call& call) {
  if (!call.interpreter.state<GraphBuilder*>()) {
    call.decline("a call from one loop-level function to another");
  }
  return graph_value(call, graph::Call{ir::string_constant(callee_name(call, Path{call.callee})),
                                       to_graph_value(call, call.tuple(call.positional)).operands(),
                                       call.span}
                               .node());
}

/// The binding that receives it gives it its variable.
Value call_match_cast(const Call& call) {
  return graph_value(
      call, graph::Define{graph::value_name({}), to_graph_value(call, call.get(0, "value")),
                          to_value_type(call, call.get(1)), Op::MatchCast, false, call.span}
                .node());
}

Value call_output(const Call& call) {
  for (const Value& value : call.positional) {
    const Node output = to_graph_value(call, value);
    if (!output.is(Op::Var)) {
      call.fail("R.output takes variables");
    }
    GraphBuilder::current(call).outputs.insert(output.name());
  }
  return {};
}

Value call_graph_attr(const Call& call) {
  for (const Node& entry : to_attrs(call, call.get(0, "attrs"))) {
    if (entry.name().text() != "global_symbol") {
      GraphBuilder::current(call).graph.attrs.push_back(entry);
    }
  }
  return {};
}

} // namespace

GraphBuilder& GraphBuilder::current(const Site& site) {
  GraphBuilder* builder = site.interpreter.state<GraphBuilder*>();
  if (!builder) {
    site.decline("Relax outside an @R.function");
  }
  return *builder;
}

Value graph_value(const Site& site, const Node& node) {
  check_size(node, site.span);
  return site.make<GraphValue>(node);
}

Node to_graph_value(const Site& site, const Value& value) {
  const Interpreter::Descent descent(site.interpreter, site.span, 8);
  if (!as<Sequence>(value)) {
    return site.object<GraphValue>(value, "a Relax value").node;
  }
  ir::Nodes fields;
  for (const Value& field : site.items(value)) {
    fields.push_back(to_graph_value(site, field));
  }
  return graph::tuple(std::move(fields));
}

Node to_value_type(const Site& site, const Value& value) {
  const Interpreter::Descent descent(site.interpreter, site.span, 8);
  if (as<Sequence>(value)) {
    ir::Nodes fields;
    for (const Value& field : site.items(value)) {
      fields.push_back(to_value_type(site, field));
    }
    return graph::tuple_type(std::move(fields));
  }
  const bool is_bare = std::holds_alternative<Path>(value);
  const Node type =
      to_graph_value(site, is_bare ? site.interpreter.call(value, {}, site.span) : value);
  if (!ir::is_value_type(type.op())) {
    site.mismatch("a Relax type", value);
  }
  return type;
}

Value GraphValue::method(const Call& call) {
  if (call.callee.text() != "astype") {
    return Object::method(call);
  }
  return call_graph_operator({call, call.callee, {this, call.get(0, "dtype")}}, "astype");
}

Value GraphValue::item(const Site& site, const Value& index) {
  return graph_value(site, graph::item(node, site.integer(index)).with_span(site.span));
}

Values GraphValue::unpack(const Site& site, size_t count) {
  Values fields;
  for (size_t position = 0; position < count; ++position) {
    fields.push_back(item(site, Integer(position)));
  }
  return fields;
}

Value GraphValue::operate(const Site& site, std::string_view symbol, const Value& left,
                          const Value* right) {
  constexpr std::pair<std::string_view, std::string_view> kOperators[] = {
      {"+", "add"},         {"-", "subtract"},      {"*", "multiply"},      {"/", "divide"},
      {"%", "mod"},         {"//", "floor_divide"}, {"**", "power"},        {"<", "less"},
      {"<=", "less_equal"}, {">", "greater"},       {">=", "greater_equal"}};
  for (const auto& [written, name] : kOperators) {
    if (written == symbol && right) {
      return call_graph_operator({site, {}, {left, *right}}, name);
    }
  }
  return symbol == "-" ? call_graph_operator({site, {}, {left}}, "negative")
                       : Object::operate(site, symbol, left, right);
}

const Library& relax_library() {
  const Handler first = [](const Call& call) { return call.get(0, "value"); };
  static const Library library{
      .callees = {{"R.*",
                   [](const Call& call) {
                     return call_graph_operator(call, call.callee.text().substr(2));
                   }},
                  {"<module>.*", call_module_function},
                  {"R.function", call_relax_function},
                  {"R.Tensor", call_tensor_type},
                  {"R.Shape", call_shape_type},
                  {"R.Tuple",
                   [](const Call& c) {
                     return graph_value(c, to_value_type(c, c.tuple(c.positional)));
                   }},
                  {"R.tuple", [](const Call& call) { return call.tuple(call.positional); }},
                  {"R.shape", call_shape},
                  {"R.prim_value", first},
                  {"R.str", first},
                  {"R.dtype", first},
                  {"R.call_pure_packed", call_packed},
                  {"R.call_tir", call_tir},
                  {"R.call_tir_inplace", call_tir},
                  {"R.match_cast", call_match_cast},
                  {"R.dataflow",
                   [](const Call& call) { return graph_value(call, graph::dataflow({})); }},
                  {"R.output", call_output},
                  {"R.func_attr", call_graph_attr}},
      .aliases = {{"relax", "tvm.relax"}, {"tvm.relax.op", "R"}, {"tvm.relax.const", "R.const"}}};
  return library;
}

} // namespace tirade::script
