#pragma once

#include "compiler/codegen/kernel.h"
#include "compiler/ir/build.h"
#include "compiler/ir/tensor.h"

#include <functional>

namespace tirade::codegen::testing {

/// Levels 0 and 3, each for the baseline CPU and for this one.
std::vector<ir::Recipe> every_setting();
std::string describe(const ir::Recipe& recipe);

/// Runs on copies that end flush against an unreadable page, and copies the results back.
std::optional<std::string> run_guarded(const Kernel& kernel, ir::Arguments& arguments);

/// `Out[i] = compute(In0[i], In1[i], ...)` over `count` elements, `lanes` at a time.
ir::Node elementwise(const std::vector<ir::Type>& inputs, int64_t count, int lanes,
                     const std::function<ir::Node(const ir::Nodes&)>& compute);

} // namespace tirade::codegen::testing
