#include "cli/commands.h"
#include "cli/common.h"
#include "compiler/codegen/kernel.h"
#include "compiler/passes/pipeline.h"
#include "compiler/script/printer.h"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace tirade::cli {
namespace {

ir::Step step_for_pass(const std::string& name) {
  std::string known;
  for (const passes::Pass& pass : passes::all_passes()) {
    if (pass.name == name) {
      return {.name = name};
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", pass.name);
  }
  throw ir::InputError(fmt::format("there is no pass '{}'; the passes are {}", name, known));
}

/// What the command line says replaces what the script says.
void override_recipe(ir::Recipe& recipe, const CompileArguments& arguments) {
  if (!arguments.passes.empty()) {
    recipe.passes.clear();
    std::ranges::transform(arguments.passes, std::back_inserter(recipe.passes), step_for_pass);
  }
  if (!arguments.mcpu.empty()) {
    recipe.mcpu = arguments.mcpu;
    recipe.mattr.clear();
    codegen::check_cpu(recipe);
  }
}

/// Adds each pass to `trace` and, if asked, shows the function after it.
passes::Observer tracing(nlohmann::json& trace, bool prints, bool json) {
  return {.after = [&trace, prints, json](std::string_view pass, const ir::Node& function) {
    trace.push_back({{"pass", pass}, {"script", nullptr}});
    if (prints && json) {
      trace.back()["script"] = script::print(function);
    } else if (prints) {
      fmt::print(stderr, "# After {}\n{}\n", pass, script::print(function));
    }
  }};
}

codegen::Artifact artifact_named(std::string_view emit) {
  return emit == "llvm"  ? codegen::Artifact::LlvmIr
         : emit == "asm" ? codegen::Artifact::Assembly
                         : codegen::Artifact::SharedLibrary;
}

struct Compiled {
  std::string bytes;
  std::string declaration; ///< Of the C entry; empty for a script.
};

Compiled compile_case(const corpus::Case& test_case, const CompileArguments& arguments,
                      const passes::Observer& observer) {
  const ir::Recipe& recipe = test_case.recipe;
  if (arguments.emit == "script") {
    const auto run = arguments.passes.empty() ? passes::lower : passes::apply_recipe;
    return {script::print(run(test_case.function, recipe, observer, passes::all_passes()))};
  }
  const ir::Node lowered = passes::lower(test_case.function, recipe, observer);
  return {codegen::emit(lowered, recipe, artifact_named(arguments.emit)),
          codegen::c_declaration(lowered)};
}

} // namespace

int run_compile(const CompileArguments& arguments, bool json) {
  const bool is_library = arguments.emit == "so";
  std::string output = arguments.output;
  if (is_library && output.empty()) {
    output = std::filesystem::path(arguments.file).filename().replace_extension("so");
  }
  refuse_overwriting(arguments.file, output);
  corpus::Case test_case = read_main_case(arguments.file).test_case;
  override_recipe(test_case.recipe, arguments);

  nlohmann::json trace = nlohmann::json::array();
  const Compiled compiled = with_file(arguments.file, [&] {
    if (test_case.function.is(ir::Op::Module)) {
      throw ir::Unsupported("the built-in compiler does not take graphs");
    }
    return compile_case(test_case, arguments, tracing(trace, arguments.print_after_all, json));
  });
  if (!output.empty()) {
    corpus::write_file(output, compiled.bytes);
  }
  if (json) {
    print_json({{"file", arguments.file},
                {"emit", arguments.emit},
                {"output", text_or_null(output)},
                {"text", output.empty() ? nlohmann::json(compiled.bytes) : nlohmann::json()},
                {"declaration", text_or_null(compiled.declaration)},
                {"passes", trace}});
  } else if (is_library) {
    fmt::print("{}\n", compiled.declaration);
  } else if (output.empty()) {
    fmt::print("{}", compiled.bytes);
  }
  return kNothingFound;
}

} // namespace tirade::cli
