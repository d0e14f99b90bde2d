#include "compiler/ir/walk.h"
#include "compiler/schedule/flow.h"
#include "compiler/schedule/injectivity.h"
#include "compiler/schedule/primitives.h"
#include "compiler/schedule/regions.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;

namespace {

Buffer own_buffer(const State& state, Name name) {
  const Flow flow(state);
  const Buffer& buffer = flow.buffer(name);
  require(flow.is_temporary(name), name.string() + " is a parameter, and the caller lays it out");
  require(buffer.strides.empty() && is_constant(buffer.offset, 0),
          name.string() + " has strides or an offset");
  return buffer;
}

/// The `Lambda`'s result for these indices, computed in the widest of their types.
Nodes mapped_indices(const Node& index_map, const Nodes& indices) {
  const Nodes& parameters = index_map[0].operands();
  require(parameters.size() == indices.size(), "the index map takes another number of indices");
  const bool is_wide =
      std::ranges::any_of(indices, [](const Node& index) { return index.type() != kInt32; });
  const Type type = is_wide ? kInt64 : kInt32;
  Substitution values;
  for (size_t dim = 0; dim < indices.size(); ++dim) {
    require(!indices[dim].type().is_vector(), "the buffer is accessed as a vector");
    values[parameters[dim].name()] = as_type(type, indices[dim]);
  }
  const Node result = index_map[1].is(Op::List) ? index_map[1] : list({index_map[1]});
  const Node typed = rewrite(result, [&](const Node& node) {
    require(node.is(Op::List) || node.is(Op::IntConst) ||
                (node.op() >= Op::Add && node.op() <= Op::Max) ||
                (node.op() >= Op::BitAnd && node.op() <= Op::Shr) ||
                (node.is(Op::Var) && values.contains(node.name())),
            "the index map is not integer arithmetic on its parameters");
    return node.is(Op::IntConst) ? as_type(type, node) : node;
  });
  return substitute(typed, values).operands();
}

/// The smallest shape that holds every mapped element. Refuses a map that merges any two.
Nodes mapped_shape(const Node& function, const Node& index_map, const Nodes& shape) {
  Context context(function);
  Nodes indices;
  Names names;
  for (const Node& extent : shape) {
    names.emplace_back("&" + std::to_string(names.size()));
    indices.push_back(variable(names.back(), extent.type()));
    context.bind(indices.back(), Range{constant(extent.type(), 0), extent});
  }
  const Nodes mapped = mapped_indices(index_map, indices);
  Names varying = names;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    std::erase_if(varying,
                  [&](Name name) { return name == names[dim] && is_constant(shape[dim], 1); });
  }
  require(is_injective(mapped, varying, context), "the index map may merge two elements");
  Nodes new_shape;
  Context outside(function);
  for (const auto& [lower, upper] : box_of({.indices = mapped}, names, context)) {
    require(lower && upper && context.can_prove(ge(lower, 0)),
            "the index map may give a negative index");
    const Node extent = outside.simplify(upper + 1);
    new_shape.push_back(outside.can_prove(ge(extent, 0)) ? extent : maximum(extent, 0));
  }
  return new_shape;
}

Nodes stored_shape(const State& state, const Buffer& buffer) {
  Nodes shape = buffer.shape;
  if (const auto found = state.layouts.find(buffer.name()); found != state.layouts.end()) {
    for (const Node& index_map : found->second) {
      shape = mapped_shape(state.function, index_map, shape);
    }
  }
  return shape;
}

Node with_layout(const Node& node, Name buffer, const Nodes& index_maps) {
  if (node.is(Op::Block) && mentions(node, buffer)) {
    Block block = Block::of(node);
    block.reads = block.writes = {};
    return block.node();
  }
  if (!(node.is(Op::Load) || node.is(Op::Store)) || Access::of(node).buffer.name() != buffer) {
    return node;
  }
  Access access = Access::of(node);
  for (const Node& index_map : index_maps) {
    access.indices = mapped_indices(index_map, access.indices);
  }
  return access.node();
}

bool has_alignment(const State& state, Name buffer) {
  return any_node(state.function, [&](const Node& node) {
    return node.is(Op::Block) && find_attr(Block::of(node).attrs, "buffer_dim_align") &&
           Uses::of(node).writes_to(buffer);
  });
}

} // namespace

void storage_align(State& state, Name name, Name buffer, Alignment alignment) {
  const int64_t rank = std::ssize(stored_shape(state, own_buffer(state, buffer)));
  require(-rank <= alignment.axis && alignment.axis < rank, "the axis is out of range");
  require(alignment.factor > 0 && fits(kInt32, alignment.factor) && alignment.offset >= 0,
          "the factor must be positive, and the offset not negative");
  const Node entry = list({int32(alignment.write_index), int32((alignment.axis + rank) % rank),
                           int32(alignment.factor), int32(alignment.offset % alignment.factor)});
  Block block = Block::of(find_block(state.function, name).node);
  const Node earlier = find_attr(block.attrs, "buffer_dim_align");
  Nodes entries = earlier ? earlier.operands() : Nodes();
  std::erase_if(entries, [&](const Node& other) {
    return other.operands().size() != 4 || (other[0] == entry[0] && other[1] == entry[1]);
  });
  entries.push_back(entry);
  set_attr(block.attrs, "buffer_dim_align", list(entries));
  replace_block(state, name, block.node());
}

void set_buffer_scope(State& state, Name name, Name scope) {
  Buffer buffer = own_buffer(state, name);
  set_scope(buffer, scope);
  state.function = with_buffer(state.function, buffer);
}

void transform_layout(State& state, Name name, const Node& index_map) {
  require(index_map.is(Op::Lambda), "the index map must be a lambda");
  require(!has_alignment(state, name), "storage_align has fixed the layout of " + name.string());
  mapped_shape(state.function, index_map, stored_shape(state, own_buffer(state, name)));
  state.layouts[name].push_back(index_map);
}

Node with_layouts(const State& state, Node function) {
  for (const auto& [name, index_maps] : state.layouts) {
    Buffer buffer = own_buffer(state, name);
    buffer.shape = stored_shape(state, buffer);
    function = rewrite(with_buffer(function, buffer),
                       [&](const Node& node) { return with_layout(node, name, index_maps); });
  }
  return function;
}

} // namespace tirade::schedule
