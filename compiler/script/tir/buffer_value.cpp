#include "compiler/script/tir/builder.h"
#include "compiler/script/tir/expressions.h"

#include <algorithm>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;

ir::Range slice_bounds(const Site& site, const Slice& slice, const ir::Buffer& buffer,
                       size_t axis) {
  if (is_none(slice.stop) && axis >= buffer.shape.size()) {
    site.fail("there are more indices than dimensions");
  }
  Node start = is_none(slice.start) ? ir::int32(0) : to_expression(site, slice.start);
  Node stop = is_none(slice.stop) ? buffer.shape[axis] : to_expression(site, slice.stop);
  match_types(start, stop);
  return {start, stop};
}

/// The indices of a load or store, in which a slice is a ramp.
ir::Nodes access_indices(const Site& site, const ir::Buffer& buffer, const Values& indices) {
  ir::Nodes nodes;
  for (const Value& index : indices) {
    const Slice* slice = as<Slice>(index);
    if (!slice) {
      nodes.push_back(to_expression(site, index));
      continue;
    }
    const auto [start, stop] = slice_bounds(site, *slice, buffer, nodes.size());
    const Node step = to_typed(site, start.type(), is_none(slice->step) ? Integer{1} : slice->step);
    const std::optional<Integer> span = constant_distance(start, stop);
    const Integer stride = constant_distance(ir::int32(0), step).value_or(0);
    if (!span || stride == 0) {
      site.fail("a slice that is loaded or stored needs a constant length and step");
    }
    // TVM prints a ramp as `base : base + lanes * stride : stride`, whatever the stride's sign.
    const Integer lanes = (*span + stride - (stride > 0 ? 1 : -1)) / stride;
    const auto bounded = static_cast<int64_t>(std::clamp<Integer>(lanes, 0, ir::kMaxLanes + 1));
    nodes.push_back(lanes == 1 ? start : make_node(site, Op::Ramp, {start, step}, bounded));
  }
  return nodes;
}

/// `A[i, 0:4]`: a region, or a vector load, depending on where it is used.
class Sliced : public Object {
public:
  Sliced(const ir::Buffer& buffer, Values indices, ir::Span span)
      : buffer_(buffer), indices_(std::move(indices)), span_(span) {}
  std::string describe() const override { return "a slice of " + buffer_.name().string(); }

  Node expression(const Site& site) override {
    return ir::Access{
        buffer_.ref, access_indices({site.interpreter, span_}, buffer_, indices_), {}, span_}
        .node();
  }

  Node region(const Site& site) const {
    ir::Nodes ranges;
    for (const Value& index : indices_) {
      const Slice* slice = as<Slice>(index);
      ranges.push_back(slice ? slice_bounds(site, *slice, buffer_, ranges.size()).node()
                             : to_expression(site, index));
    }
    return ir::Region{buffer_.ref, ranges, span_}.node();
  }

  /// With the source's strides, which TVM keeps even where they are left implicit.
  Value view(const Site& site) {
    ir::Buffer part = buffer_;
    part.shape.clear();
    Node offset = ir::int32(0);
    for (const Node& range : ir::Region::of(region(site)).ranges) {
      const auto [start, stop] = ir::Range::of(range);
      const std::optional<int64_t> length = constant_distance(start, stop);
      if (part.shape.size() == buffer_.shape.size()) {
        site.fail("there are more indices than dimensions");
      }
      offset =
          part.shape.empty()
              ? start
              : promoted(site, Op::Add,
                         promoted(site, Op::Mul, offset, buffer_.shape[part.shape.size()]), start);
      part.shape.push_back(length ? ir::constant(stop.type(), *length) : stop - start);
    }
    part.offset = part.offset ? promoted(site, Op::Add, part.offset, offset) : offset;
    part.span = span_;
    return define_view(site, buffer_.ref, part);
  }

  bool has_step() const {
    return std::ranges::any_of(indices_, [](const Value& index) {
      return as<Slice>(index) && !is_none(as<Slice>(index)->step);
    });
  }

private:
  const ir::Buffer& buffer_;
  Values indices_;
  ir::Span span_;
};

/// `A.view(4, 8)` and `A.view("int8")`, as TVM prints a view that changes only one thing.
Value changed_view(const Call& call, const BufferValue& source) {
  call.allow_keywords("");
  ir::Buffer buffer = source.buffer;
  buffer.span = call.span;
  if (text_of(call.get(0)).empty()) {
    buffer.shape = to_expressions(call, call.positional);
  } else if (!buffer.shape.empty() && buffer.strides.empty() && !buffer.offset) {
    buffer.ref = ir::buffer_ref({}, to_type(call, call.get(0)));
    const int64_t before = source.buffer.element_type().bytes();
    const int64_t after = std::max<int64_t>(buffer.element_type().bytes(), 1);
    Node& last = buffer.shape.back();
    last = before == after ? last : ir::floordiv(last * before, after);
  } else {
    call.decline("this view of another type");
  }
  if (std::ranges::count(buffer.shape, ir::int32(-1)) != 0) {
    call.decline("a view whose shape is left to be inferred");
  }
  return define_view(call, source.buffer.ref, buffer);
}

} // namespace

Value BufferValue::attribute(const Site& site, ir::Name name) {
  const std::string_view text = name.text();
  if (role == Role::Scalar && text != "buffer") {
    return expression_attribute(site, expression(site), name);
  }
  if (among(text, "data buffer ty")) {
    BufferValue* other = site.make<BufferValue>(*this);
    other->role = text == "data" ? Role::Storage : Role::Buffer;
    return other;
  }
  if (text == "shape" || text == "strides") {
    const ir::Nodes& nodes = text == "shape" ? buffer.shape : buffer.strides;
    return site.tuple({nodes.begin(), nodes.end()});
  }
  // Where a block matches a region, TVM makes up a variable that the IR has no name for.
  if (text == "elem_offset" && (buffer.offset || !is_matched_region)) {
    return buffer.offset ? buffer.offset : ir::int32(0);
  }
  return text == "dtype" ? ir::Name(to_string(buffer.element_type()))
                         : Object::attribute(site, name);
}

Value BufferValue::method(const Call& call) {
  const std::string_view name = call.callee.text();
  if (name == "view") {
    return changed_view(call, *this);
  }
  if (name == "access_ptr") {
    Call opaque = call;
    opaque.positional.insert(opaque.positional.begin(), this);
    return call.interpreter.call(Path{"T.access_ptr"}, opaque);
  }
  if (!among(name, "vload vstore") || call.find(2, "predicate")) {
    return Object::method(call);
  }
  const bool loads = name == "vload";
  const ir::Type type = !loads                  ? to_expression(call, call.get(1, "value")).type()
                        : call.find(1, "dtype") ? to_type(call, call.get(1, "dtype"))
                                                : buffer.element_type();
  Values indices = call.one_or_many(call.get(0, "begin"));
  if (const int64_t lanes = type.lanes / buffer.element_type().lanes;
      lanes > 1 && !indices.empty()) {
    indices.back() = call.interpreter.call(Path{"T.Ramp"},
                                           {indices.back(), Integer{1}, Integer{lanes}}, call.span);
  }
  if (loads) {
    return item(call, call.tuple(indices));
  }
  set_item(call, call.tuple(indices), call.get(1, "value"));
  return {};
}

Value BufferValue::item(const Site& site, const Value& index) {
  Values indices = site.one_or_many(index);
  if (std::ranges::any_of(indices, as<Slice>)) {
    return site.make<Sliced>(buffer, std::move(indices), site.span);
  }
  return ir::Access{buffer.ref, to_expressions(site, indices), {}, site.span}.node();
}

void BufferValue::set_item(const Site& site, const Value& index, const Value& value) {
  ir::Access store{
      buffer.ref, access_indices(site, buffer, site.one_or_many(index)), {}, site.span};
  const ir::Type type = store.node().type();
  store.value = to_expression(site, value);
  // A store converts its value, but never broadcasts it.
  if (store.value.type().lanes == type.lanes) {
    store.value = convert(type, store.value);
  }
  Builder::current(site).emit(store.node());
}

Node BufferValue::expression(const Site& site) {
  switch (role) {
  case Role::Buffer: return {};
  case Role::Storage:
    return make_node(site, Op::Opaque, {buffer.ref}, ir::Name("data"), ir::kHandle);
  case Role::Scalar: return ir::Access{buffer.ref, {ir::int32(0)}, {}, site.span}.node();
  }
  return {};
}

Node to_region(const Site& site, const Value& value) {
  if (const Sliced* sliced = as<Sliced>(value)) {
    return sliced->region(site);
  }
  const Node load = to_expression(site, value);
  if (!load.is(Op::Load)) {
    site.mismatch("a region of a buffer", value);
  }
  ir::Access access = ir::Access::of(load);
  for (Node& index : access.indices) {
    if (index.is(Op::Ramp) && ir::is_constant(index[1], 1)) {
      index = ir::Range{index[0], index[0] + index.integer()}.node();
    }
  }
  return ir::Region{access.buffer, access.indices, access.span}.node();
}

Value slice_as_view(const Site& site, const Value& value) {
  Sliced* sliced = as<Sliced>(value);
  return sliced && !sliced->has_step() ? sliced->view(site) : value;
}

} // namespace tirade::script
