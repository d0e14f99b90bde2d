#pragma once

#include "fuzz/generator_table.h"
#include "fuzz/ledger.h"

namespace tirade::fuzz {

struct CampaignOptions {
  std::vector<std::string> targets;
  std::vector<Generator> generators;
  /// With neither, the campaign runs until it is interrupted. Shards share the `runs`.
  std::optional<double> seconds;
  std::optional<uint64_t> runs;
  /// Without one, the folder's last seed goes on, or a new folder gets a random one.
  std::optional<uint64_t> seed;
  int jobs = 1;
  uint64_t shard = 0, shards = 1;
  /// Lets measured time steer the choice of generator, and of the failures to reduce.
  bool adapts = true;
  std::string folder;
};

struct CampaignStatus {
  uint64_t seed;
  Ledger::Snapshot all;
  /// Of this run alone.
  double seconds;
  int64_t cases;
};

/// The callbacks are called one at a time.
struct CampaignListener {
  std::function<bool()> is_interrupted;
  /// Several times a second.
  std::function<void(const CampaignStatus&)> on_status;
  /// Once the finding is on disk.
  std::function<void(const reports::Finding&, const std::string& reproducer)> on_finding;
};

CampaignStatus run_campaign(const CampaignOptions& options, const CampaignListener& listener);

} // namespace tirade::fuzz
