#pragma once

#include "reports/store.h"

#include <mutex>

namespace tirade::fuzz {

/// What a campaign knows of its bugs, and so which failures are worth a closer look. Any thread may
/// use it.
class Ledger {
public:
  explicit Ledger(reports::Store& store);

  enum class Sighting : uint8_t {
    Look,        ///< Confirm and reduce it, then call `found` or `dismissed`.
    Repeat,      ///< Counted toward a known finding.
    Unconfirmed, ///< Its symptom has so far not held up alone.
  };

  /// All failures with a new symptom get a look. Since one symptom can have many causes, later
  /// miscompiles do too, at intervals that double while they bring nothing new, if `has_time`.
  Sighting sighted(const reports::Finding& failure, bool has_time);
  /// Stores the finding and returns true, or counts it if it is known.
  bool found(const reports::Finding& sighted, const reports::Finding& finding,
             const reports::FindingFiles& files);
  void dismissed(const reports::Finding& sighted);

  void count(oracles::Verdict verdict);

  struct Snapshot {
    reports::Totals totals;
    std::vector<reports::Finding> findings;
  };
  /// With the time of this run added to that of earlier ones.
  Snapshot snapshot(double seconds, double cpu_seconds) const;
  void checkpoint(const Snapshot& snapshot, uint64_t seed, const std::string& shard,
                  uint64_t next_case);

private:
  struct Symptom {
    int64_t sightings = 0;
    int64_t next_look = 0;
    int fruitless_looks = 0;
    /// The finding that repeats are counted toward, and those that came before there was one.
    std::string finding;
    int64_t uncounted = 0;
    bool is_being_examined = false;
  };
  Symptom& symptom_of(const reports::Finding& failure);
  static void end_look(Symptom& symptom, bool was_fruitful);

  mutable std::mutex mutex_;
  reports::Store& store_;
  reports::Totals totals_;
  std::map<std::string, reports::Finding> findings_;
  std::map<std::string, Symptom> symptoms_;
};

} // namespace tirade::fuzz
