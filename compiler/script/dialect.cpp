#include "compiler/script/dialect.h"

#include <charconv>
#include <memory>
#include <utility>

namespace tirade::script {
namespace {

constexpr Spelling kOldest{.release = "0.19",
                           .minor = 19,
                           .package = "tir",
                           .schedule_package = "tir",
                           .decorator = "@T.prim_func",
                           .vector_bool = "uint1",
                           .block = "block",
                           .block_attr = "block_attr",
                           .block_allocation = "alloc_buffer",
                           .allocation = "decl_buffer",
                           .has_let = false,
                           .has_loop_steps = false,
                           .has_new_functions = false,
                           .has_bit_nodes = false,
                           .compile = "build",
                           .empty = "nd.empty",
                           .tensor = "nd.array",
                           .from_dlpack = "nd.from_dlpack",
                           .result_types = "sinfo_args",
                           .has_tir_vars = true};

constexpr Spelling modern(std::string_view release, int minor) {
  return {.release = release,
          .minor = minor,
          .package = "tirx",
          .schedule_package = "s_tir",
          .decorator = "@T.prim_func(s_tir=True)",
          .vector_bool = "bool",
          .block = "sblock",
          .block_attr = "sblock_attr",
          .block_allocation = "sblock_alloc_buffer",
          .allocation = "alloc_buffer",
          .has_let = true,
          .has_loop_steps = true,
          .has_new_functions = true,
          .has_bit_nodes = minor >= 27,
          .compile = "compile",
          .empty = "runtime.empty",
          .tensor = "runtime.tensor",
          .from_dlpack = "runtime.from_dlpack",
          .result_types = minor >= 26 ? "ty_args" : "sinfo_args",
          .has_tir_vars = minor < 26};
}

constexpr Spelling kSpellings[] = {kOldest, modern("0.25", 25), modern("0.26", 26),
                                   modern("0.27", 27)};

std::optional<std::pair<unsigned, unsigned>> major_and_minor(std::string_view version) {
  std::pair<unsigned, unsigned> parts;
  const char* end = version.data() + version.size();
  const auto major = std::from_chars(std::to_address(version.begin()), end, parts.first);
  if (major.ec != std::errc() || major.ptr == end || *major.ptr != '.') {
    return std::nullopt;
  }
  const auto minor = std::from_chars(major.ptr + 1, end, parts.second);
  return minor.ec == std::errc() ? std::optional(parts) : std::nullopt;
}

} // namespace

const Spelling& spelling(Dialect dialect) { return kSpellings[static_cast<size_t>(dialect)]; }

std::string type_name(ir::Type type, Dialect dialect) {
  return type.is_bool() && type.is_vector()
             ? std::string(spelling(dialect).vector_bool) + "x" + std::to_string(type.lanes)
             : to_string(type);
}

std::string_view release_name(Dialect dialect) { return spelling(dialect).release; }

std::optional<Dialect> dialect_for(std::string_view version) {
  const auto wanted = major_and_minor(version);
  if (!wanted) {
    return std::nullopt;
  }
  Dialect best = kDialects[0];
  for (const Dialect dialect : kDialects) {
    best = major_and_minor(release_name(dialect)) <= wanted ? dialect : best;
  }
  return best;
}

} // namespace tirade::script
