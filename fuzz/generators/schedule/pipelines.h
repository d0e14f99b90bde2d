#pragma once

#include "fuzz/generators/generator.h"

namespace tirade::fuzz::schedule_case {

/// A few compute blocks that feed one another, with inputs and no recipe. It is not yet checked.
corpus::Case random_pipeline(Choices& choices, const Profile& profile);

} // namespace tirade::fuzz::schedule_case
