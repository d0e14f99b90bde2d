#pragma once

#include "fuzz/generators/generator.h"

namespace tirade::fuzz {

/// A few edits that know the IR, to the program, the inputs or the recipe of a verified case that
/// has inputs. The result is verified and defined; if no edit leaves it so, it is the case itself.
corpus::Case mutate_case(const corpus::Case& original, Choices& choices, const Profile& profile);

} // namespace tirade::fuzz
