#pragma once

#include <string>
#include <vector>

// The PEP 723 block at the head of a reproducer, in which Tirade keeps its own record.
namespace tirade::corpus {

/// What the block records of one compiler's failure.
struct KnownFailure {
  std::string compiler; ///< `tvm` or `builtin`.
  std::string verdict;
  std::string signature;
  std::vector<std::string> seen;
  std::string fixed_in = {}; ///< The first release without the bug, if there is one.

  bool operator==(const KnownFailure&) const = default;
};

std::string write_record(const std::vector<std::string>& dependencies,
                         const std::vector<KnownFailure>& known);

/// In order of the compilers' names; empty if the script has no block. Throws a located
/// `ir::InputError` for a malformed block, or one of a later format.
std::vector<KnownFailure> read_record(std::string_view script);

} // namespace tirade::corpus
