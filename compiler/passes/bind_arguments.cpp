#include "compiler/passes/buffers.h"
#include "compiler/passes/indices.h"

// Arguments are row-major and start at their pointers; `compiler/codegen` checks their types and
// shapes. What a parameter says beyond that, its strides and its offset, is settled here: a symbol
// takes the argument's value, and anything else must agree with it.
namespace tirade::passes {
namespace {

class ArgumentBinder {
public:
  explicit ArgumentBinder(const Nodes& params) {
    for (const Node& param : params) {
      for (const Node& value : param.is(Op::Var) ? Nodes{param} : Buffer::of(param).shape) {
        if (value.is(Op::Var)) {
          defined_.insert(value.name());
        }
      }
    }
  }

  /// The parameter without its layout.
  Node bind(const Node& param) {
    if (param.is(Op::Var) || is_dense(Buffer::of(param))) {
      return param;
    }
    Buffer buffer = Buffer::of(param);
    const Nodes declared = std::exchange(buffer.strides, {});
    const Node offset = std::exchange(buffer.offset, int32(0));
    const Node is_vacant = eq(element_count(buffer), 0);
    const Nodes actual = strides_of(buffer);
    const std::string subject = "argument " + buffer.name().string() + " must have the declared ";
    for (size_t axis = 0; axis < declared.size(); ++axis) {
      // A stride that no step is taken along may be anything.
      const Node is_unused = logical_or(is_vacant, eq(buffer.shape[axis], 1));
      settle(declared[axis], actual[axis], is_unused, subject + "strides");
    }
    if (!is_constant(offset, 0)) {
      settle(offset, int64(0), is_vacant, subject + "offset");
    }
    return buffer.node();
  }

  Node prologue(const Nodes& params) const {
    if (mentions_any(list(params), symbols_)) {
      throw Unsupported("a parameter's extent that is computed from a stride or an offset");
    }
    return seq({seq(bindings_), seq(checks_)});
  }

private:
  void settle(const Node& declared, const Node& actual, const Node& excused, Name message) {
    if (declared.is(Op::Var) && defined_.insert(declared.name()).second) {
      symbols_.insert(declared.name());
      bindings_.push_back(bind_variable(declared, converted(declared.type(), actual)));
    } else if (converted(kInt64, declared) != actual) {
      checks_.push_back(
          assertion(logical_or(excused, eq(converted(kInt64, declared), actual)), message));
    }
  }

  NameSet defined_, symbols_;
  Nodes bindings_, checks_;
};

} // namespace

Node bind_arguments(const Node& node) {
  Function function = Function::of(node);
  ArgumentBinder binder(function.params);
  const Node declared = list(function.params);
  const Node dense = map_operands(declared, [&](const Node& param) { return binder.bind(param); });
  if (dense.same(declared)) {
    return node;
  }
  function.params = dense.operands();
  function.body = seq({binder.prologue(function.params), function.body});
  return function.node();
}

} // namespace tirade::passes
