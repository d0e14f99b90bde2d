#include "compiler/script/tir/builder.h"
#include "compiler/script/tir/expressions.h"
#include "compiler/script/tir/spelling.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <fmt/core.h>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;
using ir::OpInfo;
using ir::Type;

/// Whether the operator takes only expressions, and its type follows from theirs.
bool is_plain(const OpInfo& row) {
  return row.category == ir::Category::Intrinsic || (row.op >= Op::Add && row.op <= Op::Shr) ||
         row.op == Op::Select || row.op == Op::IfThenElse;
}

/// The plain operator that TVM, LLVM or C calls by this name.
const OpInfo* operator_named(std::string_view name) {
  static const auto rows = [] {
    std::unordered_map<std::string_view, Op> ops = {
        {"fabs", Op::Abs},          {"power", Op::Pow},         {"div", Op::Div},
        {"indexdiv", Op::FloorDiv}, {"indexmod", Op::FloorMod}, {"ctpop", Op::Popcount},
        {"ctlz", Op::Clz},          {"rint", Op::NearbyInt},    {"roundeven", Op::NearbyInt}};
    for (const OpInfo& row : ir::all_ops()) {
      if (is_plain(row)) {
        ops[row.name] = ops[row.function.empty() ? row.name : row.function] = row.op;
      }
    }
    return ops;
  }();
  const auto found = rows.find(name);
  return found == rows.end() ? nullptr : &ir::info(found->second);
}

ir::Nodes operands_of(const Call& call, size_t count) {
  if (call.positional.size() != count) {
    call.fail(fmt::format("{} takes {} arguments", call.callee.text(), count));
  }
  return to_expressions(call, call.positional);
}

/// `T.Add(a, b)` stays as written; `T.min(a, b)` promotes as an operator does.
Node call_operator(const Call& call, const OpInfo& row) {
  ir::Nodes operands = operands_of(call, row.arity());
  const Op op = row.op;
  const bool is_constructor = call.last_name() == row.name && row.name != row.function;
  const Type type = operands.front().type();
  if (is_constructor) {
    return make_node(call, op, operands, op == Op::Select ? ir::Payload() : ir::Verbatim());
  }
  if (op == Op::IfThenElse || op == Op::Pow || (op <= Op::Shr && operands.size() == 2)) {
    match_types(operands[operands.size() - 2], operands.back());
  }
  if (!type.is_float() && op >= Op::Floor && op <= Op::NearbyInt) {
    return operands.front();
  }
  if (type.is_integer() && op >= Op::IsNan && op <= Op::IsFinite) {
    return to_typed(call, ir::kBool.with_lanes(type.lanes), op == Op::IsFinite);
  }
  return make_node(call, op, operands);
}

/// `T.int32(5)`, `T.float32("inf")`, or with no argument a new variable.
Value call_type(const Call& call, Type type) {
  const Value* value = call.find(0, "expr");
  if (value && type != ir::kHandle) {
    const bool is_text = std::holds_alternative<ir::Name>(*value);
    return to_typed(call, type,
                    is_text ? call.interpreter.call(Path{"float"}, {*value}, call.span) : *value);
  }
  return call.make<Definition>([site = Site(call), type](ir::Name name) -> Value {
    Builder* builder = site.interpreter.state<TirState>().builder;
    if (!builder) {
      return make_node(site, Op::Var, {}, name, type);
    }
    const auto symbol = builder->symbols.find(name);
    if (symbol != builder->symbols.end() && symbol->second.type() == type) {
      return symbol->second;
    }
    const ir::Name claimed = builder->claim(name);
    builder->declared.insert(claimed);
    return make_node(site, Op::Var, {}, claimed, type);
  });
}

Value call_opaque(const Call& call) {
  if (!is_opaque_name(call.callee.text().substr(2))) {
    call.decline(call.callee.string());
  }
  ir::Nodes operands = to_data(call, call.list(call.positional)).operands();
  for (const auto& [name, value] : call.keywords) {
    operands.push_back(ir::attr(name, to_data(call, value)));
  }
  const ir::Name name = call.last_name() == "Return" ? "ret" : call.last_name();
  return make_node(call, Op::Opaque, operands, name, opaque_type(name, operands));
}

/// Every `T.*` that has no handler of its own.
Value call_other(const Call& call) {
  const std::string_view name = call.callee.text().substr(2);
  if (const OpInfo* row = operator_named(name)) {
    return call_operator(call, *row);
  }
  const bool names_type = among(name, "int1 boolean") || ir::parse_type(name) ||
                          name.starts_with("float") || name.starts_with("int4");
  return names_type ? call_type(call, to_type(call, Path{call.callee})) : call_opaque(call);
}

Value call_large_uint(const Call& call) {
  const size_t low = call.positional.size() < 2 ? 0 : call.positional.size() - 2;
  return to_typed(call, ir::kUInt64,
                  Integer{call.integer(call.get(low + 1))} * 0x100000000 +
                      call.integer(call.get(low)));
}

/// A call by name: of TVM's own operator, which is then not folded, or of what LowerIntrin puts in
/// its place.
Value call_by_name(const Call& written) {
  Call call = written;
  if (const Value* dtype = call.find(Call::kByKeyword, "dtype")) {
    call.positional.insert(call.positional.begin(), *dtype);
    call.keywords.clear();
  }
  std::string_view name = text_of(call.get(1));
  name.remove_prefix(name.find('.') + 1);
  Call plain{call, call.callee, {call.positional.begin() + 2, call.positional.end()}};
  if (name == "large_uint_imm") {
    return call_large_uint(plain);
  }
  const bool is_extern = call.last_name().ends_with("extern");
  const OpInfo* row = operator_named(name == "fmuladd" ? "fma" : name);
  row = !row && is_extern && name.ends_with('f') ? operator_named(name.substr(0, name.size() - 1))
                                                 : row;
  if (!row || (is_extern && row->domain != ir::kFloats && row->op != Op::Abs)) {
    return call_opaque(call);
  }
  if (row->op == Op::Clz && call.last_name() != "call_intrin" && !plain.positional.empty()) {
    plain.positional.pop_back();
  }
  // Up to 0.21, an LLVM intrinsic's arguments start with their number.
  if (plain.positional.size() == row->arity() + 1) {
    plain.positional.erase(plain.positional.begin());
  }
  const ir::Nodes operands = operands_of(plain, row->arity());
  if (name == "fmuladd") {
    return make_node(call, Op::Add,
                     {make_node(call, Op::Mul, {operands[0], operands[1]}), operands[2]});
  }
  const bool verbatim = call.last_name() == "call_intrin" && has_folding_call(row->op);
  const Node node = make_node(call, row->op, operands, verbatim ? ir::Verbatim() : ir::Payload());
  return convert(to_type(call, call.get(0)).with_lanes(node.type().lanes), node);
}

Value call_limit(const Call& call) {
  const Type type = to_type(call, call.get(0, "dtype"));
  const bool is_least = call.last_name() == "min_value";
  if (type.is_float()) {
    const double most = call.last_name() == "infinity"   ? HUGE_VAL
                        : type.bits == 64                ? DBL_MAX
                        : type.element() == ir::kFloat16 ? 65504.0
                                                         : FLT_MAX;
    return to_typed(call, type, is_least ? -most : most);
  }
  const Integer count = Integer{1} << (type.bits - (type.is_signed() ? 1 : 0));
  return to_typed(call, type, !is_least ? count - 1 : type.is_signed() ? -count : 0);
}

int64_t lanes_argument(const Call& call, size_t position) {
  const Node lanes = to_expression(call, call.get(position, "lanes"));
  if (!lanes.is(Op::IntConst)) {
    call.decline("a scalable vector");
  }
  return std::clamp<int64_t>(lanes.integer(), 0, ir::kMaxLanes + 1);
}

Value call_ramp(const Call& call) {
  const Node base = to_expression(call, call.get(0, "base"));
  return make_node(call, Op::Ramp, {base, to_typed(call, base.type(), call.get(1, "stride"))},
                   lanes_argument(call, 2));
}

Value call_broadcast(const Call& call) {
  return make_node(call, Op::Broadcast, {to_expression(call, call.get(0, "value"))},
                   lanes_argument(call, 1));
}

Value call_shuffle(const Call& call) {
  const auto list = [&](size_t position, const char* keyword) {
    return ir::list(to_expressions(call, call.items(call.get(position, keyword))));
  };
  return make_node(call, Op::Shuffle, {list(0, "vectors"), list(1, "indices")});
}

/// `T.Cast` and `T.reinterpret`. Old scripts give the type last, by keyword.
Value call_retype(const Call& call) {
  const size_t value = call.find(Call::kByKeyword, "dtype") ? 0 : 1;
  return make_node(call, call.last_name() == "Cast" ? Op::Cast : Op::Reinterpret,
                   {to_expression(call, call.get(value, "value"))}, {},
                   to_type(call, call.get(0, "dtype")));
}

Value call_cast(const Call& call) {
  const Value* dtype = call.find(1, "dtype");
  const Value& value = call.get(0, "value");
  return dtype ? to_typed(call, to_type(call, *dtype), value) : to_expression(call, value);
}

Value call_literal(const Call& call) {
  return to_typed(call, to_type(call, call.get(0, "dtype")), call.get(1, "value"));
}

Value call_let(const Call& call) {
  const auto& where = call.object<Dictionary>(call.get(1, "where"), "a dictionary").entries;
  if (where.size() != 1) {
    call.fail("T.Let binds exactly one variable");
  }
  return ir::Binding{to_expression(call, where[0].first), to_expression(call, where[0].second),
                     to_expression(call, call.get(0, "expr")), call.span}
      .node();
}

Value call_ceildiv(const Call& call) {
  const ir::Nodes operands = operands_of(call, 2);
  const Node sum = promoted(call, Op::Add, operands[0], operands[1]);
  return promoted(call, Op::FloorDiv, promoted(call, Op::Sub, sum, ir::int32(1)), operands[1]);
}

Value call_logaddexp(const Call& call) {
  const Node sum = promoted(call, Op::Add, operands_of(call, 2)[0], operands_of(call, 2)[1]);
  const auto exp = [&](size_t operand) { return make_node(call, Op::Exp, {sum[operand]}); };
  return make_node(call, Op::Log, {sum.with_operands({exp(0), exp(1)})});
}

/// `T.all` and `T.any`.
Value call_chain(const Call& call) {
  const Interpreter::Descent descent(call.interpreter, call.span, call.positional.size());
  Node result = to_expression(call, call.get(0));
  for (const Value& next : std::span(call.positional).subspan(1)) {
    result = make_node(call, call.last_name() == "all" ? Op::And : Op::Or,
                       {result, to_expression(call, next)});
  }
  return result;
}

/// `T.Var(name, dtype)`, which the assignment then renames.
Value call_var(const Call& call) {
  const Value* dtype = call.find(call.last_name() == "var" ? 0 : 1, "dtype");
  return call_type({Site(call)}, dtype ? to_type(call, *dtype) : ir::kInt32);
}

/// `te.var(name)` and `TypeVar(name)`, outside any function.
Value call_outer_variable(const Call& call) {
  const Value* dtype = call.find(1, "dtype");
  const Type fallback = call.last_name() == "TypeVar" ? ir::kInt64 : ir::kInt32;
  return make_node(call, Op::Var, {}, call.text(call.get(0, "name")),
                   dtype ? to_type(call, *dtype) : fallback);
}

} // namespace

void add_expression_calls(Library& library) {
  library.callees.insert({
      {"T.*", call_other},
      {"T.large_uint_imm", call_large_uint},
      {"T.call_intrin", call_by_name},
      {"T.call_llvm_intrin", call_by_name},
      {"T.call_llvm_pure_intrin", call_by_name},
      {"T.call_pure_extern", call_by_name},
      {"T.min_value", call_limit},
      {"T.max_value", call_limit},
      {"T.infinity", call_limit},
      {"T.Ramp", call_ramp},
      {"T.ramp", call_ramp},
      {"T.Broadcast", call_broadcast},
      {"T.broadcast", call_broadcast},
      {"T.Shuffle", call_shuffle},
      {"T.Cast", call_retype},
      {"T.reinterpret", call_retype},
      {"T.cast", call_cast},
      {"T.const", call_cast},
      {"T.IntImm", call_literal},
      {"T.FloatImm", call_literal},
      {"T.StringImm", call_cast},
      {"T.Let", call_let},
      {"T.ceildiv", call_ceildiv},
      {"T.logaddexp", call_logaddexp},
      {"T.all", call_chain},
      {"T.any", call_chain},
      {"T.var", call_var},
      {"T.Var", call_var},
      {"T.SizeVar", call_var},
      {"te.var", call_outer_variable},
      {"te.size_var", call_outer_variable},
      {"TypeVar", call_outer_variable},
  });
}

} // namespace tirade::script
