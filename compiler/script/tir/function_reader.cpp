#include "compiler/ir/scopes.h"
#include "compiler/ir/walk.h"
#include "compiler/script/tir/builder.h"
#include "compiler/script/tir/expressions.h"

#include <fmt/core.h>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;

void collect_bare_names(const Syntax& syntax, std::unordered_set<ir::Name>& names) {
  for (const Syntax& part : syntax.parts) {
    const bool is_first = &part == syntax.parts.data();
    if (!part.is(Form::Identifier)) {
      collect_bare_names(part, names);
    } else if (syntax.is(Form::Assign)
                   ? is_first
                   : !syntax.is(Form::Attribute) && !(syntax.is(Form::Subscript) && is_first)) {
      names.insert(part.name);
    }
  }
}

/// TVM may print regions of a view that the block itself declares; they are left to be inferred.
void drop_inner_regions(ir::Block& block) {
  for (const Node& statement : block.body.operands()) {
    for (Node* regions : {&block.reads, &block.writes}) {
      if (*regions && statement.is(Op::View) &&
          ir::mentions(*regions, ir::Buffer::of(statement).name())) {
        *regions = {};
      }
    }
  }
}

/// TVM gives its root block empty regions, and so it does the outermost block of an operator that
/// is written as plain loops. They claim nothing.
Node without_empty_regions(const Node& body) {
  return ir::map_operands(body, [](const Node& statement) {
    if (!statement.is(Op::Block)) {
      return statement;
    }
    ir::Block block = ir::Block::of(statement);
    const bool is_root = block.name.text() == "root";
    const bool is_empty = block.reads == ir::list({}) && block.writes == ir::list({});
    if (is_root || (is_empty && block.axes.empty() && ir::contains(block.body, Op::Store))) {
      for (Node* regions : {&block.reads, &block.writes}) {
        *regions = *regions == ir::list({}) ? Node() : *regions;
      }
    }
    block.body = is_root ? without_empty_regions(block.body) : block.body;
    return block.node();
  });
}

/// Reads the statements of a TVMScript function. They look like Python's, but each one builds IR.
class FunctionReader {
public:
  explicit FunctionReader(const Site& site)
      : interpreter_(site.interpreter), builder_(Builder::current(site)) {}

  void read_signature(const UserFunction& definition, Scope& scope) {
    for (const Syntax& symbol : definition.syntax[3].parts) {
      scope.names[symbol.name] = ir::variable(symbol.name, ir::kInt64);
    }
    const std::vector<Syntax>& parameters = definition.parameters();
    builder_.function.params.resize(parameters.size());
    // A shape may use a scalar that comes after it.
    for (const bool scalars : {true, false}) {
      for (size_t index = 0; index < parameters.size(); ++index) {
        const Syntax& parameter = parameters[index];
        if (!parameter.is(Form::Parameter) || !parameter[0]) {
          at(parameter).fail("each parameter needs a type annotation");
        }
        if (parameter[0].is(Form::Attribute) == scalars) {
          builder_.function.params[index] = read_parameter(parameter, scope);
        }
      }
    }
  }

  void read_statements(const Syntax& block, Scope& scope) {
    const Interpreter::Descent descent(interpreter_, block.span, 4);
    for (const Syntax& statement : block.parts) {
      read_statement(statement, scope);
    }
  }

private:
  Site at(const Syntax& syntax) const { return {interpreter_, syntax.span}; }
  Value evaluate(const Syntax& syntax, Scope& scope) {
    return interpreter_.evaluate(syntax, scope);
  }
  Value call(const char* callee, Values arguments, const Syntax& where) {
    return interpreter_.call(Path{callee}, std::move(arguments), where.span);
  }

  Node read_parameter(const Syntax& parameter, Scope& scope) {
    Value type = evaluate(parameter[0], scope);
    if (std::holds_alternative<ir::Name>(type)) {
      type = interpreter_.evaluate(text_of(type), scope, parameter.span);
    }
    if (std::holds_alternative<Path>(type)) {
      type = interpreter_.call(type, {}, parameter.span);
    }
    const Value value = at(parameter).object<Definition>(type, "a type").define(parameter.name);
    scope.names[parameter.name] = value;
    const BufferValue* buffer = as<BufferValue>(value);
    const Node param = buffer ? buffer->buffer.node() : to_expression(at(parameter), value);
    if (!buffer) {
      builder_.declared.erase(parameter.name);
      return param;
    }
    for (const Node& symbol : ir::free_names(param)) {
      if (builder_.symbols.emplace(symbol.name(), symbol).second) {
        builder_.claim(symbol.name());
      }
    }
    return param;
  }

  Node read_body(const Syntax& block, Scope& outer) {
    builder_.open();
    read_statements(block, interpreter_.new_scope(&outer));
    return builder_.close();
  }

  void read_statement(const Syntax& syntax, Scope& scope) {
    switch (syntax.form) {
    case Form::For: return read_for(syntax, scope);
    case Form::While: return read_while(syntax, scope);
    case Form::If: return read_if(syntax, scope);
    case Form::With: return read_with(syntax, 0, interpreter_.new_scope(&scope));
    case Form::Assign: return read_assignment(syntax, scope);
    case Form::Update: return read_update(syntax, scope);
    case Form::Annotated: return read_annotated(syntax, scope);
    case Form::Assert:
      call("T.Assert", {evaluate(syntax[0], scope), evaluate(syntax[1], scope)}, syntax);
      return;
    case Form::Return:
      return discard(call("T.ret", {syntax[0] ? evaluate(syntax[0], scope) : Integer{0}}, syntax),
                     syntax);
    case Form::Break: return discard(call("T.break_loop", {}, syntax), syntax);
    case Form::Continue: return discard(call("T.continue_loop", {}, syntax), syntax);
    case Form::Def:
      scope.names[syntax.name] =
          at(syntax).make<Macro>(*at(syntax).make<UserFunction>(syntax, scope));
      return;
    case Form::Pass: return;
    default: return discard(evaluate(syntax, scope), syntax);
    }
  }

  /// An expression that stands as a statement.
  void discard(const Value& value, const Syntax& syntax) {
    if (Definition* definition = as<Definition>(value)) {
      definition->define("unnamed");
    } else if (const Frame* frame = as<Frame>(value)) {
      for (const ir::Annotation& annotation : frame->annotations) {
        builder_.enclose_rest(annotation.node());
      }
    } else if (!std::holds_alternative<ir::Name>(value) && !as<BufferValue>(value)) {
      call("T.evaluate", {value}, syntax);
    }
  }

  /// Gives an expression a name: a binding, or from 0.25 a variable that can be assigned again.
  Value hold(const Site& site, ir::Name name, const Value& value, const Value& type,
             bool is_mutable) {
    if (!is_mutable) {
      return as<Definition>(interpreter_.call(Path{"T.bind"}, {value, type}, site.span))
          ->define(name);
    }
    BufferValue* scalar = allocate_scalar(
        site, name, is_none(type) ? to_expression(site, value).type() : to_type(site, type),
        "local");
    if (!is_none(value)) {
      scalar->set_item(site, Integer{0}, value);
    }
    return scalar;
  }

  Value named(const Site& site, ir::Name name, const Value& value) {
    const Interpreter::Descent descent(interpreter_, site.span, 2);
    if (Definition* definition = as<Definition>(value)) {
      return definition->define(name);
    }
    if (as<Sequence>(value)) {
      Values items = site.items(value);
      for (size_t index = 0; index < items.size(); ++index) {
        if (as<Definition>(items[index])) {
          items[index] = named(site, fmt::format("{}_{}", name.text(), index), items[index]);
        }
      }
      return site.tuple(std::move(items));
    }
    if (as<Unknown>(value)) {
      site.mismatch("a value", value);
    }
    const BufferValue* buffer = as<BufferValue>(value);
    const bool is_number = buffer ? buffer->role == BufferValue::Role::Scalar
                                  : as_real(value) || is_expression(site, value);
    return is_number ? hold(site, name, value, {}, builder_.is_modern) : value;
  }

  void bind(const Syntax& target, const Value& value, Scope& scope, bool as_is = false) {
    const Site site = at(target);
    if (target.is(Form::Tuple) || target.is(Form::List)) {
      const Values values = interpreter_.unpack(target, value);
      for (size_t index = 0; index < values.size(); ++index) {
        bind(target[index].is(Form::Star) ? target[index][0] : target[index], values[index], scope,
             as_is);
      }
    } else if (target.is(Form::Subscript)) {
      site.object<BufferValue>(evaluate(target[0], scope), "a buffer")
          .set_item(site, evaluate(target[1], scope), value);
    } else if (!target.is(Form::Identifier)) {
      site.fail("this cannot be assigned to");
    } else if (BufferValue* scalar = assignable(target.name, value, scope); scalar && !as_is) {
      scalar->set_item(site, Integer{0}, value);
    } else {
      scope.names[target.name] =
          as_is ? value
                : named(site, target.name,
                        names_view(target.name) ? slice_as_view(site, value) : value);
    }
  }

  /// From 0.25, `B = A[4:8]` loads a vector, but is also how TVM prints a view. Only a vector is
  /// then used without a subscript.
  bool names_view(ir::Name name) const {
    return builder_.is_modern && !builder_.bare_names.contains(name);
  }

  /// The one-element buffer that an assignment to this name stores into, if any.
  BufferValue* assignable(ir::Name name, const Value& value, const Scope& scope) const {
    const Value* old = builder_.is_modern && !as<Definition>(value) ? scope.find(name) : nullptr;
    BufferValue* buffer = old ? as<BufferValue>(*old) : nullptr;
    return buffer && buffer->buffer.shape.size() == 1 && ir::is_constant(buffer->buffer.shape[0], 1)
               ? buffer
               : nullptr;
  }

  void read_assignment(const Syntax& syntax, Scope& scope) {
    const Syntax& source = syntax[0];
    const bool is_meta = source.is(Form::Call) && source[0].name.text() == "meta_var";
    const Value value = evaluate(source, scope);
    for (const Syntax& target : std::span(syntax.parts).subspan(1)) {
      bind(target, value, scope, is_meta);
    }
  }

  void read_update(const Syntax& syntax, Scope& scope) {
    const Value left = evaluate(syntax[0], scope);
    const Value right = evaluate(syntax[1], scope);
    bind(syntax[0], operate(at(syntax), syntax.name.text(), left, &right), scope);
  }

  void read_annotated(const Syntax& syntax, Scope& scope) {
    if (!syntax[0].is(Form::Identifier)) {
      at(syntax).fail("only a name can have a type annotation");
    }
    const Syntax& annotation = syntax[1];
    const bool has_brackets = annotation.is(Form::Subscript);
    Value type = evaluate(has_brackets ? annotation[0] : annotation, scope);
    const bool is_let = text_of(type) == "T.let";
    if (has_brackets && !is_let) {
      const Value shape = at(syntax).tuple(at(syntax).one_or_many(evaluate(annotation[1], scope)));
      return bind(syntax[0], call("T.alloc_local", {shape, type}, syntax), scope);
    }
    if (is_let) {
      type = has_brackets ? evaluate(annotation[1], scope) : Value();
    }
    const Value value = evaluate(syntax[2], scope);
    if (as<Definition>(type) || text_of(type) == "T.handle") {
      if (!as<BufferValue>(value)) {
        at(syntax).decline("a variable that holds a raw pointer");
      }
      return bind(syntax[0], value, scope, true);
    }
    scope.names[syntax[0].name] =
        hold(at(syntax), syntax[0].name, value, type, builder_.is_modern && !is_let);
  }

  Value read_loop_source(const Syntax& source, Scope& scope) {
    if (!source.is(Form::Call) || !source[0].is(Form::Identifier) ||
        source[0].name.text() != "range") {
      return evaluate(source, scope);
    }
    Scope& inner = interpreter_.new_scope(&scope);
    inner.names["range"] = Path{"T.serial"};
    return evaluate(source, inner);
  }

  void read_for(const Syntax& syntax, Scope& outer) {
    const Site site = at(syntax);
    const std::vector<ir::Loop>& headers =
        site.object<LoopFrame>(read_loop_source(syntax[1], outer), "range or a loop such as T.grid")
            .loops;
    const Interpreter::Descent descent(interpreter_, syntax.span, 2 * headers.size());
    Scope& scope = interpreter_.new_scope(&outer);
    const size_t first = builder_.loops.size();
    builder_.loops.insert(builder_.loops.end(), headers.begin(), headers.end());
    builder_.open();
    Values variables;
    for (size_t index = first; index < builder_.loops.size(); ++index) {
      variables.emplace_back(site.make<Definition>([this, index](ir::Name name) -> Value {
        Node& variable = builder_.loops[index].variable;
        return variable = variable.with_payload(builder_.claim(name));
      }));
    }
    const bool is_lone = variables.size() == 1 && syntax[0].is(Form::Identifier);
    bind(syntax[0], is_lone ? variables.front() : site.tuple(variables), scope);
    for (const Value& variable : variables) {
      as<Definition>(variable)->define("i");
    }
    read_statements(syntax[2], scope);
    Node nest = builder_.close();
    for (; builder_.loops.size() > first; builder_.loops.pop_back()) {
      builder_.loops.back().body = nest;
      builder_.loops.back().span = syntax.span;
      nest = builder_.loops.back().node();
    }
    builder_.emit(nest);
  }

  void read_while(const Syntax& syntax, Scope& scope) {
    Node condition = to_expression(at(syntax[0]), evaluate(syntax[0], scope));
    if (condition.type().is_integer()) {
      condition = ir::ne(condition, 0).with_span(condition.span());
    }
    builder_.emit(ir::WhileLoop{condition, read_body(syntax[1], scope), syntax.span}.node());
  }

  void read_if(const Syntax& syntax, Scope& scope) {
    const Value condition = evaluate(syntax[0], scope);
    if (!is_expression(at(syntax[0]), condition)) {
      return read_statements(syntax[at(syntax[0]).truth(condition) ? 1 : 2], scope);
    }
    builder_.emit(ir::Branch{Op::If, to_expression(at(syntax[0]), condition),
                             read_body(syntax[1], scope), read_body(syntax[2], scope), syntax.span}
                      .node());
  }

  /// Enters the statement's contexts from `position` on, and reads its body inside them.
  void read_with(const Syntax& syntax, size_t position, Scope& scope) {
    const Interpreter::Descent descent(interpreter_, syntax.span, 4);
    if (position == syntax[0].parts.size()) {
      return read_statements(syntax[1], scope);
    }
    const Syntax& item = syntax[0][position];
    const Value context = evaluate(item.is(Form::Alias) ? item[0] : item, scope);
    const Frame* frame = as<Frame>(context);
    if (!frame && !as<Definition>(context)) {
      at(item).decline("a `with` statement on " + describe(context));
    }
    const Frame::Kind kind = frame ? frame->kind : Frame::Kind::Annotations;
    ir::Block block{.name = frame ? frame->name : ir::Name(), .span = syntax.span};
    builder_.open(kind == Frame::Kind::Block ? &block : nullptr);
    item.is(Form::Alias) && !frame ? bind(item[1], context, scope) : discard(context, item);
    read_with(syntax, position + 1, scope);
    block.body = builder_.close();
    drop_inner_regions(block);
    if (kind == Frame::Kind::Init) {
      builder_.block(at(item)).init = block.body;
    } else {
      builder_.emit(kind == Frame::Kind::Block ? block.node() : block.body);
    }
  }

  Interpreter& interpreter_;
  Builder& builder_;
};

} // namespace

Value Macro::call(const Call& call) {
  FunctionReader(call).read_statements(definition_.body(), definition_.bind(call));
  return {};
}

Node read_prim_func(const Site& site, const UserFunction& definition, bool is_modern) {
  Builder builder;
  builder.is_modern = is_modern;
  builder.function.name = definition.syntax.name;
  builder.function.span = definition.syntax.span;
  builder.signature = &site.interpreter.new_scope(&definition.closure);
  const Setting current(site.interpreter.state<TirState>().builder, &builder);
  const Setting strict(site.interpreter.strict, true);
  collect_bare_names(definition.body(), builder.bare_names);
  FunctionReader reader(site);
  builder.open();
  reader.read_signature(definition, *builder.signature);
  reader.read_statements(definition.body(), *builder.signature);
  builder.root_allocations.push_back(without_empty_regions(builder.close()));
  builder.function.body = ir::seq(builder.root_allocations);
  return builder.function.node();
}

} // namespace tirade::script
