#pragma once

#include "compiler/ir/name.h"
#include "compiler/script/dialect.h"

#include <string>

// A recipe holds TVM's newest names, with no prefix. These give each release's own, and back. Only
// the primitives and passes listed here are ever called; all keep a program's meaning.
namespace tirade::script {

/// Two steps among a graph's passes stand for pipelines. The first is applied as a pass, and takes
/// the pipeline's name. The second comes last, and is for the build to use in place of its own; in
/// 0.19, which lacks it, the pipeline "zero" does the same work.
inline constexpr std::string_view kNamedPipeline = "get_pipeline";
inline constexpr std::string_view kTargetPipeline = "get_default_pipeline";

/// The method of `Schedule`, such as `get_block`, and the path of a pass, such as
/// `tvm.s_tir.transform.LoopPartition`. Both throw `ir::Unsupported` if the release has none.
std::string primitive_spelling(ir::Name primitive, Dialect dialect);
std::string pass_spelling(ir::Name pass, Dialect dialect);

/// As `disabled_pass` and `config` of a `PassContext` take them: `tirx.StorageRewrite`.
std::string pass_info_name(ir::Name pass, Dialect dialect);
std::string config_key(ir::Name key, Dialect dialect);

/// From the last part of any release's spelling; empty if it is not one that we call.
ir::Name primitive_named(std::string_view method);
ir::Name pass_named(std::string_view function);

/// From any release's name for a pass or an option. One of another level keeps its prefix.
ir::Name option_named(std::string_view prefixed);

} // namespace tirade::script
