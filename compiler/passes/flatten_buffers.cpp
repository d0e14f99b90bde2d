#include "compiler/arith/analyzer.h"
#include "compiler/arith/fold.h"
#include "compiler/passes/blocks.h"
#include "compiler/passes/buffers.h"
#include "compiler/passes/indices.h"

#include <algorithm>

namespace tirade::passes {
namespace {

struct Layout {
  Node offset;
  Nodes strides;
  /// int32 where every offset into the storage is known to fit it.
  Type type;
};

/// The least stride from `stride` up that an entry of `kAlignment` allows.
Node aligned_stride(const Node& stride, size_t axis, const Node& entry) {
  const Nodes& fields = entry.operands();
  const bool applies = fields.size() == 4 && std::ranges::all_of(fields, [](const Node& field) {
                         const int64_t value = as_integer(field).value_or(-1);
                         return value >= 0 && value <= largest(kInt32);
                       });
  if (!applies || !is_constant(fields[1], static_cast<int64_t>(axis)) ||
      is_constant(fields[2], 0)) {
    return stride;
  }
  return arith::fold_constants(stride +
                               floormod(int64(fields[3].integer()) - stride, fields[2].integer()));
}

Nodes aligned_strides(const Buffer& buffer, const Node& entries) {
  Nodes strides(buffer.shape.size());
  Node stride = int64(1);
  for (size_t axis = strides.size(); axis-- > 0;) {
    for (const Node& entry : entries.operands()) {
      stride = aligned_stride(stride, axis, entry);
    }
    strides[axis] = stride;
    stride = times(buffer.shape[axis], stride);
  }
  return strides;
}

/// The number of elements from the start of the storage to the buffer's last, as int64. An
/// allocation also owns the padding after that, which a view may use.
Node storage_extent(const Buffer& buffer, bool is_allocation) {
  const Node count = element_count(buffer);
  if (is_dense(buffer)) {
    return count;
  }
  const Nodes strides = strides_of(buffer);
  Node end = converted(kInt64, buffer.offset) + 1;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    end = end + (converted(kInt64, buffer.shape[axis]) - 1) * maximum(strides[axis], 0);
  }
  for (size_t axis = 0; is_allocation && axis < strides.size(); ++axis) {
    end = maximum(end, times(buffer.shape[axis], strides[axis]));
  }
  return arith::simplify(select(gt(count, 0), end, int64(0)));
}

/// A parameter keeps the shape that callers know, so the body goes through a view of it.
Node view_parameters(const Node& function) {
  NameSet accessed;
  walk(function, [&](const Node& node) {
    if (is_access(node)) {
      accessed.insert(node[0].name());
    }
  });
  FreshNames names(function);
  Nodes statements;
  Substitution views;
  for (const Node& param : Function::of(function).params) {
    if (accessed.contains(defined_name(param)) && !is_flat(Buffer::of(param))) {
      const Buffer declared = Buffer::of(param);
      Buffer view = declared;
      view.ref = declared.ref.with_payload(names.fresh(declared.name()));
      views.emplace(declared.name(), view.ref);
      statements.push_back(View{declared.ref, view.node(), declared.span}.node());
    }
  }
  return map_body(function, [&](const Node& body) {
    return views.empty() ? body : seq({seq(statements), substitute(body, views)});
  });
}

class Flattener {
public:
  explicit Flattener(const Node& function) : names_(function), aliases_(function) {}

  Node visit(const Node& original) {
    const Node node = map_operands(original, [&](const Node& operand) { return visit(operand); });
    if (node.is(Op::Allocate) || node.is(Op::View)) {
      return flatten_definition(node);
    }
    const auto found = is_access(node) ? layouts_.find(node[0].name()) : layouts_.end();
    if (found == layouts_.end()) {
      return node;
    }
    const Layout& layout = found->second;
    Access access = Access::of(node);
    Type type = layout.type;
    for (const Node& index : access.indices) {
      type = index_type(type, index.type());
    }
    access.indices = {element_offset(type, layout.offset, layout.strides, access.indices)};
    return access.node();
  }

private:
  Node flatten_definition(const Node& node) {
    Buffer buffer = Buffer::of(node);
    const Node alignment = find_attr(buffer.attrs, kAlignment);
    if (is_flat(buffer) && !alignment) {
      return node;
    }
    // The layout is evaluated once, here, however often its accesses repeat it.
    Prelude prelude(names_);
    for (Nodes* part : {&buffer.shape, &buffer.strides}) {
      for (Node& value : *part) {
        value = prelude.pin(value, "extent");
      }
    }
    buffer.offset = prelude.pin(buffer.offset, "offset");
    // Padding would show through another buffer over the same storage.
    if (alignment && node.is(Op::Allocate) && is_dense(buffer) &&
        !aliases_.is_shared(buffer.name())) {
      buffer.strides = aligned_strides(buffer, alignment);
    }
    const Node extent = storage_extent(buffer, node.is(Op::Allocate));
    Layout layout{buffer.offset, strides_of(buffer), kInt32};
    if (!is_int32(extent) || !is_int32(layout.offset) ||
        !std::ranges::all_of(layout.strides, is_int32)) {
      layout.type = kInt64;
    }
    const Buffer flat{.ref = buffer.ref,
                      .shape = {converted(layout.type, extent)},
                      .attrs = without_attr(buffer.attrs, kAlignment),
                      .span = buffer.span};
    layouts_.emplace(buffer.name(), std::move(layout));
    return prelude.then(node.with_operand(node.operands().size() - 1, flat.node()));
  }

  static bool is_int32(const Node& node) {
    return as_integer(node) && fits(kInt32, node.integer());
  }

  FreshNames names_;
  Aliases aliases_;
  std::unordered_map<Name, Layout> layouts_;
};

} // namespace

Node flatten_buffers(const Node& function) {
  const Node viewed = view_parameters(function);
  return Flattener(viewed).visit(viewed);
}

} // namespace tirade::passes
