#include "compiler/ir/views.h"

#include "compiler/ir/build.h"

namespace tirade::ir {
namespace {

void expect_op(const Node& node, Op op) { ensure(node.is(op), "view-of-other-node"); }

Node as_body(const Node& body) {
  if (!body) {
    return seq({});
  }
  return body.is(Op::Seq) ? body : seq({body});
}

Node or_none(const Node& node) { return node ? node : none(); }
Node or_null(const Node& node) { return node.is(Op::None) ? Node() : node; }

Nodes operands_from(const Node& node, std::ptrdiff_t first) {
  return {node.operands().begin() + first, node.operands().end()};
}

Nodes joined(Nodes head, const Nodes& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

Node distance(const Node& start, const Node& stop) {
  if (is_constant(start, 0)) {
    return stop;
  }
  int64_t difference = 0;
  if (start.is(Op::IntConst) && stop.is(Op::IntConst) &&
      !__builtin_sub_overflow(stop.integer(), start.integer(), &difference) &&
      fits(stop.type(), difference)) {
    return constant(stop.type(), difference);
  }
  if (stop.is(Op::Add) && stop[0] == start) {
    return stop[1];
  }
  return stop - start;
}

} // namespace

Branch Branch::of(const Node& node) {
  ensure(node.is(Op::Select) || node.is(Op::IfThenElse) || node.is(Op::If), "view-of-other-node");
  return {node.op(), node[0], node[1], node[2], node.span()};
}

Node Branch::node() const {
  if (op == Op::If) {
    return {op, {condition, as_body(when_true), as_body(when_false)}, {}, {}, span};
  }
  return {op, {condition, when_true, when_false}, {}, {}, span};
}

Binding Binding::of(const Node& node) {
  ensure(node.is(Op::Let) || node.is(Op::Bind), "view-of-other-node");
  return {node[1], node[0], node.is(Op::Let) ? node[2] : Node(), node.span()};
}

Node Binding::node() const {
  return body ? Node(Op::Let, {value, variable, body}, {}, {}, span)
              : Node(Op::Bind, {value, variable}, {}, {}, span);
}

Access Access::of(const Node& node) {
  if (node.is(Op::Store)) {
    return {node[0], operands_from(node, 2), node[1], node.span()};
  }
  expect_op(node, Op::Load);
  return {node[0], operands_from(node, 1), {}, node.span()};
}

Node Access::node() const {
  return value ? Node(Op::Store, joined({buffer, value}, indices), {}, {}, span)
               : Node(Op::Load, joined({buffer}, indices), {}, {}, span);
}

Loop Loop::of(const Node& node) {
  expect_op(node, Op::For);
  return {
      node[4], node[0],    node[1], node[2], std::get<LoopKind>(node.payload()), node[3].operands(),
      node[5], node.span()};
}

Node Loop::node() const {
  const Type type = variable.type();
  return {Op::For,
          {start ? start : constant(type, 0), stop, step ? step : constant(type, 1), list(attrs),
           variable, as_body(body)},
          kind,
          {},
          span};
}

Node Loop::extent() const { return start ? distance(start, stop) : stop; }

WhileLoop WhileLoop::of(const Node& node) {
  expect_op(node, Op::While);
  return {node[0], node[1], node.span()};
}

Node WhileLoop::node() const { return {Op::While, {condition, as_body(body)}, {}, {}, span}; }

Annotation Annotation::of(const Node& node) {
  expect_op(node, Op::Annotate);
  return {node.name(), node[0], node[1], node[2], node.span()};
}

Node Annotation::node() const {
  return {Op::Annotate, {subject, value, as_body(body)}, key, {}, span};
}

Range Range::of(const Node& node) {
  return node.is(Op::Range) ? Range{node[0], node[1]} : Range{node, node + 1};
}

Node Range::node() const { return {Op::Range, {start, stop}}; }

Node Range::extent() const { return distance(start, stop); }

Buffer Buffer::of(const Node& node) {
  if (node.is(Op::Allocate) || node.is(Op::View) || node.is(Op::Match)) {
    return of(node.operands().back());
  }
  expect_op(node, Op::Buffer);
  return {node[4], node[0].operands(), node[1].operands(),
          node[2], node[3].operands(), node.span()};
}

Node Buffer::node() const {
  // One spelling for "no offset", whatever the index type, keeps equal buffers equal.
  const Node start = offset && !is_constant(offset, 0) ? offset : int32(0);
  return {Op::Buffer, {list(shape), list(strides), start, list(attrs), ref}, {}, {}, span};
}

View View::of(const Node& node) {
  expect_op(node, Op::View);
  return {node[0], node[1], node.span()};
}

Node View::node() const { return {Op::View, {source, buffer}, {}, {}, span}; }

Region Region::of(const Node& node) {
  expect_op(node, Op::Region);
  return {node[0], operands_from(node, 1), node.span()};
}

Node Region::node() const { return {Op::Region, joined({buffer}, ranges), {}, {}, span}; }

Match Match::of(const Node& node) {
  expect_op(node, Op::Match);
  return {node[0], node[1], node.span()};
}

Node Match::node() const { return {Op::Match, {region, buffer}, {}, {}, span}; }

Axis Axis::of(const Node& node) {
  expect_op(node, Op::Axis);
  return {node[2], std::get<AxisKind>(node.payload()), node[0], node[1], node.span()};
}

Node Axis::node() const { return {Op::Axis, {domain, value, variable}, kind, {}, span}; }

Block Block::of(const Node& node) {
  expect_op(node, Op::Block);
  return {node.name(),        node[0],          node[1].operands(), node[2].operands(),
          node[3].operands(), or_null(node[4]), or_null(node[5]),   node[6].operands(),
          or_null(node[7]),   node[8],          node.span()};
}

Node Block::node() const {
  return {Op::Block,
          {predicate ? predicate : boolean(true), list(axes), list(allocations), list(matches),
           or_none(reads), or_none(writes), list(attrs), init ? as_body(init) : none(),
           as_body(body)},
          name,
          {},
          span};
}

Function Function::of(const Node& node) {
  expect_op(node, Op::Function);
  return {node.name(), node[0].operands(), node[1].operands(), node[2], node.span()};
}

Node Function::node() const {
  return {Op::Function, {list(params), list(attrs), as_body(body)}, name, {}, span};
}

Name defined_name(const Node& definition) {
  return definition.is(Op::Var) ? definition.name() : Buffer::of(definition).name();
}

Node find_attr(const Nodes& attrs, Name key) {
  for (const Node& entry : attrs) {
    if (entry.name() == key) {
      return entry[0];
    }
  }
  return {};
}

} // namespace tirade::ir
