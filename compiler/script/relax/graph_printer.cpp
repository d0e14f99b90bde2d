#include "compiler/script/relax/graph_printer.h"

#include "compiler/ir/graph/types.h"
#include "compiler/ir/scopes.h"
#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/python/literals.h"
#include "compiler/script/python/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;
namespace graph = ir::graph;

template <class Text> std::vector<std::string> texts_of(const ir::Nodes& nodes, const Text& text) {
  std::vector<std::string> texts(nodes.size());
  std::ranges::transform(nodes, texts.begin(), text);
  return texts;
}

class GraphPrinter {
public:
  GraphPrinter(const Node& module, Dialect dialect)
      : dialect_(dialect), words_(spelling(dialect)), types_(module.operands()) {}

  std::string function(const Node& node) {
    const graph::Graph function = graph::Graph::of(node);
    std::vector<std::string> flags;
    ir::Nodes attrs;
    for (const Node& entry : function.attrs) {
      if (entry.name() == ir::Name("private") || entry.name() == ir::Name("impure")) {
        flags.emplace_back(entry.name() == ir::Name("private") ? "private=True" : "pure=False");
      } else {
        attrs.push_back(entry);
      }
    }
    needs_types_ = ir::any_node(node, [](const Node& inner) {
      return inner.is(Op::Apply) && graph::Apply::of(inner).op->family == graph::Family::Packed;
    });
    const std::string params = join(texts_of(function.params, [&](const Node& param) {
      note_type(param);
      return value(graph::Param::of(param).variable) + ": " +
             type(graph::Param::of(param).type, true);
    }));
    std::string body = declarations(node);
    if (!attrs.empty()) {
      body += "R.func_attr(" + print_data(ir::list(attrs), dialect_) + ")\n";
    }
    body += scope(graph::Scope::of(function.body), {});
    return fmt::format("@R.function{}\ndef {}({}):\n{}",
                       flags.empty() ? "" : "(" + join(flags) + ")", function.name.text(), params,
                       indented(body));
  }

private:
  void note_type(const Node& binding) {
    if (needs_types_) {
      std::ignore = types_.define(binding);
    }
  }

  static std::string declarations(const Node& function) {
    std::string lines;
    if (ir::contains(function, Op::CallTir) || ir::contains(function, Op::Call)) {
      lines = "cls = Module\n";
    }
    ir::NameSupply seen;
    ir::walk(function, [&](const Node& node) {
      if (node.is(Op::Var) && node.type() == ir::kInt64 && seen.reserve(node.name())) {
        lines += node.name().string() + " = T.int64()\n";
      }
    });
    return lines;
  }

  /// Relax widens bare integers to int64.
  std::string scalar(const Node& node) const {
    if (node.is(Op::IntConst) && node.type() == ir::kInt64) {
      return std::to_string(node.integer());
    }
    if (node.is(Op::FloatConst) && node.type() == ir::kFloat64 && !std::isfinite(node.real())) {
      return fmt::format("float(\"{}\")", node.real());
    }
    return print_data(
        ir::rewrite(node,
                    [](const Node& part) {
                      const bool has_symbol = part.operands().size() == 2 &&
                                              part[0].is(Op::IntConst) != part[1].is(Op::IntConst);
                      return !has_symbol ? part : ir::map_operands(part, [](const Node& operand) {
                        const bool is_small = operand.is(Op::IntConst) &&
                                              operand.type() == ir::kInt64 &&
                                              ir::fits(ir::kInt32, operand.integer());
                        return is_small ? ir::int32(operand.integer()) : operand;
                      });
                    }),
        dialect_);
  }

  /// In a signature, a symbolic extent stands in quotes.
  std::string type(const Node& node, bool in_signature = false) const {
    if (node.is(Op::TupleType)) {
      return "R.Tuple(" +
             join(texts_of(node.operands(),
                           [&](const Node& field) { return type(field, in_signature); })) +
             ")";
    }
    const bool is_tensor = node.is(Op::TensorType);
    const ir::Nodes extents =
        is_tensor ? graph::TensorType::of(node).shape : graph::ShapeType::of(node).extents;
    const bool has_rank =
        is_tensor ? graph::TensorType::of(node).has_rank : graph::ShapeType::of(node).has_rank;
    std::vector<std::string> arguments;
    if (std::ranges::count(extents, ir::none()) != 0) {
      arguments.push_back(fmt::format("ndim={}", extents.size()));
    } else if (has_rank) {
      arguments.push_back(tuple_literal(texts_of(extents, [&](const Node& extent) {
        return in_signature && !extent.is(Op::IntConst) ? quote(scalar(extent)) : scalar(extent);
      })));
    }
    if (!node.type().is_void()) {
      const bool follows_shape = has_rank && arguments.front().starts_with('(');
      arguments.push_back((follows_shape ? "" : "dtype=") + quote(to_string(node.type())));
    }
    return (is_tensor ? "R.Tensor(" : "R.Shape(") + join(arguments) + ")";
  }

  std::vector<std::string> values(const ir::Nodes& nodes) const {
    return texts_of(nodes, [&](const Node& node) { return value(node); });
  }

  std::string apply(const Node& node) const {
    const graph::Apply call = graph::Apply::of(node);
    const std::string_view name = call.op->name.text();
    if (call.op->family == graph::Family::Topi || call.op->since > words_.minor) {
      throw ir::Unsupported(fmt::format("the operator {} in Relax {}", name, words_.release),
                            node.span());
    }
    std::vector<std::string> arguments;
    for (size_t position = 0; position < call.operands.size(); ++position) {
      const graph::Parameter& parameter = call.op->parameters[position];
      const Node& operand = call.operands[position];
      // Unlike the others, `one_hot` does not wrap its scalars itself.
      const bool wraps = parameter.kind == graph::Kind::Scalar && name == "one_hot";
      const std::string text = wraps ? "R.prim_value(" + value(operand) + ")" : value(operand);
      if (!parameter.fallback && arguments.size() == position) {
        arguments.push_back(text);
      } else if (operand != parameter.fallback || parameter.must_state) {
        arguments.push_back(parameter.name.string() + "=" + text);
      }
    }
    if (call.op->family == graph::Family::Relax) {
      return fmt::format("R.{}({})", name, join(arguments));
    }
    const graph::Typed result = types_.type_of(node);
    return fmt::format("R.call_pure_packed({}, {}, {}={})", quote(name), join(arguments),
                       words_.result_types,
                       result && ir::is_value_type(result->op()) ? type(*result) : "R.Tensor()");
  }

  std::string call_tir(const graph::CallTir& call) const {
    if (!call.scalars.empty() && !words_.has_tir_vars) {
      throw ir::Unsupported(fmt::format("tir_vars in Relax {}", words_.release), call.span);
    }
    const std::string types =
        call.type.is(Op::TupleType)
            ? "[" +
                  join(texts_of(call.type.operands(),
                                [&](const Node& field) { return type(field); })) +
                  "]"
            : type(call.type);
    return fmt::format("R.call_tir{}(cls.{}, {}, {}{}{})", call.in_place.empty() ? "" : "_inplace",
                       to_identifier(call.callee.text()), tuple_literal(values(call.arguments)),
                       call.in_place.empty() ? "" : value(ir::list(call.in_place)) + ", ", types,
                       call.scalars.empty() ? "" : ", " + value(graph::shape(call.scalars)));
  }

  static std::string constant(const Node& node) {
    const ir::Tensor& tensor = node.tensor();
    if (tensor.size() == 0) {
      throw ir::Unsupported("an empty constant in Relax", node.span());
    }
    return fmt::format("R.const({}, {})", nested_lists(tensor, Infinities::Plain),
                       quote(to_string(tensor.type())));
  }

  std::string value(const Node& node) const {
    switch (node.op()) {
    case Op::Apply: return apply(node);
    case Op::CallTir: return call_tir(graph::CallTir::of(node));
    case Op::Constant: return constant(node);
    case Op::Tuple: return tuple_literal(values(node.operands()));
    case Op::List: return "[" + join(values(node.operands())) + "]";
    case Op::Item: return fmt::format("{}[{}]", value(node[0]), node.integer());
    case Op::Shape:
      // Only a plain tuple may leave an extent to be inferred.
      return std::ranges::count(node.operands(), ir::int64(-1)) != 0
                 ? tuple_literal(values(node.operands()))
                 : "R.shape(" + value(ir::list(node.operands())) + ")";
    case Op::Call:
      if (const graph::Call call = graph::Call::of(node); call.callee.is(Op::String)) {
        return fmt::format("cls.{}({})", to_identifier(call.callee.name().text()),
                           join(values(call.arguments)));
      }
      throw ir::Unsupported("a local Relax function", node.span());
    default: return scalar(node);
    }
  }

  std::string assignment(const std::string& target, const Node& source) {
    if (!source.is(Op::Choose)) {
      return target + " = " + value(source) + "\n";
    }
    const graph::Choose choice = graph::Choose::of(source);
    const std::string first = indented(scope(graph::Scope::of(choice.when_true), target));
    return fmt::format("if {}:\n{}else:\n{}", value(choice.condition), first,
                       indented(scope(graph::Scope::of(choice.when_false), target)));
  }

  std::string binding(const Node& node) {
    const graph::Define define = graph::Define::of(node);
    const std::string name = value(define.variable);
    const bool is_annotated = define.type && !define.value.is(Op::Choose);
    std::string text =
        define.op == Op::MatchCast
            ? fmt::format("{} = R.match_cast({}, {})\n", name, value(define.value),
                          type(define.type))
            : assignment(is_annotated ? name + ": " + type(define.type) : name, define.value);
    note_type(node);
    return text;
  }

  std::string dataflow(const Node& block, const std::unordered_set<ir::Name>& used_later) {
    std::string lines;
    ir::Nodes outputs;
    for (const Node& node : block.operands()) {
      lines += binding(node);
      const graph::Define define = graph::Define::of(node);
      if (define.is_output || used_later.contains(define.variable.name())) {
        outputs.push_back(define.variable);
      }
    }
    return lines.empty() ? ""
                         : "with R.dataflow():\n" +
                               indented(lines + "R.output(" + join(values(outputs)) + ")\n");
  }

  /// The result goes to `target`, or is returned if that is empty.
  std::string scope(const graph::Scope& body, const std::string& target) {
    // A name that occurs in two of the scope's parts is defined in one, and used in a later one.
    std::unordered_map<ir::Name, const Node*> first_part;
    std::unordered_set<ir::Name> shared;
    const auto note_names = [&](const Node& part) {
      ir::walk(part, [&](const Node& node) {
        if (node.is(Op::Var) && first_part.try_emplace(node.name(), &part).first->second != &part) {
          shared.insert(node.name());
        }
      });
    };
    std::ranges::for_each(body.bindings, note_names);
    note_names(body.result);
    std::string lines;
    for (const Node& node : body.bindings) {
      lines += node.is(Op::Dataflow) ? dataflow(node, shared) : binding(node);
    }
    return lines + (target.empty() ? "return " + value(body.result) + "\n"
                                   : assignment(target, body.result));
  }

  Dialect dialect_;
  const Spelling& words_;
  graph::Types types_;
  /// A packed call must state its result's type.
  bool needs_types_ = false;
};

} // namespace

std::string print_module(const Node& module, Dialect dialect) {
  GraphPrinter printer(module, dialect);
  return "@I.ir_module\nclass Module:\n" +
         indented(join(texts_of(module.operands(),
                                [&](const Node& function) {
                                  return function.is(Op::Graph) ? printer.function(function)
                                                                : print(function, dialect);
                                }),
                       "\n"));
}

} // namespace tirade::script
