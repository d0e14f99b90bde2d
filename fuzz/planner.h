#pragma once

#include "fuzz/campaign.h"
#include "fuzz/feedback.h"

#include <shared_mutex>

namespace tirade::fuzz {

/// Cases that go to one target by one route.
struct Parcel {
  size_t lane;
  size_t target;
  oracles::Route route;
  std::vector<corpus::Case> cases = {};
};

/// Decides which cases a campaign runs next. Without adaptation, a case depends only on the seed
/// and on its number. Any thread may use it.
class Planner {
public:
  Planner(const CampaignOptions& options, std::vector<Profile> profiles, uint64_t seed,
          uint64_t first_case);

  /// Empty once the campaign's runs are used up.
  std::vector<Parcel> next_batch();
  /// `repeats` says for each case whether it only hit a known bug.
  void learn(const Parcel& parcel, const std::vector<bool>& repeats, double seconds);
  uint64_t next_case() const;

private:
  /// One target fed by one generator.
  struct Lane {
    size_t target;
    Generator generator;
    double seconds = 0;
    Feedback feedback = {};
  };
  corpus::Case draw(const Lane& lane, uint64_t number) const;

  const CampaignOptions& options_;
  const std::vector<Profile> profiles_;
  const uint64_t seed_, end_case_;
  mutable std::shared_mutex mutex_;
  std::vector<Lane> lanes_;
  uint64_t next_case_;
};

} // namespace tirade::fuzz
