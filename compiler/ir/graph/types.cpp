#include "compiler/ir/graph/types.h"

#include "compiler/ir/graph/rules/typing.h"
#include "compiler/ir/walk.h"

#include <algorithm>
#include <fmt/core.h>
#include <functional>

namespace tirade::ir::graph {
namespace {

bool has_extents(const Node& type) {
  return (type.is(Op::TensorType) || type.is(Op::ShapeType)) && type[0].is(Op::List);
}

Node map_extents(const Node& type, const std::function<Node(const Node&)>& change) {
  if (type.is(Op::TupleType)) {
    return map_operands(type, [&](const Node& field) { return map_extents(field, change); });
  }
  return has_extents(type) ? type.with_operand(0, map_operands(type[0], change)) : type;
}

Node normal_type(const Node& stated) {
  return map_extents(stated, [](const Node& extent) {
    require(extent.is(Op::None) || extent.type().is_integer(), "type mismatch",
            "an extent must be an integer");
    require(as_integer(extent).value_or(0) >= 0, "bad shape", "an extent is negative");
    return Extent::of(extent).node();
  });
}

/// Whether one value could have both types. `symbols` gets what the variables that stand alone in
/// `wanted` are in `given`.
bool may_match(const Node& given, const Node& wanted, Substitution& symbols) {
  if (given.is(Op::None) || wanted.is(Op::None)) {
    return true;
  }
  const bool has_dtypes = !given.type().is_void() && !wanted.type().is_void();
  if (given.op() != wanted.op() || (has_dtypes && given.type() != wanted.type())) {
    return false;
  }
  if (given.is(Op::TupleType)) {
    return std::ranges::equal(
        given.operands(), wanted.operands(),
        [&](const Node& a, const Node& b) { return may_match(a, b, symbols); });
  }
  const auto may_equal = [&](const Node& a, const Node& b) {
    if (b.is(Op::Var) && !a.is(Op::None)) {
      return !Extent::of(symbols.emplace(b.name(), a).first->second).differs_from(Extent::of(a));
    }
    return !a.is(Op::IntConst) || !b.is(Op::IntConst) || a.integer() == b.integer();
  };
  return !has_extents(given) || !has_extents(wanted) ||
         std::ranges::equal(given[0].operands(), wanted[0].operands(), may_equal);
}

void require_match(const Node& given, const Node& wanted, Substitution& symbols) {
  if (!may_match(given, wanted, symbols)) {
    throw Problem{"type mismatch",
                  fmt::format("expected {}, got {}", type_text(wanted), type_text(given))};
  }
}

bool is_complete(const Node& type) { return !contains(type, Op::None); }

/// The type of a value whose type is also stated.
Node with_annotation(const Node& inferred, const Node& stated) {
  if (!stated || stated == inferred) {
    return inferred;
  }
  const Node normal = normal_type(stated);
  Substitution symbols;
  require_match(inferred, normal, symbols);
  return inferred.is(Op::None) || (!is_complete(inferred) && is_complete(normal)) ? normal
                                                                                  : inferred;
}

/// What two types have in common.
Node common_type(const Node& a, const Node& b) {
  if (a == b) {
    return a;
  }
  const bool is_alike =
      a.op() == b.op() && a.type() == b.type() && a.operands().size() == b.operands().size();
  if (!is_alike || !(is_value_type(a.op()) || a.is(Op::List))) {
    return none();
  }
  Nodes parts(a.operands().size());
  std::ranges::transform(a.operands(), b.operands(), parts.begin(), common_type);
  return a.with_operands(parts);
}

std::string extent_text(const Node& extent) {
  if (extent.is(Op::IntConst) || extent.is(Op::Var)) {
    return extent.is(Op::Var) ? extent.name().string() : std::to_string(extent.integer());
  }
  const std::string_view symbol = info(extent.op()).symbol;
  return symbol.empty() || extent.operands().size() != 2
             ? "?"
             : fmt::format("({} {} {})", extent_text(extent[0]), symbol, extent_text(extent[1]));
}

std::string joined_text(const Nodes& nodes, std::string (*text_of)(const Node&)) {
  std::string text;
  for (const Node& node : nodes) {
    text += (text.empty() ? "" : ", ") + text_of(node);
  }
  return text;
}

} // namespace

/// Throws a `Problem` at what is ill-typed. The "type" of a local function is its `Graph`, with the
/// result's type filled in; that of a symbolic extent is its `Var`.
class Types::Inference {
public:
  using Names = std::unordered_map<Name, Node>;

  Inference(const Types& types, const Names& outer) : types_(types), outer_(outer) {}

  Names defined;

  Node define(const Node& binding) {
    return located(binding, [&] {
      const Node& variable = binding.operands().back();
      const Node type = binding.is(Op::Param) ? pattern(Param::of(binding).type)
                                              : bound_type(Define::of(binding));
      require(variable.type() == kHandle, "type mismatch", "the name of a value must be a handle");
      return defined[variable.name()] = types_.seen_[variable.name()] = type;
    });
  }

  Node type_of(const Node& value) {
    return located(value, [&] { return infer(value); });
  }

  Node graph_result(const Graph& graph) {
    const Names before = defined;
    for (const Node& param : graph.params) {
      define(param);
    }
    const Node result = located(
        graph.node(), [&] { return with_annotation(type_of(graph.body), graph.result_type); });
    defined = before;
    return result;
  }

private:
  static Node located(const Node& node, const auto& work) {
    try {
      return work();
    } catch (Problem& problem) {
      problem.span = problem.span.line != 0 ? problem.span : node.span();
      throw;
    }
  }

  Node find(Name name) const {
    for (const Names* names : {&defined, &outer_}) {
      if (const auto found = names->find(name); found != names->end()) {
        return found->second;
      }
    }
    return {};
  }

  Node pattern(const Node& stated) {
    return map_extents(normal_type(stated), [&](const Node& extent) {
      if (extent.is(Op::Var)) {
        defined.emplace(extent.name(), extent);
      }
      return extent;
    });
  }

  Node bound_type(const Define& binding) {
    if (binding.op == Op::Define) {
      return with_annotation(type_of(binding.value), binding.type);
    }
    Substitution symbols;
    require_match(type_of(binding.value), binding.type, symbols);
    return pattern(binding.type);
  }

  /// Replaces symbols, and forgets the extents that use one which `is_kept` denies.
  static Node outside(const Node& type, const Substitution& symbols, const auto& is_kept) {
    return map_extents(type, [&](const Node& extent) {
      const bool is_lost = any_node(extent, [&](const Node& part) {
        return part.is(Op::Var) && !symbols.contains(part.name()) && !is_kept(part.name());
      });
      return is_lost           ? none()
             : symbols.empty() ? extent
                               : Extent::of(substitute(extent, symbols)).node();
    });
  }

  Node scope_type(const Scope& scope) {
    const Names before = defined;
    for (const Node& binding : scope.bindings) {
      for (const Node& inner : binding.is(Op::Dataflow) ? binding.operands() : Nodes{binding}) {
        if (binding.is(Op::Dataflow) && Define::of(inner).value.is(Op::Choose)) {
          throw Problem{"bad dataflow block", "it cannot hold an if", inner.span()};
        }
        define(inner);
      }
    }
    const Node result = type_of(scope.result);
    defined = before;
    return outside(result, {}, [&](Name name) { return static_cast<bool>(find(name)); });
  }

  Node apply_type(const Node& node) {
    const Operator* op = find_operator(node.name());
    require(op != nullptr && op->parameters.size() == node.operands().size(), "malformed node",
            "there is no operator with this name and these operands");
    Nodes types = node.operands();
    for (size_t position = 0; position < types.size(); ++position) {
      if (is_value(op->parameters[position].kind)) {
        types[position] = type_of(node[position]);
      }
    }
    Typed result = result_type(Apply::of(node), types);
    if (!result) {
      throw std::move(result).error();
    }
    return *result;
  }

  Node callee(Name name, Op kind) const {
    const Node function = types_.module_.find(name);
    if (!function || !function.is(kind)) {
      throw Problem{"undefined name",
                    fmt::format("the module has no {} {}",
                                kind == Op::Graph ? "graph" : "TIR function", name.text())};
    }
    return function;
  }

  /// While a graph is being inferred, a call of it has the stated type.
  Graph global_signature(Name name) const {
    Graph graph = Graph::of(callee(name, Op::Graph));
    if (types_.results_.emplace(name, graph.result_type ? graph.result_type : none()).second) {
      const Node result = Inference(types_, {}).graph_result(graph);
      types_.results_[name] = result;
    }
    graph.result_type = types_.results_.at(name);
    return graph;
  }

  Node call_type(const Call& call) {
    const Nodes arguments = types_of(call.arguments);
    const bool is_global = call.callee.is(Op::String);
    const Node local = is_global ? Node() : type_of(call.callee);
    if (local && local.is(Op::None)) {
      return local;
    }
    require(is_global || local.is(Op::Graph), "type mismatch", "only a function can be called");
    const Graph graph = is_global ? global_signature(call.callee.name()) : Graph::of(local);
    require(arguments.size() == graph.params.size(), "bad call",
            "the number of arguments is wrong");
    Substitution symbols;
    for (size_t index = 0; index < arguments.size(); ++index) {
      require_match(arguments[index], Param::of(graph.params[index]).type, symbols);
    }
    return outside(graph.result_type ? graph.result_type : none(), symbols,
                   [&](Name name) { return !is_global && find(name); });
  }

  Node call_tir_type(const CallTir& call) {
    const Nodes params = Function::of(callee(call.callee, Op::Function)).params;
    const Node type = normal_type(call.type);
    const Nodes results = type.is(Op::TupleType) ? type.operands() : Nodes{type};
    require(call.in_place.empty() || call.in_place.size() == results.size(), "bad call",
            "each result needs an in-place index");
    Nodes passed = types_of(call.arguments);
    Substitution symbols;
    for (size_t index = 0; index < results.size(); ++index) {
      require(results[index].is(Op::TensorType) && is_complete(results[index]) &&
                  results[index].type().is_number(),
              "bad call", "each result needs a dtype and a shape");
      const int64_t source =
          call.in_place.empty() ? -1 : as_integer(call.in_place[index]).value_or(-2);
      require(source >= -1 && source < std::ssize(call.arguments), "bad call",
              "an in-place index names no argument");
      if (source < 0) {
        passed.push_back(results[index]);
      } else {
        Substitution own;
        require_match(passed[source], results[index], own);
      }
    }
    require(passed.size() + call.scalars.size() == params.size(), "bad call",
            "the number of arguments is wrong");
    for (size_t index = 0; index < passed.size(); ++index) {
      if (params[index].is(Op::Buffer)) {
        const Buffer buffer = Buffer::of(params[index]);
        require_match(passed[index], TensorType{buffer.element_type(), buffer.shape}.node(),
                      symbols);
      }
    }
    return type;
  }

  Node item_type(const Node& item) {
    const Node fields = type_of(item[0]);
    if (fields.is(Op::None)) {
      return fields;
    }
    require(fields.is(Op::TupleType), "type mismatch", "only a tuple has fields");
    require(item.integer() >= 0 && item.integer() < std::ssize(fields.operands()),
            "bad tuple index", "the tuple has no such field");
    return fields[item.integer()];
  }

  Node choice_type(const Choose& choice) {
    Substitution symbols;
    require_match(type_of(choice.condition), tensor_type(kBool, {}), symbols);
    const Node first = type_of(choice.when_true);
    return common_type(first, type_of(choice.when_false));
  }

  Nodes types_of(const Nodes& values) {
    Nodes types;
    for (const Node& value : values) {
      types.push_back(type_of(value));
    }
    return types;
  }

  Node infer(const Node& value) {
    switch (value.op()) {
    case Op::Var:
      if (value.type() == kHandle && !find(value.name())) {
        throw Problem{"undefined name", fmt::format("{} is not defined here", value.name().text())};
      }
      return value.type() == kHandle ? find(value.name()) : none();
    case Op::Constant: return tensor_type(value.tensor().type(), value.tensor().shape());
    case Op::Shape: return ShapeType{nodes_of(extents_of(value.operands()))}.node();
    case Op::Tuple: return tuple_type(types_of(value.operands()));
    case Op::Item: return item_type(value);
    case Op::Apply: return apply_type(value);
    case Op::Call: return call_type(Call::of(value));
    case Op::CallTir: return call_tir_type(CallTir::of(value));
    case Op::Choose: return choice_type(Choose::of(value));
    case Op::Scope: return scope_type(Scope::of(value));
    case Op::Graph: {
      Graph graph = Graph::of(value);
      graph.result_type = graph_result(graph);
      return graph.node();
    }
    default: return none();
    }
  }

  const Types& types_;
  const Names& outer_;
};

Typed Types::define(const Node& binding) {
  try {
    Inference inference(*this, visible_);
    const Node type = inference.define(binding);
    for (auto& [name, defined] : inference.defined) {
      visible_[name] = std::move(defined);
    }
    return type;
  } catch (Problem& problem) {
    return std::unexpected(std::move(problem));
  }
}

Typed Types::type_of(const Node& value) const {
  try {
    Inference inference(*this, visible_);
    return value.is(Op::Graph) ? inference.graph_result(Graph::of(value))
                               : inference.type_of(value);
  } catch (Problem& problem) {
    return std::unexpected(std::move(problem));
  }
}

std::optional<Problem> check_types(const Node& node) {
  const Module module = Module::of(node);
  if (const Node entry = module.find(module.entry); !entry || !entry.is(Op::Graph)) {
    return Problem{"undefined name",
                   fmt::format("the module has no graph {}", module.entry.text())};
  }
  const Types types(module.functions);
  for (const Node& function : module.functions) {
    if (!module.find(function.name()).same(function)) {
      return Problem{"bad module", fmt::format("{} is defined twice", function.name().text()),
                     function.span()};
    }
    if (const Typed result = types.type_of(function); !result) {
      return result.error();
    }
  }
  return std::nullopt;
}

std::string type_text(const Node& type) {
  if (type.is(Op::TupleType)) {
    return "(" + joined_text(type.operands(), type_text) + ")";
  }
  if (!is_value_type(type.op())) {
    return type.is(Op::Graph) ? "a function" : "unknown";
  }
  const std::string head = type.is(Op::ShapeType)  ? "shape"
                           : type.type().is_void() ? "tensor"
                                                   : to_string(type.type());
  return has_extents(type) ? head + "[" + joined_text(type[0].operands(), extent_text) + "]" : head;
}

} // namespace tirade::ir::graph
