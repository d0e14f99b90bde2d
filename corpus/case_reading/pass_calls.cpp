#include "compiler/ir/build.h"
#include "compiler/script/recipe_names.h"
#include "compiler/script/tir/expressions.h"
#include "corpus/case_reading/reading.h"

#include <algorithm>

// Passes, and the options that a `PassContext` or a `Target` gives to a build.
namespace tirade::corpus {

using script::among;
using script::as;
using script::Call;
using script::Member;
using script::Site;
using script::Value;

namespace {

/// One pass, or a `Sequential`. It ends where one is not known.
class Passes : public script::Object {
public:
  std::string describe() const override { return "a pass"; }

  Value call(const Call& call) override {
    script::Module* result = script::make_module(call, take_members(call, call.get(0)));
    for (Member& member : result->members) {
      call.interpreter.spend(steps.size(), call.span);
      member.recipe.passes.insert(member.recipe.passes.end(), steps.begin(), steps.end());
      apply_contexts(call, member);
      if (doubt) {
        member.doubts.push_back(*doubt);
      }
      if (std::ranges::count(steps, ir::Name(script::kTargetPipeline), &ir::Step::name) != 0) {
        call.decline("a target's pipeline, applied outside the build");
      }
    }
    return reading(call).unbuilt.emplace_back(result);
  }

  std::vector<ir::Step> steps;
  std::optional<ir::Unsupported> doubt;
};

/// A `PassContext` or a `Target`, as a member with options and no function.
class Context : public script::Object {
public:
  std::string describe() const override { return "a context"; }
  void enter(const Site& site) override { reading(site).contexts.push_back(options); }
  void leave(const Site& site) override { reading(site).contexts.pop_back(); }

  Member options;
};

void merge_options(const Member& options, Member& member) {
  const ir::Recipe& from = options.recipe;
  ir::Recipe& to = member.recipe;
  if (from.opt_level || !from.disabled_passes.empty() || !from.config.empty()) {
    to.opt_level = from.opt_level;
    to.disabled_passes = from.disabled_passes;
    to.config = from.config;
  }
  if (from.llvm_opt_level || !from.mcpu.empty() || !from.mattr.empty()) {
    to.llvm_opt_level = from.llvm_opt_level;
    to.mcpu = from.mcpu;
    to.mattr = from.mattr;
  }
  member.doubts.insert(member.doubts.end(), options.doubts.begin(), options.doubts.end());
}

/// Runs `read`; if that declines, the member is in doubt.
template <class Read> void read_or_doubt(Member& member, const Read& read) {
  try {
    read();
  } catch (const ir::Unsupported& error) {
    member.doubts.push_back(error);
  }
}

int optimization_level(const Site& site, const Value& value) {
  const int64_t level =
      site.integer(site.interpreter.call(script::Path{"int"}, {value}, site.span));
  if (level < 0 || level > 9) {
    site.decline("the optimization level " + std::to_string(level));
  }
  return static_cast<int>(level);
}

std::vector<std::string_view> split_words(std::string_view text, char separator) {
  std::vector<std::string_view> words;
  for (size_t start = 0, stop = 0; start < text.size(); start = stop + 1) {
    stop = std::min(text.find(separator, start), text.size());
    if (stop > start) {
      words.push_back(text.substr(start, stop - start));
    }
  }
  return words;
}

void set_target_option(const Site& site, std::string_view key, const Value& value,
                       ir::Recipe& recipe) {
  if (key == "opt-level") {
    recipe.llvm_opt_level = optimization_level(site, value);
  } else if (key == "mcpu") {
    recipe.mcpu = site.text(value).string();
  } else if (key == "mattr") {
    for (const Value& group : site.one_or_many(value)) {
      for (const std::string_view feature : split_words(site.text(group).text(), ',')) {
        recipe.mattr.emplace_back(feature);
      }
    }
  } else if (key == "kind" ? site.text(value).text() != "llvm"
             : key == "mtriple"
                 ? !site.text(value).text().starts_with("x86_64")
                 : !among(key, "host keys tag num-cores model device jit system-lib link-params")) {
    site.decline("the target with " + std::string(key) + " " + script::to_text(site, value));
  }
}

void read_target(const Site& site, const Value& target, ir::Recipe& recipe) {
  if (const auto* options = as<script::Dictionary>(target)) {
    for (const auto& [key, value] : options->entries) {
      set_target_option(site, site.text(key).text(), value, recipe);
    }
    return;
  }
  site.interpreter.spend(site.text(target).text().size(), site.span);
  for (std::string_view word : split_words(site.text(target).text(), ' ')) {
    const size_t dashes = std::min(word.find_first_not_of('-'), word.size());
    const size_t equals = word.find('=');
    set_target_option(site, dashes == 0 ? "kind" : word.substr(dashes, equals - dashes),
                      ir::Name(dashes == 0 ? word : word.substr(equals + 1)), recipe);
  }
}

Value call_target(const Call& call) {
  Context* context = call.make<Context>();
  apply_target(call, call.get(0, "target"), context->options);
  return context;
}

void read_pass_context(const Call& call, ir::Recipe& recipe) {
  if (const Value* level = call.find(0, "opt_level")) {
    recipe.opt_level = optimization_level(call, *level);
  }
  if (const Value* disabled = call.find(2, "disabled_pass")) {
    for (const Value& name : call.items(*disabled)) {
      recipe.disabled_passes.push_back(script::option_named(call.text(name).text()));
    }
  }
  if (const Value* config = call.find(4, "config")) {
    for (const ir::Node& entry : script::to_attrs(call, *config)) {
      recipe.config.push_back(entry.with_payload(script::option_named(entry.name().text())));
    }
  }
}

Value call_pass_context(const Call& call) {
  Context* context = call.make<Context>();
  read_or_doubt(context->options, [&] { read_pass_context(call, context->options.recipe); });
  return context;
}

Value call_pass(const Call& call) {
  Passes* passes = call.make<Passes>();
  const std::string_view name = call.last_name();
  const bool is_ours = call.callee.text().starts_with("tirade.");
  const ir::Name known = is_ours ? name : script::pass_named(name);
  if (!known.empty()) {
    passes->steps.push_back(make_step(call, known));
  } else if (!among(name, "PrintIR BindTarget")) {
    passes->doubt.emplace("the pass " + std::string(name), call.span);
  }
  return passes;
}

Value call_pipeline(const Call& call) {
  Passes* passes = call.make<Passes>();
  const Value* given = call.find(0, "name");
  const ir::Name name = call.last_name() == script::kTargetPipeline ? ""
                        : given                                     ? call.text(*given)
                                                                    : "zero";
  if (name.empty()) {
    passes->steps.push_back({.name = script::kTargetPipeline, .span = call.span});
  } else if (name.text() == "zero") {
    passes->steps.push_back({.name = script::kNamedPipeline,
                             .arguments = {ir::string_constant(name)},
                             .span = call.span});
  } else {
    passes->doubt.emplace("the pipeline " + name.string(), call.span);
  }
  return passes;
}

Value call_sequential(const Call& call) {
  Passes* all = call.make<Passes>();
  for (const Value& value : call.items(call.get(0, "passes"))) {
    const Passes* next = as<Passes>(value);
    if (next) {
      call.interpreter.spend(next->steps.size(), call.span);
      all->steps.insert(all->steps.end(), next->steps.begin(), next->steps.end());
    }
    all->doubt = next ? next->doubt : call.object<script::Unknown>(value, "a pass").error();
    if (all->doubt) {
      break;
    }
  }
  return all;
}

} // namespace

void apply_contexts(const Site& site, Member& member) {
  for (const Member& options : reading(site).contexts) {
    site.interpreter.spend(1 + options.recipe.config.size() + options.recipe.disabled_passes.size(),
                           site.span);
    merge_options(options, member);
  }
}

void apply_pipeline(const Site& site, const Value& pipeline, Member& member) {
  const Passes* passes = as<Passes>(pipeline);
  if (passes && passes->steps.size() == 1 &&
      passes->steps[0].name.text() == script::kTargetPipeline) {
    member.recipe.passes.push_back(passes->steps[0]);
  } else if (!among(script::text_of(pipeline), "default default_build")) {
    member.doubts.emplace_back("a pipeline of the script's own", site.span);
  }
}

void apply_target(const Site& site, const Value& target, Member& member) {
  const Context* context = as<Context>(target);
  Member options = context ? context->options : Member();
  if (!context) {
    read_or_doubt(options, [&] { read_target(site, target, options.recipe); });
  }
  merge_options(options, member);
}

void add_pass_calls(script::Library& library) {
  library.aliases.insert({{"tirade", "tirade"},
                          {"tvm.relax.pipeline", "tvm.relax"},
                          {"tvm.ir.transform", "tvm.transform"}});
  library.callees.insert({
      {"tvm.tir.transform.*", call_pass},
      // The built-in compiler's passes that TVM has no name for.
      {"tirade.passes.*", call_pass},
      {"tvm.relax.transform.*", call_pass},
      {"tvm.relax.get_pipeline", call_pipeline},
      {"tvm.relax.get_default_pipeline", call_pipeline},
      {"tvm.transform.PrintIR", call_pass},
      {"tvm.transform.Sequential", call_sequential},
      {"tvm.transform.PassContext", call_pass_context},
      {"tvm.target.Target", call_target},
  });
}

} // namespace tirade::corpus
