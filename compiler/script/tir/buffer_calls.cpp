
#include "compiler/script/tir/builder.h"
#include "compiler/script/tir/expressions.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;

/// An extent or stride. In quotes it may bring in new variables.
Node symbolic(const Call& call, const Value& value, ir::Type type) {
  if (!std::holds_alternative<ir::Name>(value)) {
    return to_expression(call, value);
  }
  Builder& builder = Builder::current(call);
  return to_expression(
      call, evaluate_quoted(call, text_of(value), *builder.signature, [&](ir::Name name) {
        return builder.symbols[name] = ir::variable(builder.claim(name, true), type);
      }));
}

ir::Nodes symbolic_list(const Call& call, const Value& value, ir::Type type = ir::kInt32) {
  ir::Nodes nodes;
  for (const Value& item : call.one_or_many(value)) {
    nodes.push_back(symbolic(call, item, type));
  }
  return nodes;
}

void add_storage_attrs(const Call& call, size_t scope_position, ir::Buffer& buffer) {
  const Value* scope = call.find(scope_position, "scope");
  if (scope && !call.text(*scope).empty() && text_of(*scope) != "global") {
    buffer.attrs.push_back(ir::attr("scope", to_expression(call, *scope)));
  }
  for (const char* key : {"align", "offset_factor"}) {
    const Value* value = call.find(Call::kByKeyword, key);
    if (value && call.integer(*value) > 0) {
      buffer.attrs.push_back(ir::attr(key, to_expression(call, *value)));
    }
  }
}

/// The arguments that all buffer constructors share, from the shape at position `first` on. The
/// buffer's name is left empty.
ir::Buffer buffer_arguments(const Call& call, size_t first = 0) {
  call.allow_keywords("param shape dtype data strides elem_offset byte_offset scope align "
                      "offset_factor annotations layout buffer_type axis_separators");
  for (const char* key : {"layout", "buffer_type", "axis_separators"}) {
    const Value* value = call.find(Call::kByKeyword, key);
    if (value && text_of(*value) != "default" && call.truth(*value)) {
      call.decline(fmt::format("a buffer's {}", key));
    }
  }
  const Value* dtype = call.find(first + 1, "dtype");
  ir::Buffer buffer{.ref = ir::buffer_ref({}, dtype ? to_type(call, *dtype) : ir::kFloat32),
                    .shape = symbolic_list(call, call.get(first, "shape")),
                    .span = call.span};
  if (const Value* strides = call.find(first + 3, "strides")) {
    buffer.strides =
        symbolic_list(call, *strides, buffer.shape.empty() ? ir::kInt32 : buffer.shape[0].type());
  }
  if (const Value* offset = call.find(first + 4, "elem_offset")) {
    buffer.offset = to_expression(call, *offset);
  } else if (const Value* bytes = call.find(Call::kByKeyword, "byte_offset")) {
    const Value size = Integer{std::max<int64_t>(buffer.element_type().bytes(), 1)};
    buffer.offset = to_expression(call, operate(call, "//", *bytes, &size));
  }
  add_storage_attrs(call, Call::kByKeyword, buffer);
  return buffer;
}

/// A definition that names the buffer and then lets `place` put it into the function.
Value define_buffer(const Site& site, const ir::Buffer& unnamed, bool for_block,
                    std::function<void(Builder&, BufferValue&)> place) {
  return site.make<Definition>([=, place = std::move(place)](ir::Name name) -> Value {
    Builder& builder = Builder::current(site);
    BufferValue* value = site.make<BufferValue>(unnamed);
    value->buffer.ref = unnamed.ref.with_payload(builder.claim(name, for_block));
    place(builder, *value);
    return value;
  });
}

void emit_allocation(Builder& builder, BufferValue& value) {
  builder.emit(ir::allocate(value.buffer));
}

Value view_of_data(const Call& call, const Value& data) {
  const BufferValue* source = as<BufferValue>(data);
  if (!source) {
    call.decline("a buffer over a raw pointer");
  }
  return define_view(call, source->buffer.ref, buffer_arguments(call));
}

/// Without `data`, the type of a parameter; the signature takes it from there.
Value call_buffer(const Call& call) {
  const Value* data = call.find(2, "data");
  return data ? view_of_data(call, *data)
              : define_buffer(call, buffer_arguments(call), false, [](Builder&, BufferValue&) {});
}

/// `T.Buffer[(4, 4), "int32"]` or `T.Buffer[4, 4]`.
Value call_buffer_brackets(const Call& call) {
  const bool has_type = call.positional.size() == 2 && !text_of(call.positional[1]).empty();
  Call plain = call;
  if (!has_type && call.positional.size() != 1) {
    plain.positional = {call.tuple(call.positional)};
  }
  return call_buffer(plain);
}

Value call_decl_buffer(const Call& call) {
  const Value* data = call.find(2, "data");
  return data ? view_of_data(call, *data)
              : define_buffer(call, buffer_arguments(call), false, emit_allocation);
}

Value call_block_allocation(const Call& call) {
  return define_buffer(call, buffer_arguments(call), true,
                       [](Builder& builder, BufferValue& value) {
                         if (ir::Block* block = builder.block()) {
                           block->allocations.push_back(value.buffer.node());
                           return;
                         }
                         ir::Buffer owned = value.buffer;
                         owned.attrs.push_back(ir::attr("block_owned", ir::boolean(true)));
                         builder.root_allocations.push_back(ir::allocate(owned));
                       });
}

Value call_alloc_buffer(const Call& call) {
  return Builder::current(call).is_modern ? call_decl_buffer(call) : call_block_allocation(call);
}

Value call_alloc_local(const Call& call) {
  Call scoped = call;
  scoped.keywords.emplace_back("scope", ir::Name(call.last_name().substr(6)));
  return call_decl_buffer(scoped);
}

Value call_allocate(const Call& call) {
  if (const Value* condition = call.find(3, "condition"); condition && !call.truth(*condition)) {
    call.decline("a conditional allocation");
  }
  ir::Buffer buffer{.ref = ir::buffer_ref({}, to_type(call, call.get(1, "dtype"))),
                    .shape = to_expressions(call, call.items(call.get(0, "extents"))),
                    .span = call.span};
  add_storage_attrs(call, 2, buffer);
  return define_buffer(call, buffer, false, [](Builder& builder, BufferValue& value) {
    value.role = BufferValue::Role::Storage;
    emit_allocation(builder, value);
  });
}

Value call_scalar(const Call& call) {
  const Value* dtype = call.find(0, "dtype");
  const ir::Type type = dtype ? to_type(call, *dtype) : ir::kFloat32;
  const ir::Name scope = call.last_name() == "local_scalar" ? "local" : "";
  return call.make<Definition>([site = Site(call), type, scope](ir::Name name) -> Value {
    return allocate_scalar(site, name, type, scope);
  });
}

Value match_parameter(const Call& call, const Node& handle) {
  Builder& builder = Builder::current(call);
  ir::Nodes& params = builder.function.params;
  call.interpreter.spend(params.size() / 16, call.span);
  const auto position = std::ranges::find(params, handle) - params.begin();
  if (position == std::ssize(params) || handle.type() != ir::kHandle) {
    call.fail("only a parameter of type T.handle can be matched, and only once");
  }
  builder.release(handle.name());
  return define_buffer(call, buffer_arguments(call, 1), true,
                       [position](Builder& current, BufferValue& value) {
                         current.function.params.at(position) = value.buffer.node();
                       });
}

Value call_match_buffer(const Call& call) {
  const Value& source = call.get(0, "param");
  if (const Node* node = std::get_if<Node>(&source); node && node->is(Op::Var)) {
    return match_parameter(call, *node);
  }
  const Node region = to_region(call, source);
  Call shaped = call;
  if (!call.find(1, "shape")) {
    Values extents;
    for (const Node& range : ir::Region::of(region).ranges) {
      extents.emplace_back(ir::Range::of(range).extent());
    }
    shaped.keywords.emplace_back("shape", call.tuple(extents));
    shaped.keywords.emplace_back("dtype",
                                 ir::Name(to_string(ir::Region::of(region).buffer.type())));
  }
  return define_buffer(call, buffer_arguments(shaped, 1), true,
                       [site = Site(call), region](Builder& builder, BufferValue& value) {
                         value.is_matched_region = true;
                         builder.block(site).matches.push_back(
                             ir::Match{region, value.buffer.node(), site.span}.node());
                       });
}

Value call_buffer_store(const Call& call) {
  call.allow_keywords("buffer value indices");
  call.object<BufferValue>(call.get(0, "buffer"), "a buffer")
      .set_item(call, call.get(2, "indices"), call.get(1, "value"));
  return {};
}

} // namespace

Value define_view(const Site& site, const Node& source, const ir::Buffer& unnamed) {
  return define_buffer(site, unnamed, false,
                       [source, span = site.span](Builder& builder, BufferValue& value) {
                         builder.emit(ir::View{source, value.buffer.node(), span}.node());
                       });
}

BufferValue* allocate_scalar(const Site& site, ir::Name name, ir::Type type, ir::Name scope) {
  Builder& builder = Builder::current(site);
  BufferValue* value =
      site.make<BufferValue>(ir::Buffer{.ref = ir::buffer_ref(builder.claim(name), type),
                                        .shape = {ir::int32(1)},
                                        .span = site.span});
  if (!scope.empty()) {
    value->buffer.attrs.push_back(ir::attr("scope", ir::string_constant(scope)));
  }
  value->role = BufferValue::Role::Scalar;
  emit_allocation(builder, *value);
  return value;
}

void add_buffer_calls(Library& library) {
  library.callees.insert({
      {"T.Buffer", call_buffer},
      {"T.buffer", call_buffer},
      {"T.buffer_decl", call_buffer},
      {"T.Buffer[]", call_buffer_brackets},
      {"T.decl_buffer", call_decl_buffer},
      {"T.alloc_buffer", call_alloc_buffer},
      {"T.sblock_alloc_buffer", call_block_allocation},
      {"T.alloc_local", call_alloc_local},
      {"T.alloc_shared", call_alloc_local},
      {"T.allocate", call_allocate},
      {"T.local_scalar", call_scalar},
      {"T.alloc_scalar", call_scalar},
      {"T.match_buffer", call_match_buffer},
      {"T.buffer_store", call_buffer_store},
  });
}

} // namespace tirade::script
