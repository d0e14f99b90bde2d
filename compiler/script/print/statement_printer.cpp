#include "compiler/ir/scopes.h"
#include "compiler/ir/walk.h"
#include "compiler/script/print/expression_printer.h"
#include "compiler/script/printer.h"
#include "compiler/script/python/text.h"
#include "compiler/script/python/value.h"
#include "compiler/script/relax/graph_printer.h"
#include "compiler/script/tir/spelling.h"

#include <algorithm>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;

bool counts_from_zero(const ir::Loop& loop) {
  return ir::is_constant(loop.start, 0) && loop.start.type() == loop.stop.type() &&
         ir::is_constant(loop.step, 1);
}

bool fits_grid(const ir::Loop& loop) {
  return loop.kind == ir::LoopKind::Serial && loop.attrs.empty() && counts_from_zero(loop);
}

/// The loop and those directly inside it that one `T.grid` can say.
std::vector<ir::Loop> grid_from(const ir::Loop& outer) {
  std::vector<ir::Loop> grid = {outer};
  while (fits_grid(outer) && grid.back().body.operands().size() == 1 &&
         grid.back().body[0].is(Op::For)) {
    ir::Loop inner = ir::Loop::of(grid.back().body[0]);
    if (!fits_grid(inner) || std::ranges::any_of(grid, [&](const ir::Loop& loop) {
          return ir::mentions(inner.stop, loop.variable.name());
        })) {
      break;
    }
    grid.push_back(std::move(inner));
  }
  return grid;
}

bool is_symbolic_buffer(const Node& param) {
  return param.is(Op::Buffer) && ir::contains(param, Op::Var);
}

bool is_block_owned(const Node& statement) {
  return statement.is(Op::Allocate) &&
         ir::find_attr(ir::Buffer::of(statement).attrs, "block_owned");
}

class StatementPrinter : public ExpressionPrinter {
public:
  using ExpressionPrinter::ExpressionPrinter;

  void function(const Node& node) {
    const ir::Function function = ir::Function::of(node);
    write(words_.decorator, "\ndef ", function.name.text(), "(");
    const std::vector<ir::Name> handles = signature(node);
    write("):\n");
    const size_t start = open();
    function_attrs(function.attrs);
    declarations(node);
    for (size_t index = 0; index < handles.size(); ++index) {
      if (!handles[index].empty()) {
        define_buffer("match_buffer", function.params[index], ir::variable(handles[index]));
      }
    }
    bool at_top = true;
    for (const Node& item : function.body.operands()) {
      at_top = at_top && is_block_owned(item);
      at_top ? define_buffer(words_.block_allocation, item) : statement(item);
    }
    close(function.body.operands().empty() ? text.size() : start);
  }

  void statement(const Node& node) {
    switch (node.op()) {
    case Op::Seq:
      for (const Node& item : node.operands()) {
        statement(item);
      }
      return;
    case Op::For: return loop(ir::Loop::of(node));
    case Op::If: return branch(ir::Branch::of(node), "if ");
    case Op::Block: return block(ir::Block::of(node));
    case Op::Allocate: return define_buffer(words_.allocation, node);
    case Op::Buffer: return define_buffer("Buffer", node);
    case Op::View: return define_buffer("decl_buffer", node, {}, ir::View::of(node).source);
    case Op::Match: return define_buffer("match_buffer", node, ir::Match::of(node).region);
    case Op::Axis: return axis(ir::Axis::of(node));
    case Op::Annotate: return annotation(ir::Annotation::of(node));
    case Op::While:
      line("while ");
      symbolic(ir::WhileLoop::of(node).condition);
      return body(ir::WhileLoop::of(node).body);
    default:
      line();
      simple_statement(node);
      return write("\n");
    }
  }

private:
  template <class... Parts> void line(const Parts&... parts) {
    text.append(4 * depth_, ' ');
    write(parts...);
  }

  size_t open() {
    ++depth_;
    return text.size();
  }

  /// Python has no empty body.
  void close(size_t start) {
    if (text.size() == start) {
      line("T.evaluate(0)\n");
    }
    --depth_;
  }

  void body(const Node& statements) {
    write(":\n");
    const size_t start = open();
    statement(statements);
    close(start);
  }

  void simple_statement(const Node& node) {
    if (node.is(Op::Store)) {
      const ir::Access store = ir::Access::of(node);
      subscript(store.buffer, store.indices);
      write(" = ");
      expression(store.value);
    } else if (node.is(Op::Bind)) {
      binding(ir::Binding::of(node));
    } else if (node.is(Op::Assert)) {
      write("assert ");
      symbolic(node[0]);
      write(", ", quote(node.name().text()));
    } else if (node.is(Op::Evaluate) && node[0].is(Op::Opaque) && node[0].operands().size() == 1 &&
               node[0].name() == ir::Name("ret")) {
      write("return ");
      expression(node[0][0]);
    } else if (node.is(Op::Evaluate) || node.is(Op::Assume)) {
      write(node.is(Op::Assume) ? "T.assume(" : "T.evaluate(");
      symbolic(node[0]);
      write(")");
    } else {
      expression(node);
    }
  }

  void binding(const ir::Binding& binding) {
    const ir::Type type = binding.variable.type();
    expression(binding.variable);
    if (has_constructor(type, dialect_)) {
      write(words_.has_let ? ": T.let[T." : ": T.", to_string(type), words_.has_let ? "]" : "");
    } else if (words_.has_let) {
      write(": T.let");
    }
    write(" = ");
    expression(binding.value);
  }

  void variable_type(const Node& variable, std::string_view constructor_arguments) {
    const std::string type = type_name(variable.type(), dialect_);
    if (has_constructor(variable.type(), dialect_)) {
      write("T.", type, constructor_arguments);
    } else {
      write("T.Var(", quote(variable.name().text()), ", ", quote(type), ")");
    }
  }

  /// Gives, for each parameter, the name of the handle that stands for it, if it needs one.
  std::vector<ir::Name> signature(const Node& function) {
    const ir::Nodes params = ir::Function::of(function).params;
    ir::NameSupply names = std::ranges::any_of(params, is_symbolic_buffer)
                               ? ir::NameSupply(function)
                               : ir::NameSupply();
    std::vector<ir::Name> handles;
    for (const Node& param : params) {
      const ir::Name own = ir::defined_name(param);
      write(handles.empty() ? "" : ", ");
      handles.push_back(is_symbolic_buffer(param) ? names.fresh(own.string() + "_handle") : "");
      if (!handles.back().empty()) {
        write(handles.back().text(), ": T.handle");
      } else if (param.is(Op::Var)) {
        write(own.text(), ": ");
        variable_type(param, "");
      } else {
        write(own.text(), ": T.Buffer(");
        buffer_arguments(ir::Buffer::of(param), {});
      }
    }
    return handles;
  }

  void function_attrs(ir::Nodes attrs) {
    for (Node& entry : attrs) {
      entry = entry.with_payload(ir::Name(with_prefix(entry.name(), dialect_)));
    }
    attrs_line("func_attr", attrs);
  }

  void attrs_line(std::string_view function, const ir::Nodes& attrs) {
    if (!attrs.empty()) {
      line("T.", function, "(");
      dictionary(attrs);
      write(")\n");
    }
  }

  /// The variables that no statement introduces: of `Let`s, of shapes, and those never defined.
  void declarations(const Node& function) {
    ir::NameSupply seen;
    const auto declare = [&](const Node& leaf, bool is_needed) {
      if (is_needed && leaf.is(Op::Var) && seen.reserve(leaf.name())) {
        line(leaf.name().text(), " = ");
        variable_type(leaf, "()");
        write("\n");
      }
      return leaf;
    };
    ir::resolve_names(function, {[&](const Node& leaf, const Node& owner, bool) {
                                   return declare(leaf, owner.is(Op::Let) || owner.is(Op::Buffer));
                                 },
                                 [&](const Node& leaf, const Node&, const Node& definition,
                                     const Node&) { return declare(leaf, !definition); }});
  }

  /// From the shape to the closing parenthesis.
  void buffer_arguments(const ir::Buffer& buffer, const Node& source) {
    tuple(buffer.shape);
    write(", ", quote(type_name(buffer.element_type(), dialect_)));
    if (source) {
      write(", data=");
      expression(source);
      write(".data");
    }
    if (!buffer.strides.empty()) {
      write(", strides=");
      tuple(buffer.strides);
    }
    if (!ir::is_constant(buffer.offset, 0)) {
      write(", elem_offset=");
      expression(buffer.offset);
    }
    for (const Node& entry : buffer.attrs) {
      if (among(entry.name().text(), "scope align offset_factor")) {
        write(", ");
        data(entry);
      }
    }
    write(")");
  }

  void define_buffer(std::string_view function, const Node& node, const Node& matched = {},
                     const Node& source = {}) {
    const ir::Buffer buffer = ir::Buffer::of(node);
    line();
    expression(buffer.ref);
    write(" = T.", function, "(");
    if (matched) {
      expression(matched);
      write(", ");
    }
    buffer_arguments(buffer, source);
    write("\n");
  }

  void loop_range(const ir::Loop& loop) {
    constexpr std::string_view kKinds[] = {"T.serial(", "T.parallel(", "T.vectorized(", "T.unroll(",
                                           "T.thread_binding("};
    const bool is_range = loop.kind == ir::LoopKind::Serial && loop.attrs.empty();
    write(is_range ? "range(" : kKinds[static_cast<size_t>(loop.kind)]);
    expressions(counts_from_zero(loop) ? ir::Nodes{loop.stop} : ir::Nodes{loop.start, loop.stop});
    if (!ir::is_constant(loop.step, 1)) {
      write(is_range ? ", " : ", step=");
      expression(loop.step);
    }
    ir::Nodes attrs = loop.attrs;
    if (loop.kind == ir::LoopKind::ThreadBinding) {
      const Node thread = ir::find_attr(attrs, "thread");
      write(", thread=");
      data(thread ? thread : ir::string_constant("threadIdx.x"));
      std::erase_if(attrs, [](const Node& entry) { return entry.name() == ir::Name("thread"); });
    }
    if (!attrs.empty()) {
      write(", annotations=");
      dictionary(attrs);
    }
    write(")");
  }

  void loop(const ir::Loop& outer) {
    const std::vector<ir::Loop> grid = grid_from(outer);
    ir::Nodes variables;
    ir::Nodes extents;
    for (const ir::Loop& loop : grid) {
      variables.push_back(loop.variable);
      extents.push_back(loop.stop);
      loops_.push_back(&loop);
    }
    line("for ");
    expressions(variables);
    write(grid.size() > 1 ? " in T.grid" : " in ");
    grid.size() > 1 ? tuple(extents) : loop_range(outer);
    body(grid.back().body);
    loops_.resize(loops_.size() - grid.size());
  }

  void branch(const ir::Branch& branch, std::string_view keyword) {
    line(keyword);
    symbolic(branch.condition);
    body(branch.when_true);
    const ir::Nodes& otherwise = branch.when_false.operands();
    if (otherwise.size() == 1 && otherwise[0].is(Op::If)) {
      this->branch(ir::Branch::of(otherwise[0]), "elif ");
    } else if (!otherwise.empty()) {
      line("else");
      body(branch.when_false);
    }
  }

  void annotation(const ir::Annotation& annotation) {
    line("with T.attr(");
    data(annotation.subject);
    write(annotation.subject.is(Op::BufferRef) ? ".data, " : ", ", quote(annotation.key.text()),
          ", ");
    expression(annotation.value);
    write(")");
    body(annotation.body);
  }

  /// Whether `T.axis.remap` can say the axis: it spans the loop whose variable it takes.
  bool is_remapped(const ir::Axis& axis) const {
    return axis.kind <= ir::AxisKind::Reduce && axis.variable.type() == axis.value.type() &&
           std::ranges::any_of(loops_, [&](const ir::Loop* loop) {
             return loop->variable == axis.value && loop->start == axis.domain[0] &&
                    loop->stop == axis.domain[1];
           });
  }

  void axis(const ir::Axis& axis) {
    constexpr std::string_view kKinds[] = {"spatial(", "reduce(", "scan(", "opaque("};
    const auto [start, stop] = ir::Range::of(axis.domain);
    line();
    expression(axis.variable);
    write(" = T.axis.", kKinds[static_cast<size_t>(axis.kind)]);
    ir::is_constant(start, 0) ? expression(stop) : tuple({start, stop});
    write(", ");
    expression(axis.value);
    const ir::Type type = axis.variable.type();
    write(type == (stop.type().bits > 32 ? ir::kInt64 : ir::kInt32)
              ? ")\n"
              : ", dtype=" + quote(to_string(type)) + ")\n");
  }

  void axes(const ir::Nodes& nodes) {
    for (size_t next = 0; next < nodes.size();) {
      ir::Nodes variables;
      ir::Nodes values;
      std::string kinds;
      for (; next < nodes.size() && is_remapped(ir::Axis::of(nodes[next])); ++next) {
        const ir::Axis remapped = ir::Axis::of(nodes[next]);
        variables.push_back(remapped.variable);
        values.push_back(remapped.value);
        kinds += remapped.kind == ir::AxisKind::Spatial ? 'S' : 'R';
      }
      if (kinds.empty()) {
        statement(nodes[next++]);
        continue;
      }
      line();
      expressions(variables);
      write(" = T.axis.remap(", quote(kinds), ", [");
      expressions(values);
      write("])\n");
    }
  }

  void call_line(std::string_view function, const ir::Nodes& arguments) {
    line("T.", function, "(");
    expressions(arguments);
    write(")\n");
  }

  void block(const ir::Block& block) {
    line("with T.", words_.block, "(", quote(block.name.text()), "):\n");
    open();
    axes(block.axes);
    if (block.predicate != ir::boolean(true)) {
      call_line("where", {block.predicate});
    }
    for (const Node& buffer : block.allocations) {
      define_buffer(words_.block_allocation, buffer);
    }
    for (const Node& match : block.matches) {
      statement(match);
    }
    if (block.reads) {
      call_line("reads", block.reads.operands());
    }
    if (block.writes) {
      call_line("writes", block.writes.operands());
    }
    attrs_line(words_.block_attr, block.attrs);
    if (block.init) {
      line("with T.init()");
      body(block.init);
    }
    const size_t start = text.size();
    statement(block.body);
    close(start);
  }

  size_t depth_ = 0;
  std::vector<const ir::Loop*> loops_;
};

} // namespace

std::string print(const Node& node, Dialect dialect) {
  if (node.is(Op::Module)) {
    return print_module(ported(node, dialect), dialect);
  }
  StatementPrinter printer(dialect);
  const Op op = node.op();
  if (op == Op::Function) {
    printer.function(ported(node, dialect));
  } else if (ir::is_statement(op) || op == Op::Buffer || op == Op::Axis || op == Op::Match) {
    printer.statement(node);
  } else {
    printer.expression(node);
  }
  return std::move(printer.text);
}

} // namespace tirade::script
