#include "corpus/case_writer.h"

#include "compiler/ir/graph/views.h"
#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/python/literals.h"
#include "compiler/script/python/text.h"
#include "compiler/script/recipe_names.h"
#include "corpus/case_writing/array_writer.h"
#include "corpus/case_writing/graph_writer.h"
#include "corpus/case_writing/recipe_writer.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <set>

namespace tirade::corpus {
namespace {

constexpr const char* kScriptNames[] = {
    "np",      "tvm",        "T",      "ml_dtypes",    "ctypes",       "mmap", "sys",   "guarded",
    "margins", "subprocess", "tirade", "faulthandler", "SystemExit",   "I",    "R",     "relax",
    "Module",  "vm",         "out",    "target",       "RuntimeError", "all",  "tuple", "str",
    "max",     "float",      "range",  "sch",          "mod",          "lib"};

constexpr std::string_view kGuardedTensor = R"(margins = []


def guarded(shape, dtype, size):
    """A tensor of `size` bytes between margins of junk, and those between unreadable pages."""
    page, padded = mmap.PAGESIZE, max(-(-size // 64) * 64, 64)
    end = page + -(-padded // page) * page
    raw = np.frombuffer(mmap.mmap(-1, end + page), "uint8")
    raw[:] = 0xA5
    for start in (raw.ctypes.data, raw.ctypes.data + end):
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(start), ctypes.c_size_t(page), 0)
    margins.extend([raw[page : end - padded], raw[end - padded + size : end]])
    return tvm.{}(raw[end - padded : end])._create_view(shape, dtype)


)";

/// The lines, in a script that ends with success if they raise this error.
std::string excused(std::string_view lines, std::string_view error, std::string_view reason) {
  return fmt::format("try:\n{}except {}:\n    raise SystemExit(0)  # {}\n", script::indented(lines),
                     error, reason);
}

/// Rounds a tolerance up to three digits.
double short_tolerance(double tolerance) {
  return tolerance > 0 ? std::strtod(fmt::format("{:.2e}", tolerance * 1.005).c_str(), nullptr) : 0;
}

bool ends_with_pipeline(const std::vector<ir::Step>& passes) {
  return !passes.empty() && passes.back().name.text() == script::kTargetPipeline;
}

std::vector<ir::Step> ported_passes(std::vector<ir::Step> passes, script::Dialect dialect) {
  if (ends_with_pipeline(passes) && dialect == script::Dialect::Tvm19) {
    passes.back() = {script::kNamedPipeline, {ir::string_constant("zero")}};
  }
  return passes;
}

class CaseWriter {
public:
  CaseWriter(const Case& test_case, const ScriptOptions& options)
      : case_(test_case), options_(options), words_(script::spelling(options.dialect)),
        program_(script::ported(test_case.function, options.dialect)),
        params_(ir::graph::parameters_of(program_)) {
    for (const char* name : kScriptNames) {
      names_.reserve(name);
    }
  }

  std::string write() {
    std::string body = definition() + "\n\n";
    body += schedule();
    body += build();
    body += runs();
    const bool has_record = !options_.dependencies.empty() || !options_.known.empty();
    const std::string comment = script::comment_lines(options_.comment);
    // A comment that touched the block could be taken for a part of it.
    return (has_record ? write_record(options_.dependencies, options_.known) : "") +
           (has_record && !comment.empty() ? "\n" : "") + comment + head() + "\n\n" + body;
  }

private:
  std::string head() const {
    std::string text;
    if (!options_.tirade_target.empty()) {
      text = fmt::format(
          "import subprocess\nimport sys\n\n"
          "# Tirade reads the rest of this file, which therefore needs no TVM.\n"
          "sys.exit(subprocess.call([\"tirade\", \"check\", __file__, \"--target\", {}]))\n\n",
          script::quote(options_.tirade_target));
    }
    const bool has_deadline = options_.deadline_seconds > 0;
    const bool has_runs = !case_.inputs.empty();
    const bool has_margins = has_runs && options_.checks_margins;
    text +=
        fmt::format("{}{}{}{}", has_margins ? "import ctypes\n" : "",
                    has_deadline ? "import faulthandler\n" : "", has_margins ? "import mmap\n" : "",
                    has_margins || has_deadline ? "\n" : "");
    text += fmt::format("{}{}import tvm\n", needs_bfloat16() ? "import ml_dtypes\n" : "",
                        has_runs ? "import numpy as np\n" : "");
    if (is_graph()) {
      text += "from tvm import relax\nfrom tvm.script import ir as I\nfrom tvm.script import relax "
              "as R\n";
    }
    if (!is_graph() || uses_loop_level_) {
      text += fmt::format("from tvm.script import {} as T\n", words_.package);
    }
    if (has_deadline) {
      text += fmt::format("\nfaulthandler.dump_traceback_later({}, exit=True)\n",
                          options_.deadline_seconds);
    }
    return text;
  }

  bool is_graph() const { return program_.is(ir::Op::Module); }

  bool needs_bfloat16() const {
    return std::ranges::any_of(
               options_.expectations,
               [](const Expectation& e) { return e.value.type() == ir::kBFloat16; }) ||
           std::ranges::any_of(case_.inputs, [](const ir::Arguments& run) {
             return std::ranges::count(run, ir::kBFloat16, &ir::Tensor::type) > 0;
           });
  }

  std::string definition() {
    std::string text = script::print(case_.function, options_.dialect);
    // Python compiles no more than 20 nested loops, but TVM's parser takes them from a string.
    const bool is_deep = text.contains("\n" + std::string(size_t{4} * 19, ' '));
    uses_loop_level_ = text.contains("T.");
    if (is_deep || (!is_graph() && !names_.reserve(program_.name()))) {
      module_ = names_.fresh("function").string();
      text = fmt::format("{} = tvm.script.from_source(r'''\n{}''')\n", module_, text);
    } else {
      module_ = is_graph() ? "Module" : program_.name().string();
    }
    return options_.runs
               ? text
               : excused(text, "tvm.error.DiagnosticError", "A diagnostic is the right answer.");
  }

  std::string schedule() {
    if (case_.recipe.schedule.empty()) {
      return {};
    }
    const std::string package = fmt::format("tvm.{}", words_.schedule_package);
    const std::string first = fmt::format("sch = {}.Schedule({})\n", package, module_);
    module_ = "sch.mod";
    return first +
           excused(schedule_lines(case_.recipe.schedule, options_.dialect, names_),
                   package + ".ScheduleError", "TVM may refuse a schedule.") +
           "\n";
  }

  std::string build() {
    std::string lines;
    std::vector<ir::Step> passes = ported_passes(case_.recipe.passes, options_.dialect);
    const bool has_pipeline = ends_with_pipeline(passes);
    const bool is_old = options_.dialect == script::Dialect::Tvm19;
    passes.resize(passes.size() - (has_pipeline ? 1 : 0));
    if (!passes.empty() && case_.recipe.schedule.empty() && !is_graph()) {
      module_ =
          fmt::format("tvm.IRModule({{{}: {}}})", script::quote(program_.name().text()), module_);
    }
    for (const ir::Step& pass : passes) {
      lines += fmt::format("mod = {}({})\n",
                           pass_expression(pass, options_.dialect, !options_.tirade_target.empty()),
                           module_);
      module_ = "mod";
    }
    const std::string target = target_expression(case_.recipe);
    if (has_pipeline) {
      lines += fmt::format("target = {}\nlib = tvm.compile({}, target, "
                           "relax_pipeline=relax.get_default_pipeline(target))\n",
                           target.starts_with('"') ? "tvm.target.Target(" + target + ")" : target,
                           module_);
    } else {
      lines += fmt::format("lib = {}.{}({}, target={})\n", is_graph() && is_old ? "relax" : "tvm",
                           words_.compile, module_, target);
    }
    const std::string context = context_expression(case_.recipe, options_.dialect);
    return context.empty() ? lines : fmt::format("with {}:\n{}", context, script::indented(lines));
  }

  std::string runs() {
    if (case_.inputs.empty()) {
      return {};
    }
    std::string text;
    if (!options_.runs) {
      text =
          "raise SystemExit(0)  # The run that follows is for the record, and must not happen.\n\n";
    }
    if (options_.checks_margins) {
      text += fmt::format(kGuardedTensor, words_.from_dlpack);
    }
    text += is_graph() ? "vm = relax.VirtualMachine(lib, tvm.cpu())\n" : "";
    for (const ir::Node& param : params_) {
      std::string name = ir::defined_name(param).string();
      std::ranges::transform(name, name.begin(),
                             [](char c) { return c >= 'A' && c <= 'Z' ? c | 0x20 : c; });
      variables_.push_back(names_.fresh(script::to_identifier(name)).string());
    }
    if (is_graph()) {
      const std::vector<std::string> results = graph_results(program_);
      variables_.insert(variables_.end(), results.begin(), results.end());
    }
    for (size_t number = 0; number < case_.inputs.size(); ++number) {
      text += (number > 0 ? "\n" : "") + run(number);
    }
    return text +
           (options_.expects_assertion ? "raise SystemExit(\"the assertion did not fail\")\n" : "");
  }

  /// The array itself if it is short; else a variable, whose definition goes to `lines`.
  std::string array(const ir::Tensor& tensor, const std::string& hint, std::string& lines,
                    bool needs_name = false) {
    const ArrayText text = array_text(tensor);
    if (text.is_short() && !needs_name) {
      return text.expression;
    }
    const auto [entry, is_new] = helpers_.try_emplace(hint);
    entry->second = is_new ? names_.fresh(hint).string() : entry->second;
    lines += text.assigned_to(entry->second);
    return entry->second;
  }

  std::string argument(const ir::Tensor& value, size_t parameter, std::string& lines) {
    const ir::Node& param = params_[parameter];
    if (param.is(ir::Op::Var) && value.shape().empty()) {
      // TVM passes every integer as an int64.
      return value.type() == ir::kUInt64 ? std::to_string(value.integer(0))
                                         : script::number_literal(value, 0);
    }
    const std::string& variable = variables_[parameter];
    const std::string source = array(value, variable + "_np", lines);
    const int64_t lanes = param.is(ir::Op::Buffer) ? ir::Buffer::of(param).element_type().lanes : 1;
    std::vector<int64_t> shape = value.shape();
    const bool has_lanes = lanes > 1 && !shape.empty() && shape.back() == lanes;
    shape.resize(shape.size() - (has_lanes ? 1 : 0));
    const std::string layout = fmt::format(
        "{}, \"{}\"", shape_literal(shape),
        script::type_name(value.type().with_lanes(has_lanes ? lanes : 1), options_.dialect));
    if (options_.checks_margins) {
      lines += fmt::format("{} = guarded({}, {}).copyfrom({})\n", variable, layout,
                           value.bytes().size(), source);
    } else if (has_lanes) {
      lines +=
          fmt::format("{} = tvm.{}({}).copyfrom({})\n", variable, words_.empty, layout, source);
    } else {
      lines += fmt::format("{} = tvm.{}({})\n", variable, words_.tensor, source);
    }
    return variable;
  }

  std::string run(size_t number) {
    const ir::Arguments& values = case_.inputs[number];
    ir::ensure(values.size() == params_.size(), "case-argument-count");
    std::string lines;
    std::vector<std::string> arguments;
    for (size_t parameter = 0; parameter < values.size(); ++parameter) {
      arguments.push_back(argument(values[parameter], parameter, lines));
    }
    // 0.19 exports a lone function under no name of its own.
    const bool by_name = options_.dialect != script::Dialect::Tvm19;
    const std::string call =
        is_graph() ? fmt::format("out = vm[{}]({})\n", script::quote(program_.name().text()),
                                 graph_arguments(program_, arguments))
                   : fmt::format("lib{}({})\n",
                                 by_name ? "[" + script::quote(program_.name().text()) + "]" : "",
                                 script::join(arguments));
    lines += options_.expects_assertion
                 ? excused(call, "RuntimeError", "The program's assertion must fail.")
                 : call;
    if (options_.checks_margins) {
      lines +=
          "assert all((margin == 0xA5).all() for margin in margins), \"a write out of bounds\"\n";
    }
    for (const Expectation& expectation : options_.expectations) {
      const size_t position = expectation.parameter;
      const bool is_array = position < params_.size()
                                ? params_[position].is(ir::Op::Buffer)
                                : position < variables_.size() && !variables_[position].empty();
      if (expectation.run == number && is_array) {
        lines += assertion(expectation);
      }
    }
    return lines;
  }

  std::string assertion(const Expectation& expectation) {
    const std::string& variable = variables_[expectation.parameter];
    const size_t results_before = expectation.parameter - params_.size();
    const std::string stem =
        expectation.parameter < params_.size() ? variable : std::to_string(results_before);
    const ir::Tensor& value = expectation.value;
    ir::Tensor compared(ir::kBool, value.shape());
    ir::Tensor tolerance(ir::kFloat64, value.shape());
    std::set<double> levels;
    bool skips_some = false;
    for (size_t index = 0; index < value.size(); ++index) {
      const double allowed = expectation.tolerance.empty() ? 0 : expectation.tolerance.at(index);
      skips_some = skips_some || !std::isfinite(allowed);
      if (std::isfinite(allowed)) {
        compared.set_integer(index, 1);
        tolerance.set_real(index, *levels.insert(short_tolerance(allowed)).first);
      }
    }
    std::string lines;
    // A graph's result may be wrong in its very shape or dtype.
    if (expectation.parameter >= params_.size()) {
      lines = fmt::format("assert (tuple({0}.shape), str({0}.dtype)) == ({1}, \"{2}\")\n", variable,
                          shape_literal(value.shape()), to_string(value.type()));
    }
    if (levels.empty()) {
      return lines;
    }
    const bool is_exact = *levels.rbegin() == 0;
    const bool is_bfloat = value.type() == ir::kBFloat16;
    std::string suffix = is_bfloat || !is_exact ? ".astype(\"float64\")" : "";
    const std::string mask =
        skips_some ? "[" + array(compared, "compared_" + stem, lines, true) + "]" : "";
    suffix += mask;
    const std::string sides =
        fmt::format("{}.numpy(){}{}, {}{}", variable, is_bfloat ? ".view(ml_dtypes.bfloat16)" : "",
                    suffix, array(value, "expected_" + stem, lines, true), suffix);
    if (is_exact) {
      return lines + fmt::format("np.testing.assert_array_equal({})\n", sides);
    }
    if (levels.size() == 1) {
      return lines + fmt::format("np.testing.assert_allclose({}, rtol=0, atol={})\n", sides,
                                 *levels.begin());
    }
    const std::string atol = array(tolerance, "tolerance_" + stem, lines, true) + mask;
    return lines + fmt::format("assert np.allclose({}, 0, {}, equal_nan=True), {}.numpy()\n", sides,
                               atol, variable);
  }

  const Case& case_;
  const ScriptOptions& options_;
  const script::Spelling& words_;
  ir::Node program_;
  ir::Nodes params_;
  ir::NameSupply names_;
  /// The expression for the function or module, as far as the script has taken it.
  std::string module_;
  bool uses_loop_level_ = false;
  /// For each parameter its tensor's name, and then the expression for each result of a graph.
  std::vector<std::string> variables_;
  std::unordered_map<std::string, std::string> helpers_;
};

} // namespace

std::string write_case(const Case& test_case, const ScriptOptions& options) {
  return CaseWriter(test_case, options).write();
}

Case as_written(Case test_case, script::Dialect dialect) {
  test_case.function = script::ported(test_case.function, dialect);
  test_case.recipe.passes = ported_passes(std::move(test_case.recipe.passes), dialect);
  number_results(test_case.recipe.schedule);
  return test_case;
}

} // namespace tirade::corpus
