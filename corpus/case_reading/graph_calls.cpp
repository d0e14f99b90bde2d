#include "compiler/script/relax/values.h"
#include "corpus/case_reading/array.h"
#include "corpus/case_reading/reading.h"
#include "corpus/case_writing/graph_writer.h"

// Running a graph on Relax's virtual machine, and its constants.
namespace tirade::corpus {

using script::as;
using script::Call;
using script::Site;
using script::Value;
using script::Values;

namespace {

class GraphResult : public script::Object {
public:
  explicit GraphResult(RunArgument where) : position(where) {}
  std::string describe() const override { return "the result of a graph"; }
  Value method(const Call& call) override {
    return script::among(call.callee.text(), "numpy asnumpy copy astype view")
               ? this
               : Object::method(call);
  }

  RunArgument position;
};

class GraphFunction : public script::Object {
public:
  GraphFunction(size_t build, const ir::Node& module)
      : build_(build), parameters_(ir::graph::parameters_of(module).size()),
        type_(result_type_of(module)) {}
  std::string describe() const override { return "a compiled graph"; }

  Value call(const Call& call) override {
    ScriptCase& built = reading(call).builds[build_];
    try {
      ir::Arguments arguments;
      flatten(call, call.tuple(call.positional), arguments);
      if (arguments.size() != parameters_) {
        call.decline("a call with another number of arrays than the graph takes");
      }
      built.test_case.inputs.push_back(std::move(arguments));
    } catch (const ir::Unsupported& error) {
      built.unknown_calls.push_back(error);
      throw;
    }
    RunArgument next{build_, built.test_case.inputs.size() - 1, parameters_};
    return results(call, type_, next);
  }

private:
  static void flatten(const Site& site, const Value& value, ir::Arguments& arguments) {
    const script::Interpreter::Descent descent(site.interpreter, site.span, 8);
    if (!as<script::Sequence>(value)) {
      arguments.push_back(site.object<Array>(value, "a tensor").values(site));
      return;
    }
    for (const Value& field : site.items(value)) {
      flatten(site, field, arguments);
    }
  }

  static Value results(const Site& site, const ir::Node& type, RunArgument& next) {
    site.interpreter.spend(1, site.span);
    if (!type.is(ir::Op::TupleType)) {
      const Value result = site.make<GraphResult>(next);
      ++next.parameter;
      return result;
    }
    Values fields;
    for (const ir::Node& field : type.operands()) {
      fields.push_back(results(site, field, next));
    }
    return site.tuple(std::move(fields));
  }

  size_t build_;
  size_t parameters_;
  ir::Node type_;
};

/// Each graph that the script calls is the entry of a case of its own.
class GraphMachine : public script::Object {
public:
  explicit GraphMachine(script::Member built) : member_(std::move(built)) {}
  std::string describe() const override { return "a virtual machine"; }

  Value item(const Site& site, const Value& name) override {
    script::Member entered = member_;
    entered.function = member_.function.with_payload(site.text(name));
    const ir::Node entry = ir::graph::Module::of(entered.function).find(site.text(name));
    if (!entry || !entry.is(ir::Op::Graph)) {
      reading(site).declined.emplace_back("a call of a graph that the module lacks", site.span);
      site.decline(reading(site).declined.back().what());
    }
    return site.make<GraphFunction>(add_build(site, entered), entered.function);
  }

private:
  script::Member member_;
};

/// Python's numbers are 32 bits wide here.
Value call_constant(const Call& call) {
  const Value& value = call.get(0, "value");
  const ir::Type natural = to_array(call, value).type();
  const ir::Type usual = as<Array>(value) || natural.is_bool() ? natural
                         : natural.is_float()                  ? ir::kFloat32
                                                               : ir::kInt32;
  return script::graph_value(
      call,
      ir::graph::tensor_constant(to_array(call, value, dtype_argument(call, 1, usual)).values(call))
          .with_span(call.span));
}

} // namespace

Value build_graphs(const Site& site, const script::Member& member) {
  add_build(site, member);
  return site.make<GraphMachine>(member);
}

bool claim_graph_result(const Site& site, const Value& result, const Value& expected, double rtol,
                        double atol) {
  const GraphResult* found = as<GraphResult>(result);
  if (found) {
    const auto [build, run, parameter] = found->position;
    reading(site).builds[build].assertions.push_back(
        {run, parameter, to_array(site, expected).values(site), rtol, atol, site.span});
  }
  return found != nullptr;
}

void add_graph_calls(script::Library& library) {
  const script::Handler machine = [](const Call& call) { return call.get(0, "rt_mod"); };
  library.callees.insert({{"R.const", call_constant},
                          {"tvm.relax.VirtualMachine", machine},
                          {"tvm.runtime.vm.VirtualMachine", machine}});
}

} // namespace tirade::corpus
