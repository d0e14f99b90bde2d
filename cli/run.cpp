#include "cli/commands.h"
#include "cli/common.h"
#include "compiler/ir/graph/views.h"
#include "corpus/npz.h"
#include "oracles/failure.h"
#include "oracles/reference/inputs.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tirade::cli {
namespace {

constexpr size_t kMostPrintedElements = 64;

/// The values after a run, or the verdict that says why there are none.
struct Ran {
  std::optional<ir::Arguments> values;
  oracles::Verdict verdict = oracles::Verdict::Pass;
  std::string message = {};
  ir::Span span = {};
};

/// The arrays of the archive, by name. Those that it lacks come from the script, or are zeros.
ir::Arguments arguments_from(const std::string& archive, const corpus::Case& test_case) {
  const ir::Nodes params = ir::graph::parameters_of(test_case.function);
  std::vector<std::optional<ir::Tensor>> given(params.size());
  for (corpus::NamedTensor& array : corpus::read_npz(archive)) {
    const auto param = std::ranges::find(params, ir::Name(array.name), ir::defined_name);
    if (param == params.end()) {
      throw ir::InputError("the program has no parameter '" + array.name + "'");
    }
    given[param - params.begin()] = std::move(array.value);
  }
  return reference::complete_arguments(test_case.function, given,
                                       test_case.inputs.empty() ? ir::Arguments()
                                                                : test_case.inputs.front());
}

Ran not_runnable(const oracles::Expectation& expectation) {
  const oracles::Judgement judgement = oracles::judge_unrunnable(expectation);
  return {std::nullopt, judgement.verdict, judgement.message, expectation.problem->span};
}

Ran run_on_reference(const corpus::Case& test_case) {
  const oracles::Expectation expectation = oracles::expect(test_case, {});
  if (expectation.status == reference::Status::Unstable &&
      !expectation.runs.front().parameters.empty()) {
    fmt::print(stderr, "note: a compiler may give other results: {}\n",
               printable(not_runnable(expectation).message));
  } else if (expectation.status != reference::Status::Finished) {
    return not_runnable(expectation);
  }
  return {oracles::values_of(expectation.runs.front())};
}

Ran run_on_target(const corpus::Case& test_case, const std::string& spec) {
  const auto target = oracles::open_target(spec);
  const oracles::Expectation expectation =
      oracles::expect(test_case, {.semantics = target->info().semantics});
  // A program that only outlasts the reference, or depends on rounding, is safe enough in a worker.
  const bool is_too_hard = expectation.status == reference::Status::OutOfFuel ||
                           expectation.status == reference::Status::Unstable;
  if (expectation.status != reference::Status::Finished && !is_too_hard) {
    return not_runnable(expectation);
  }
  const oracles::Job job =
      oracles::job_for(test_case, {.valid = true, .fuel_used = expectation.fuel_used});
  if (!job.runs) {
    throw oracles::TargetUnavailable("this machine cannot run code for the script's CPU");
  }
  oracles::Outcome outcome =
      target->execute(std::array{oracles::with_more_room(job)}, oracles::Route::Alone).front();
  if (outcome.ending == oracles::Ending::Done) {
    return {std::move(outcome.outputs.front())};
  }
  if (outcome.phase == oracles::Phase::Run) {
    return {std::nullopt,
            is_too_hard ? oracles::Verdict::Inconclusive : oracles::Verdict::Miscompile,
            "the compiled code failed: " + oracles::failure_message(outcome)};
  }
  const oracles::Judgement judgement =
      oracles::judge_failed_compile(test_case, outcome, expectation.valid);
  return {std::nullopt, judgement.verdict, judgement.message};
}

nlohmann::json elements_of(const ir::Tensor& tensor, size_t most) {
  nlohmann::json elements = nlohmann::json::array();
  const ir::Type type = tensor.type();
  for (size_t index = 0; index < std::min(tensor.size(), most); ++index) {
    elements.push_back(type.is_float()  ? nlohmann::json(tensor.real(index))
                       : type.is_bool() ? nlohmann::json(tensor.integer(index) != 0)
                       : type.is_signed()
                           ? nlohmann::json(tensor.integer(index))
                           : nlohmann::json(static_cast<uint64_t>(tensor.integer(index))));
  }
  return elements;
}

void print_buffer(const corpus::NamedTensor& buffer) {
  const ir::Tensor& value = buffer.value;
  std::string text;
  for (const nlohmann::json& element : elements_of(value, kMostPrintedElements)) {
    text += " " + (element.is_number_float() ? fmt::format("{:.9g}", element.get<double>())
                                             : element.dump());
  }
  fmt::print("{}: {}[{}] ={}{}\n", printable(buffer.name), ir::to_string(value.type()),
             fmt::join(value.shape(), ", "), text,
             value.size() > kMostPrintedElements ? " ..." : "");
}

void report_buffers(const std::vector<corpus::NamedTensor>& buffers, const RunArguments& arguments,
                    bool json) {
  const bool saves = !arguments.output.empty();
  if (saves) {
    with_file(arguments.output, [&] { corpus::write_npz(arguments.output, buffers); });
  }
  if (json) {
    nlohmann::json described = nlohmann::json::object();
    for (const auto& [name, value] : buffers) {
      described[name] = {{"dtype", ir::to_string(value.type())}, {"shape", value.shape()}};
      if (!saves) {
        described[name]["values"] = elements_of(value, value.size());
      }
    }
    print_json({{"file", arguments.file}, {"ran", true}, {"outputs", described}});
  } else if (!saves) {
    std::ranges::for_each(buffers, print_buffer);
  }
}

} // namespace

int run_run(const RunArguments& arguments, bool json) {
  refuse_overwriting(arguments.file, arguments.output);
  refuse_overwriting(arguments.inputs, arguments.output);
  corpus::Case test_case = read_main_case(arguments.file).test_case;
  if (!arguments.inputs.empty() && !ir::verify(test_case.function)) {
    test_case.inputs = {
        with_file(arguments.inputs, [&] { return arguments_from(arguments.inputs, test_case); })};
  }
  const Ran ran = with_file(arguments.file, [&] {
    oracles::supply_inputs(test_case, {});
    test_case.inputs.resize(std::min<size_t>(test_case.inputs.size(), 1));
    return arguments.target == "reference" ? run_on_reference(test_case)
                                           : run_on_target(test_case, arguments.target);
  });
  if (!ran.values) {
    report_error(fmt::format("{}: {}: {}", corpus::locate(arguments.file, ran.span),
                             to_string(ran.verdict), ran.message),
                 false);
    if (json) {
      print_json({{"file", arguments.file},
                  {"ran", false},
                  {"verdict", to_string(ran.verdict)},
                  {"message", ran.message}});
    }
    return is_finding(ran.verdict) ? kFinding : kBadInput;
  }
  std::vector<corpus::NamedTensor> buffers;
  const ir::Nodes params = ir::graph::parameters_of(test_case.function);
  for (size_t index = 0; index < params.size(); ++index) {
    if (params[index].is(ir::Op::Buffer) && !test_case.function.is(ir::Op::Module)) {
      buffers.push_back({ir::defined_name(params[index]).string(), (*ran.values)[index]});
    }
  }
  for (size_t index = params.size(); index < ran.values->size(); ++index) {
    buffers.push_back(
        {ir::graph::result_name(index - params.size()).string(), (*ran.values)[index]});
  }
  report_buffers(buffers, arguments, json);
  return kNothingFound;
}

} // namespace tirade::cli
