#include "compiler/script/relax/values.h"
#include "compiler/script/tir/builder.h"
#include "compiler/script/tir/module.h"

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;
namespace graph = ir::graph;

/// Reads the statements of an `@R.function`, each of which binds a name.
class GraphReader {
public:
  explicit GraphReader(const Site& site)
      : interpreter_(site.interpreter), builder_(GraphBuilder::current(site)) {}

  void read_function(const UserFunction& definition) {
    Scope& scope = *builder_.signature;
    for (const Syntax& symbol : definition.syntax[3].parts) {
      scope.names[symbol.name] = ir::variable(symbol.name, ir::kInt64);
    }
    for (const Syntax& parameter : definition.parameters()) {
      if (!parameter.is(Form::Parameter) || !parameter[0]) {
        at(parameter).fail("each parameter needs a type annotation");
      }
      const Node type = to_value_type(at(parameter), interpreter_.evaluate(parameter[0], scope));
      const Node variable = new_variable(parameter, scope);
      builder_.graph.params.push_back(graph::Param{variable, type, parameter.span}.node());
    }
    ir::Nodes bindings;
    read_statements(definition.body(), scope, bindings);
    if (!result_) {
      at(definition.syntax).fail("a Relax function must end with `return`");
    }
    builder_.graph.body = graph::Scope{bindings, result_}.node();
  }

private:
  Site at(const Syntax& syntax) const { return {interpreter_, syntax.span}; }

  Node new_variable(const Syntax& target, Scope& scope) {
    const Node variable =
        graph::value_name(builder_.names.fresh(target.name)).with_span(target.span);
    scope.names[target.name] = graph_value(at(target), variable);
    last_name_ = &target;
    return variable;
  }

  void bind(const Syntax& target, const Value& value, Node type, Scope& scope,
            ir::Nodes& bindings) {
    const Site site = at(target);
    if (target.is(Form::Tuple) || target.is(Form::List)) {
      // The tuple is computed once, under a name of its own.
      const Value whole =
          as<GraphValue>(value) ? hold(site, to_graph_value(site, value), bindings) : value;
      const Values fields = interpreter_.unpack(target, whole);
      for (size_t index = 0; index < fields.size(); ++index) {
        bind(target[index], fields[index], {}, scope, bindings);
      }
    } else if (!target.is(Form::Identifier)) {
      site.fail("this cannot be assigned to");
    } else if (Definition* symbol = as<Definition>(value)) {
      builder_.names.reserve(target.name);
      scope.names[target.name] = symbol->define(target.name);
    } else if (!as<GraphValue>(value) && !as<Sequence>(value)) {
      scope.names[target.name] = value;
    } else {
      const Node node = to_graph_value(site, value);
      graph::Define binding = node.is(Op::MatchCast)
                                  ? graph::Define::of(node)
                                  : graph::Define{.value = node, .type = type, .span = target.span};
      binding.variable = new_variable(target, scope);
      bindings.push_back(binding.node());
    }
  }

  Value hold(const Site& site, const Node& value, ir::Nodes& bindings) {
    graph::Define binding = value.is(Op::MatchCast)
                                ? graph::Define::of(value)
                                : graph::Define{.value = value, .span = site.span};
    binding.variable = graph::value_name(builder_.names.fresh("value"));
    bindings.push_back(binding.node());
    return graph_value(site, binding.variable);
  }

  void read_dataflow(const Syntax& syntax, Scope& scope, ir::Nodes& bindings) {
    const Site site = at(syntax);
    if (syntax[0].parts.size() != 1 ||
        !to_graph_value(site, interpreter_.evaluate(syntax[0][0], scope)).is(Op::Dataflow)) {
      site.decline("a `with` statement on anything but R.dataflow()");
    }
    ir::Nodes inner;
    read_statements(syntax[1], scope, inner);
    for (Node& node : inner) {
      if (node.is(Op::Dataflow)) {
        site.fail("dataflow blocks cannot nest");
      }
      graph::Define binding = graph::Define::of(node);
      binding.is_output = builder_.outputs.contains(binding.variable.name());
      node = binding.node();
    }
    bindings.push_back(graph::dataflow(std::move(inner)).with_span(syntax.span));
  }

  /// An arm ends by binding the name that the `if` defines; here its value is the whole arm.
  graph::Define read_arm(const Syntax& block, Scope& outer) {
    ir::Nodes bindings;
    read_statements(block, interpreter_.new_scope(&outer), bindings);
    if (bindings.empty() || !bindings.back().is(Op::Define) || !last_name_) {
      at(block).fail("each arm of an `if` must end by binding its result");
    }
    const graph::Define last = graph::Define::of(bindings.back());
    bindings.pop_back();
    return {.variable = last.variable,
            .value = graph::Scope{bindings, last.value}.node(),
            .span = last.span};
  }

  void read_if(const Syntax& syntax, Scope& scope, ir::Nodes& bindings) {
    const Value condition = interpreter_.evaluate(syntax[0], scope);
    const Node* scalar = std::get_if<Node>(&condition);
    graph::Define binding = read_arm(syntax[1], scope);
    binding.value = graph::Choose{scalar ? *scalar : to_graph_value(at(syntax[0]), condition),
                                  binding.value, read_arm(syntax[2], scope).value, syntax.span}
                        .node();
    scope.names[last_name_->name] = graph_value(at(syntax), binding.variable);
    bindings.push_back(binding.node());
  }

  void read_statement(const Syntax& syntax, Scope& scope, ir::Nodes& bindings) {
    const auto part = [&](size_t index) { return interpreter_.evaluate(syntax[index], scope); };
    switch (syntax.form) {
    case Form::Assign: return bind(syntax[1], part(0), {}, scope, bindings);
    case Form::Annotated:
      return bind(syntax[0], part(2), to_value_type(at(syntax), part(1)), scope, bindings);
    case Form::With: return read_dataflow(syntax, scope, bindings);
    case Form::If: return read_if(syntax, scope, bindings);
    case Form::Return: result_ = to_graph_value(at(syntax), part(0)); return;
    case Form::Def: at(syntax).decline("a local Relax function");
    default:
      if (const auto* value = as<GraphValue>(interpreter_.evaluate(syntax, scope))) {
        hold(at(syntax), value->node, bindings);
      }
    }
  }

  void read_statements(const Syntax& block, Scope& scope, ir::Nodes& bindings) {
    const Interpreter::Descent descent(interpreter_, block.span, 8);
    for (const Syntax& statement : block.parts) {
      if (result_) {
        at(statement).fail("nothing may follow `return`");
      }
      read_statement(statement, scope, bindings);
    }
  }

  Interpreter& interpreter_;
  GraphBuilder& builder_;
  const Syntax* last_name_ = nullptr;
  Node result_;
};

Node read_graph(const Call& decorator, const UserFunction& definition) {
  GraphBuilder builder{.graph = {.name = definition.syntax.name, .span = definition.syntax.span},
                       .signature = &decorator.interpreter.new_scope(&definition.closure)};
  if (const Value* flag = decorator.find(Call::kByKeyword, "private");
      flag && decorator.truth(*flag)) {
    builder.graph.attrs.push_back(ir::attr("private", ir::boolean(true)));
  }
  if (const Value* flag = decorator.find(Call::kByKeyword, "pure");
      flag && !decorator.truth(*flag)) {
    builder.graph.attrs.push_back(ir::attr("impure", ir::boolean(true)));
  }
  const Setting current(decorator.interpreter.state<GraphBuilder*>(), &builder);
  const Setting strict(decorator.interpreter.strict, true);
  GraphReader(decorator).read_function(definition);
  return builder.graph.node();
}

} // namespace

Value call_relax_function(const Call& call) { return decorate(call, true, read_graph); }

} // namespace tirade::script
