#include "corpus/case_reader.h"

#include "compiler/script/relax/values.h"
#include "corpus/case_reading/array.h"
#include "corpus/case_reading/reading.h"
#include "corpus/case_writing/recipe_writer.h"
#include "corpus/files.h"

#include <algorithm>
#include <filesystem>

namespace tirade::corpus {
namespace {

const script::Library& case_library() {
  static const script::Library library = [] {
    script::Library made;
    add_numpy_calls(made);
    add_random_calls(made);
    add_file_calls(made);
    add_schedule_calls(made);
    add_pass_calls(made);
    add_run_calls(made);
    add_graph_calls(made);
    return made;
  }();
  return library;
}

/// For a script that builds nothing: each function, as far as the script took it.
std::vector<script::Member> unbuilt_members(script::Interpreter& interpreter) {
  std::vector<script::Member> members;
  std::unordered_set<ir::Node> taken;
  for (script::Object* module : interpreter.state<Reading>().unbuilt) {
    for (const script::Member& member : script::as<script::Module>(module)->members) {
      members.push_back(member);
      if (member.function) {
        taken.insert(member.function);
      }
    }
  }
  for (const script::Member& member : script::defined_functions(interpreter)) {
    if (!member.function || taken.insert(member.function).second) {
      members.push_back(member);
    }
  }
  return members;
}

} // namespace

std::vector<script::Member> take_members(const script::Site& site, const script::Value& module) {
  Reading& state = reading(site);
  if (const auto* unknown = script::as<script::Unknown>(module)) {
    state.declined.push_back(unknown->error());
  }
  const auto& taken = site.object<script::Module>(module, "a function or a module");
  site.interpreter.spend(state.unbuilt.size() / 16, site.span);
  std::erase_if(state.unbuilt, [&](const script::Object* other) {
    return other == &taken || other == taken.origin;
  });
  return script::linked(std::move(script::make_module(site, taken.members)->members));
}

ScriptCase to_case(const script::Member& member) {
  ScriptCase result{{member.function, {}, member.recipe}, {}, member.doubts, member.dialect};
  number_results(result.test_case.recipe.schedule);
  return result;
}

std::vector<ScriptCase> read_cases(std::string_view text, const std::string& folder) {
  script::Interpreter interpreter(
      {&case_library(), &script::tir_library(), &script::relax_library()});
  Reading& state = interpreter.state<Reading>();
  state.folder = folder;
  interpreter.run_tests(interpreter.run(text));
  if (std::ranges::all_of(state.builds,
                          [](const ScriptCase& read) { return read.test_case.inputs.empty(); })) {
    script::decline_other_levels(interpreter);
  }
  std::vector<ScriptCase> cases = std::move(state.builds);
  if (cases.empty()) {
    for (const script::Member& member : unbuilt_members(interpreter)) {
      if (member.function) {
        cases.push_back(to_case(member));
      } else {
        state.declined.insert(state.declined.begin(), member.doubts.front());
      }
    }
  }
  if (cases.empty()) {
    state.declined.empty() ? script::report_no_function()
                           : throw ir::Unsupported(state.declined.front());
  }
  const auto called = std::ranges::find_if(cases, [](const ScriptCase& read) {
    return !read.test_case.inputs.empty() || !read.unknown_calls.empty();
  });
  if (called != cases.end()) {
    std::rotate(cases.begin(), called, called + 1);
  }
  // What the script built and we could not follow may be its whole point.
  std::vector<ir::Unsupported>& unknown = cases.front().unknown_calls;
  unknown.insert(unknown.end(), state.declined.begin(), state.declined.end());
  return cases;
}

std::vector<ScriptCase> read_case_file(const std::string& path) {
  return read_cases(read_file(path), std::filesystem::absolute(path).parent_path());
}

} // namespace tirade::corpus
