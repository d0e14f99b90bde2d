#pragma once

#include "compiler/script/tir/module.h"
#include "corpus/case_reader.h"

namespace tirade::corpus {

/// What a script has done so far with its functions.
struct Reading {
  /// Where its data files are; empty if it may read none.
  std::string folder;
  /// A case for each function that it has built.
  std::vector<ScriptCase> builds;
  /// Each result of a schedule or a pass that nothing has taken further yet.
  std::vector<script::Object*> unbuilt;
  /// Why something that it built could not be read.
  std::vector<ir::Unsupported> declined;
  /// What the enclosing `with` statements set: the options of a recipe, and doubts about them.
  std::vector<script::Member> contexts;
};

inline Reading& reading(const script::Site& site) { return site.interpreter.state<Reading>(); }

/// The functions of a module, which is thereby taken further.
std::vector<script::Member> take_members(const script::Site& site, const script::Value& module);

/// Gives the member the options of the enclosing `PassContext` and `Target`.
void apply_contexts(const script::Site& site, script::Member& member);

/// Reads a target, as a string, a dictionary or a `Target`, into the member's recipe.
void apply_target(const script::Site& site, const script::Value& target, script::Member& member);

/// An argument of a step or a pass. A function becomes a `Lambda`.
ir::Node step_argument(const script::Site& site, const script::Value& value);
ir::Step make_step(const script::Call& call, ir::Name name);

/// Adds the passes of a build's `relax_pipeline`.
void apply_pipeline(const script::Site& site, const script::Value& pipeline,
                    script::Member& member);

/// The position in `Reading::builds` of the member's case, which is added if it is new.
size_t add_build(const script::Site& site, const script::Member& member);

/// What building a module with graphs gives; it is also the virtual machine that runs them.
script::Value build_graphs(const script::Site& site, const script::Member& member);

/// Records that a result of a graph's run equals `expected`, if `result` is one.
bool claim_graph_result(const script::Site& site, const script::Value& result,
                        const script::Value& expected, double rtol, double atol);

ScriptCase to_case(const script::Member& member);

/// Each adds a family of calls.
void add_schedule_calls(script::Library& library);
void add_pass_calls(script::Library& library);
void add_run_calls(script::Library& library);
void add_graph_calls(script::Library& library);
void add_file_calls(script::Library& library);

} // namespace tirade::corpus
