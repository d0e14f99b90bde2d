#include "compiler/ir/walk.h"
#include "compiler/script/tir/expressions.h"
#include "corpus/case_reading/array.h"
#include "corpus/case_reading/reading.h"

#include <algorithm>

// Building a module, calling its functions, and asserting on the results.
namespace tirade::corpus {

using script::among;
using script::as;
using script::Call;
using script::Member;
using script::Site;
using script::Value;

namespace {

/// The buffers that the function may write, itself or through a view.
std::unordered_set<ir::Name> written_buffers(const ir::Node& function) {
  std::unordered_set<ir::Name> written;
  std::vector<std::pair<ir::Name, ir::Name>> aliases;
  ir::walk(function, [&](const ir::Node& node) {
    if (node.is(ir::Op::Store)) {
      written.insert(ir::Access::of(node).buffer.name());
    } else if (node.is(ir::Op::View) || node.is(ir::Op::Match)) {
      const ir::Node source = node.is(ir::Op::View)
                                  ? ir::View::of(node).source
                                  : ir::Region::of(ir::Match::of(node).region).buffer;
      aliases.emplace_back(ir::Buffer::of(node).name(), source.name());
    }
  });
  for (; !aliases.empty(); aliases.pop_back()) {
    if (written.contains(aliases.back().first)) {
      written.insert(aliases.back().second);
    }
  }
  return written;
}

/// One function of a built module.
class BuiltFunction : public script::Object {
public:
  BuiltFunction(size_t build, const ir::Node& function)
      : build_(build), function_(function), written_(written_buffers(function)) {}
  std::string describe() const override { return "a compiled function"; }

  Value call(const Call& call) override {
    ScriptCase& built = reading(call).builds[build_];
    const ir::Nodes params = ir::Function::of(function_).params;
    std::optional<size_t> run;
    try {
      run = add_run(call, params, built.test_case.inputs);
    } catch (const ir::Unsupported& error) {
      built.unknown_calls.push_back(error);
    }
    for (size_t index = 0; index < std::min(params.size(), call.positional.size()); ++index) {
      if (const Array* array = as<Array>(call.positional[index])) {
        array->storage->last_run = run && array->is_whole()
                                       ? std::optional(RunArgument{build_, *run, index})
                                       : std::nullopt;
        array->storage->is_stale |= written_.contains(ir::defined_name(params[index]));
      }
    }
    return {};
  }

private:
  /// Gives the run's number, unless it starts from values that an earlier run has changed. Such a
  /// repeat is run on the first values instead, and the script's claims are not about that.
  std::optional<size_t> add_run(const Call& call, const ir::Nodes& params,
                                std::vector<ir::Arguments>& inputs) const {
    if (call.positional.size() != params.size()) {
      call.decline("a call with " + std::to_string(call.positional.size()) + " arguments for " +
                   std::to_string(params.size()) + " parameters");
    }
    ir::Arguments arguments;
    std::unordered_map<const Storage*, bool> is_written;
    bool is_repeat = false;
    for (const Value& value : call.positional) {
      const ir::Node& param = params[arguments.size()];
      const bool is_scalar = param.is(ir::Op::Var) && param.type().is_number();
      const Array& array = is_scalar ? to_array(call, value, param.type().element())
                                     : call.object<Array>(value, "a tensor");
      // A case's arguments never overlap.
      const bool writes = written_.contains(ir::defined_name(param));
      const auto [use, is_first] = is_written.try_emplace(array.storage, writes);
      if (!is_first && (writes || use->second)) {
        call.decline("one tensor for two parameters, of which one is written");
      }
      is_repeat = is_repeat || array.storage->is_stale;
      const script::Setting first_values(array.storage->is_stale, false);
      arguments.push_back(array.values(call));
    }
    call.interpreter.spend(inputs.size(), call.span);
    const size_t run = std::ranges::find(inputs, arguments) - inputs.begin();
    if (!is_repeat || run == inputs.size()) {
      inputs.push_back(std::move(arguments));
    }
    return is_repeat ? std::nullopt : std::optional(inputs.size() - 1);
  }

  size_t build_;
  ir::Node function_;
  std::unordered_set<ir::Name> written_;
};

class BuiltModule : public script::Object {
public:
  std::string describe() const override { return "a compiled module"; }

  Value item(const Site& site, const Value& name) override {
    site.interpreter.spend(functions.size() / 16, site.span);
    const auto found =
        std::ranges::find(functions, site.text(name), [](auto& f) { return f.first; });
    return found == functions.end() ? entry(site) : found->second;
  }

  Value call(const Call& call) override { return entry(call)->call(call); }

  Value attribute(const Site& site, ir::Name name) override {
    return among(name.text(), "mod entry_func main")
               ? name.text() == "main" ? item(site, name) : this
               : Object::attribute(site, name);
  }

  Value method(const Call& call) override {
    if (among(call.callee.text(), "get_function time_evaluator")) {
      const Value& name = call.get(0, "func_name");
      return std::holds_alternative<ir::Name>(name) ? item(call, name) : this;
    }
    return call.callee.text() == "jit" ? this : Object::method(call);
  }

  /// Each under its key in the module, and under its own name.
  std::vector<std::pair<ir::Name, BuiltFunction*>> functions;

private:
  BuiltFunction* entry(const Site& site) const {
    const auto main =
        std::ranges::find(functions, ir::Name("main"), [](auto& f) { return f.first; });
    if (main == functions.end() && functions.size() != 2) {
      site.decline("a call of a function that the module does not have");
    }
    return (main == functions.end() ? functions.front() : *main).second;
  }
};

/// `build` and `compile`; and `lower`, which gives a module that can be built in turn.
Value call_build(const Call& call) {
  const Value& source = call.get(0, call.find(0, "inputs") ? "inputs" : "mod");
  const Value* second = call.find(1, "target");
  // The second parameter of 0.19's `build` is for tensor expressions.
  const Value* target = second && !as<script::Sequence>(*second) ? second : call.find(2, "target");
  BuiltModule* module = call.make<BuiltModule>();
  std::vector<Member> members = take_members(call, source);
  for (Member& member : members) {
    apply_contexts(call, member);
    if (target && call.last_name() != "lower") {
      apply_target(call, *target, member);
    }
    for (const char* keyword : {"pipeline", "relax_pipeline", "tir_pipeline", "params"}) {
      if (const Value* pipeline = call.find(Call::kByKeyword, keyword)) {
        apply_pipeline(call, *pipeline, member);
      }
    }
    if (!member.function) {
      reading(call).declined.push_back(member.doubts.front());
    } else if (member.is_graph) {
      return build_graphs(call, member);
    } else if (call.last_name() != "lower") {
      auto* function = call.make<BuiltFunction>(add_build(call, member), member.function);
      module->functions.emplace_back(member.key, function);
      module->functions.emplace_back(member.function.name(), function);
    }
  }
  return call.last_name() == "lower"
             ? reading(call).unbuilt.emplace_back(script::make_module(call, std::move(members)))
             : module;
}

/// A tensor whose values are not known stays an array, so that `copyfrom` can give it some.
Value call_tensor(const Call& call) {
  const Value& source = call.get(0, "arr");
  if (const auto* unknown = as<script::Unknown>(source)) {
    Array* array = make_array(call, new_tensor(call, ir::kFloat32, {}));
    array->escape(call, *unknown);
    return array;
  }
  Array& array = to_array(call, source);
  return call.last_name() == "from_dlpack" ? &array : array.copy(call, array.type());
}

Value call_empty(const Call& call) {
  const Value* dtype = call.find(1, "dtype");
  const ir::Type type = dtype ? script::to_type(call, *dtype) : ir::kFloat32;
  Shape shape = to_shape(call, call.get(0, "shape"));
  if (type.is_vector()) {
    shape.push_back(type.lanes);
  }
  return make_array(call,
                    new_tensor(call, to_dtype(call, ir::Name(to_string(type.element()))), shape));
}

/// Records that a buffer equals `expected` after a run, if `actual` is such a buffer.
bool claim_buffer(const Site& site, const Value& actual, const Value& expected, double rtol,
                  double atol) {
  const Array* result = as<Array>(actual);
  const Array* other = as<Array>(expected);
  if (!result || !result->is_whole() || !result->storage->last_run ||
      (other && other->storage->is_stale)) {
    return false;
  }
  const auto [build, run, parameter] = *result->storage->last_run;
  ScriptCase& built = reading(site).builds[build];
  // The script may have reshaped the result before comparing it.
  ir::Tensor claimed = built.test_case.inputs[run][parameter];
  const ir::Tensor wanted = to_array(site, expected).values(site, result->shape, claimed.type());
  std::ranges::copy(wanted.bytes(), claimed.bytes().begin());
  built.assertions.push_back({run, parameter, std::move(claimed), rtol, atol, site.span});
  return true;
}

/// Records the claim that one side, a run's result, equals the other. If we cannot compute that,
/// there is no claim to check, and nothing else is affected.
Value call_assertion(const Call& call) {
  const bool is_exact = !call.last_name().ends_with("allclose");
  const bool is_loose = call.last_name() == "allclose";
  const auto tolerance = [&](size_t position, const char* keyword, double usual) {
    const Value* given = call.find(position, keyword);
    return is_exact ? 0 : given ? call.real(*given) : usual;
  };
  try {
    const double rtol = tolerance(2, "rtol", is_loose ? 1e-5 : 1e-7);
    const double atol = tolerance(3, "atol",
                                  is_loose                                 ? 1e-8
                                  : call.callee.text().starts_with("tvm.") ? 1e-7
                                                                           : 0);
    const auto claim = [&](const Value& result, const Value& expected) {
      return claim_graph_result(call, result, expected, rtol, atol) ||
             claim_buffer(call, result, expected, rtol, atol);
    };
    if (!call.interpreter.doubt() && !claim(call.get(0, "actual"), call.get(1, "desired"))) {
      claim(call.get(1, "desired"), call.get(0, "actual"));
    }
  } catch (const ir::Unsupported&) {
    call.interpreter.spend(100, call.span);
  }
  return call.make<script::Unknown>("the outcome of a comparison", call.span);
}

} // namespace

size_t add_build(const Site& site, const Member& member) {
  std::vector<ScriptCase>& builds = reading(site).builds;
  ScriptCase made = to_case(member);
  site.interpreter.spend(builds.size() / 16 + member.function.size() / 16, site.span);
  const auto same = std::ranges::find_if(builds, [&](const ScriptCase& other) {
    return other.test_case.function == made.test_case.function &&
           other.test_case.recipe == made.test_case.recipe;
  });
  if (same == builds.end()) {
    builds.push_back(std::move(made));
    return builds.size() - 1;
  }
  if (same->unknown_calls.empty()) {
    same->unknown_calls = made.unknown_calls;
  }
  return same - builds.begin();
}

void add_run_calls(script::Library& library) {
  library.aliases.insert({{"tvm.nd", "tvm.runtime"},
                          {"tvm.runtime.ndarray", "tvm.runtime"},
                          {"tvm.driver", "tvm"},
                          {"tvm.tir.build", "tvm.build"},
                          {"tvm.tir.analysis.analysis", "tvm.tir.analysis"}});
  const script::Handler holds = [](const Call&) -> Value { return true; };
  library.callees.insert({
      {"tvm.build", call_build},
      {"tvm.compile", call_build},
      {"tvm.relax.build", call_build},
      {"tvm.lower", call_build},
      {"tvm.runtime.array", call_tensor},
      {"tvm.runtime.tensor", call_tensor},
      {"tvm.runtime.from_dlpack", call_tensor},
      {"tvm.runtime.empty", call_empty},
      {"np.testing.assert_allclose", call_assertion},
      {"np.testing.assert_array_equal", call_assertion},
      {"np.testing.assert_equal", call_assertion},
      {"np.array_equal", call_assertion},
      {"np.allclose", call_assertion},
      {"tvm.testing.assert_allclose", call_assertion},
      // Reports guard their build with these; whether they hold is for our own verifier to say.
      {"tvm.tir.analysis.verify_well_formed", holds},
      {"tvm.tir.analysis.verify_memory", holds},
  });
}

} // namespace tirade::corpus
