#pragma once

#include "oracles/workers/process.h"
#include "reports/finding.h"

#include <map>

namespace SQLite {
class Database;
}

namespace tirade::reports {

/// All that a campaign has counted, over every time that it was resumed.
struct Totals {
  std::map<std::string, int64_t> verdicts;
  double seconds = 0;
  double cpu_seconds = 0;

  int64_t cases() const;
};

std::string reproducer_path(const std::string& folder, const Finding& finding);

/// A campaign folder. docs/campaigns.md gives its format.
class Store {
public:
  /// Creates the folder if need be. Throws `ir::InputError` if another campaign is using it, or if
  /// it is of a newer format.
  explicit Store(const std::string& folder);
  ~Store();

  /// Reads a folder that may be in use.
  static std::vector<Finding> findings_in(const std::string& folder);

  std::vector<Finding> findings() const;
  Totals totals() const;
  /// The seed that was used last.
  std::optional<uint64_t> last_seed() const;
  /// The number of the first case that this seed's shard has not run.
  uint64_t next_case(uint64_t seed, const std::string& shard) const;

  /// The files are whole before the finding is listed.
  void add(const Finding& finding, const FindingFiles& files);
  /// Saves counts and progress together, or not at all.
  void checkpoint(const Totals& totals, std::span<const Finding> findings, uint64_t seed,
                  const std::string& shard, uint64_t next_case);

private:
  std::string folder_;
  oracles::Descriptor lock_;
  std::unique_ptr<SQLite::Database> database_;
};

} // namespace tirade::reports
