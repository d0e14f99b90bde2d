#include "compiler/script/tir/builder.h"
#include "compiler/script/tir/expressions.h"
#include "compiler/script/tir/spelling.h"

#include <algorithm>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;

ir::Loop loop_header(const Site& site, Node start, Node stop, const Value* dtype) {
  match_types(start, stop);
  const ir::Type type = dtype ? to_type(site, *dtype) : stop.type();
  return {.variable = ir::variable({}, type),
          .start = convert(type, start),
          .stop = convert(type, stop),
          .step = ir::constant(type.is_number() ? type : ir::kInt32, 1),
          .span = site.span};
}

void set_attr(ir::Nodes& attrs, const Node& entry) {
  std::erase_if(attrs, [&](const Node& old) { return old.name() == entry.name(); });
  attrs.push_back(entry);
}

Node zero_like(const Node& stop) { return convert(stop.type(), ir::int32(0)); }

void add_loop_attrs(const Call& call, ir::Loop& loop) {
  if (const Value* annotations = call.find(Call::kByKeyword, "annotations")) {
    for (const Node& entry : to_attrs(call, *annotations)) {
      set_attr(loop.attrs, entry);
    }
  }
  if (const Value* unroll = call.find(Call::kByKeyword, "unroll")) {
    loop.attrs.push_back(call.truth(*unroll) ? ir::attr("pragma_unroll", to_data(call, *unroll))
                                             : ir::attr("disable_unroll", ir::boolean(true)));
  }
}

Value call_loop(const Call& written) {
  Call call = written;
  const std::string_view name = call.last_name();
  const bool binds_thread = name == "thread_binding";
  if (binds_thread && !call.find(Call::kByKeyword, "thread") && !call.positional.empty()) {
    call.keywords.emplace_back("thread", call.positional.back());
    call.positional.pop_back();
  }
  const Node first = to_expression(call, call.get(0, call.find(0, "start") ? "start" : "stop"));
  const Value* second = call.find(0, "start") ? call.find(1, "stop") : nullptr;
  ir::Loop loop = loop_header(call, second ? first : zero_like(first),
                              second ? to_expression(call, *second) : first,
                              call.find(Call::kByKeyword, "dtype"));
  if (const Value* step = call.find(2, "step")) {
    loop.step = to_typed(call, loop.variable.type(), *step);
  }
  loop.kind = binds_thread           ? ir::LoopKind::ThreadBinding
              : name == "parallel"   ? ir::LoopKind::Parallel
              : name == "vectorized" ? ir::LoopKind::Vectorized
              : name == "unroll"     ? ir::LoopKind::Unrolled
                                     : ir::LoopKind::Serial;
  // TVM simplifies the extent, and these two kinds need it to be seen as constant.
  if (among(name, "vectorized unroll") && !loop.extent().is(Op::IntConst)) {
    if (const std::optional<int64_t> extent = constant_distance(loop.start, loop.stop)) {
      const Node length = ir::constant(loop.stop.type(), *extent);
      loop.stop = ir::is_constant(loop.start, 0) ? length : loop.start + length;
    }
  }
  if (binds_thread) {
    loop.attrs.push_back(ir::attr("thread", to_data(call, call.get(Call::kByKeyword, "thread"))));
  }
  add_loop_attrs(call, loop);
  LoopFrame* frame = call.make<LoopFrame>();
  frame->loops = {loop};
  return frame;
}

/// What a thread-bound loop is lowered to.
Value call_launch_thread(const Call& call) {
  const Node stop = to_expression(call, call.get(1, "extent"));
  ir::Loop loop = loop_header(call, zero_like(stop), stop, nullptr);
  loop.kind = ir::LoopKind::ThreadBinding;
  loop.attrs = {ir::attr("thread", ir::string_constant(call.text(call.get(0, "thread"))))};
  return call.make<Definition>([site = Site(call), loop](ir::Name name) mutable -> Value {
    Builder& builder = Builder::current(site);
    loop.variable = loop.variable.with_payload(builder.claim(name));
    builder.enclose_rest(loop.node());
    return loop.variable;
  });
}

Value call_grid(const Call& call) {
  LoopFrame* frame = call.make<LoopFrame>();
  for (const Value& extent : call.positional) {
    const ir::Nodes parts = to_expressions(call, call.one_or_many(extent));
    if (parts.empty() || parts.size() > 2) {
      call.mismatch("an extent, or a start and an extent", extent);
    }
    const bool has_start = parts.size() == 2;
    frame->loops.push_back(
        loop_header(call, has_start ? parts[0] : zero_like(parts[0]),
                    has_start ? promoted(call, Op::Add, parts[0], parts[1]) : parts[0],
                    call.find(Call::kByKeyword, "dtype")));
  }
  return frame;
}

Value define_axis(const Site& site, ir::AxisKind kind, const ir::Range& domain, const Node& value,
                  ir::Type type) {
  return site.make<Definition>([=](ir::Name name) -> Value {
    Builder& builder = Builder::current(site);
    const Node variable = make_node(site, Op::Var, {}, builder.claim(name, true), type);
    builder.block(site).axes.push_back(
        ir::Axis{variable, kind, domain.node(), value, site.span}.node());
    return variable;
  });
}

Value call_axis(const Call& call) {
  const std::string_view name = call.last_name();
  const ir::AxisKind kind = among(name, "spatial S")  ? ir::AxisKind::Spatial
                            : among(name, "reduce R") ? ir::AxisKind::Reduce
                            : name == "scan"          ? ir::AxisKind::Scan
                                                      : ir::AxisKind::Opaque;
  const ir::Nodes bounds = to_expressions(call, call.one_or_many(call.get(0, "dom")));
  if (bounds.empty() || bounds.size() > 2) {
    call.mismatch("an extent, or a start and a stop", call.get(0, "dom"));
  }
  ir::Range domain{bounds.size() == 2 ? bounds.front() : zero_like(bounds.back()), bounds.back()};
  match_types(domain.start, domain.stop);
  const Node value = to_expression(call, call.get(1, "binding"));
  // For a nested block's outer axes, TVM makes the domain `(v, 1)` where it means one point.
  if (value.is(Op::Var) && domain.start == value &&
      constant_distance(ir::int32(0), domain.stop) == 1) {
    domain.stop = value + 1;
  }
  const Value* dtype = call.find(2, "dtype");
  ir::Type type = dtype ? to_type(call, *dtype) : ir::kInt32;
  type.bits = type.is_integer() ? std::max(type.bits, domain.stop.type().bits) : type.bits;
  return define_axis(call, kind, domain, value, type);
}

Value call_remap(const Call& call) {
  const std::string_view kinds = call.text(call.get(0, "kinds")).text();
  const ir::Nodes values = to_expressions(call, call.items(call.get(1, "bindings")));
  if (kinds.size() != values.size() || kinds.find_first_not_of("SR") != std::string_view::npos) {
    call.fail("T.axis.remap needs an S or an R for each loop variable");
  }
  const std::vector<ir::Loop>& loops = Builder::current(call).loops;
  Values axes;
  for (const Node& value : values) {
    const auto loop = std::ranges::find(loops, value, &ir::Loop::variable);
    if (loop == loops.end()) {
      call.fail("T.axis.remap takes only the variables of enclosing loops");
    }
    axes.push_back(
        define_axis(call, kinds[axes.size()] == 'S' ? ir::AxisKind::Spatial : ir::AxisKind::Reduce,
                    {loop->start, loop->stop}, value, value.type()));
  }
  return axes.size() == 1 ? axes.front() : call.list(std::move(axes));
}

Node to_condition(const Site& site, const Value& value) {
  return as_integer(value) ? to_typed(site, ir::kBool, site.truth(value))
                           : to_expression(site, value);
}

Value call_where(const Call& call) {
  ir::Block& block = Builder::current(call).block(call);
  if (block.predicate) {
    call.fail("a block has only one T.where");
  }
  block.predicate = to_condition(call, call.get(0, "predicate"));
  return {};
}

/// `T.reads` and `T.writes`.
Value call_regions(const Call& call) {
  ir::Nodes regions;
  for (const Value& value :
       call.positional.size() == 1 ? call.one_or_many(call.positional[0]) : call.positional) {
    regions.push_back(to_region(call, value));
  }
  ir::Block& block = Builder::current(call).block(call);
  (call.last_name() == "reads" ? block.reads : block.writes) = ir::list(std::move(regions));
  return {};
}

Value call_block(const Call& call) {
  const Value* name = call.find(0, "name");
  return call.make<Frame>(Frame::Kind::Block, name ? call.text(*name) : ir::Name());
}

Value call_block_attr(const Call& call) {
  ir::Block& block = Builder::current(call).block(call);
  for (const Node& entry : to_attrs(call, call.get(0, "attrs"))) {
    set_attr(block.attrs, entry);
  }
  return {};
}

Value call_func_attr(const Call& call) {
  add_function_attrs(call, call.get(0, "attrs"), Builder::current(call).function);
  return {};
}

/// A subject that has no meaning in the IR, such as a variable that nothing defines, becomes 0.
Node attr_subject(const Call& call, const Value& value) {
  if (const BufferValue* buffer = as<BufferValue>(value)) {
    return buffer->buffer.ref;
  }
  const Node subject = to_data(call, value);
  const bool is_free =
      subject.is(Op::Var) && Builder::current(call).declared.contains(subject.name());
  return is_free || subject.is(Op::Opaque) || subject.is(Op::None) ? ir::int32(0) : subject;
}

Value call_attr(const Call& call) {
  Frame* frame = call.make<Frame>(Frame::Kind::Annotations);
  if (call.positional.size() == 1) {
    for (const Node& entry : to_attrs(call, call.get(0))) {
      frame->annotations.push_back({entry.name(), ir::int32(0), entry[0], {}, call.span});
    }
    return frame;
  }
  const Value* subject = call.find(0, "node");
  frame->annotations.push_back({call.text(call.get(1, "attr_key")),
                                attr_subject(call, subject ? *subject : Value()),
                                to_data(call, call.get(2, "value")),
                                {},
                                call.span});
  return frame;
}

/// The message may also be a list of parts, or an error's kind with such a list.
Value call_assert(const Call& call) {
  std::string message;
  if (const Value* given = call.find(1, "message")) {
    const Values parts = call.one_or_many(*given);
    for (const Value& part :
         parts.size() == 2 && as<Sequence>(parts[1]) ? call.items(parts[1]) : parts) {
      message += to_text(call, part);
    }
  }
  Builder::current(call).emit(make_node(
      call, Op::Assert, {to_condition(call, call.get(0, "condition"))}, ir::Name(message)));
  return call.make<Frame>(Frame::Kind::Annotations);
}

Value call_assume(const Call& call) {
  Builder::current(call).emit(
      make_node(call, Op::Assume, {to_condition(call, call.get(0, "cond"))}));
  return {};
}

/// `T.evaluate(0)` is how TVMScript writes an empty body.
Value call_evaluate(const Call& call) {
  const Value* value = call.find(0, "value");
  if (value && *value != Value(Integer{0})) {
    Builder::current(call).emit(make_node(call, Op::Evaluate, {to_expression(call, *value)}));
  }
  return {};
}

/// `T.bind(value)` and its older names, with a new variable or with `var`.
Value call_bind(const Call& call) {
  const Node value = to_expression(call, call.get(0, "value"));
  if (const Value* given = call.find(Call::kByKeyword, "var")) {
    const Node variable = to_expression(call, *given);
    Builder::current(call).emit(ir::Binding{variable, value, {}, call.span}.node());
    return call.make<Frame>(Frame::Kind::Annotations);
  }
  const Value* annotation = call.find(1, "type_annotation");
  const ir::Type type = annotation ? to_type(call, *annotation) : value.type();
  return call.make<Definition>([site = Site(call), value, type](ir::Name name) -> Value {
    Builder& builder = Builder::current(site);
    const Node variable = make_node(site, Op::Var, {}, builder.claim(name), type);
    builder.emit(ir::Binding{variable, value, {}, site.span}.node());
    return variable;
  });
}

Value call_macro(const Call& call) {
  return call.positional.empty()
             ? partial(call)
             : call.make<Macro>(call.object<UserFunction>(call.get(0), "a function"));
}

Value call_declined(const Call& call) { call.decline(call.callee.string()); }

} // namespace

void add_function_attrs(const Site& site, const Value& dictionary, ir::Function& function) {
  for (const auto& [key, value] : site.object<Dictionary>(dictionary, "a dictionary").entries) {
    // The name and the target are for whoever builds the function to say.
    if (!among(site.text(key).text(), "global_symbol target s_tir")) {
      set_attr(function.attrs, ir::attr(without_prefix(site.text(key)), to_data(site, value)));
    }
  }
}

void add_statement_calls(Library& library) {
  const auto add = [&](std::initializer_list<const char*> names, Handler handler) {
    for (const char* name : names) {
      library.callees[std::string("T.") + name] = handler;
    }
  };
  add({"serial", "parallel", "vectorized", "unroll", "thread_binding"}, call_loop);
  add({"grid"}, call_grid);
  add({"launch_thread"}, call_launch_thread);
  add({"axis.spatial", "axis.reduce", "axis.scan", "axis.opaque", "axis.S", "axis.R"}, call_axis);
  add({"axis.remap"}, call_remap);
  add({"where"}, call_where);
  add({"reads", "writes"}, call_regions);
  add({"block", "sblock"}, call_block);
  add({"init"}, [](const Call& call) -> Value { return call.make<Frame>(Frame::Kind::Init); });
  add({"block_attr", "sblock_attr"}, call_block_attr);
  add({"func_attr"}, call_func_attr);
  add({"attr"}, call_attr);
  add({"Assert"}, call_assert);
  add({"assume"}, call_assume);
  add({"evaluate"}, call_evaluate);
  add({"bind", "Bind", "LetStmt"}, call_bind);
  add({"macro", "inline"}, call_macro);
  add({"Range"}, [](const Call& call) { return call.tuple(call.positional); });
  add({"target", "func_name", "func_ret"}, [](const Call&) { return Value(); });
  // These define names, open scopes or decide types, so they cannot be kept as opaque calls.
  add({"env_thread", "realize", "allocate_const", "prefetch", "comm_reducer", "device_entry", "If",
       "Then", "Else", "While", "jit", "vscale"},
      call_declined);
}

} // namespace tirade::script
