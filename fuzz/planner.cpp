#include "fuzz/planner.h"

#include "compiler/ir/hash.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace tirade::fuzz {
namespace {

constexpr size_t kBatchCases = 384;
/// A new lane starts with small batches, so that each gets its turn early and learns soon.
constexpr size_t kFirstBatchCases = 64;
constexpr double kNewLaneSeconds = 2;
constexpr uint64_t kMostDraws = 12;

/// Most cases take the cheapest route. Wrong alias and overflow flags show only under LLVM's
/// optimizer, and faults in the parser or the argument checks only from text.
oracles::Route route_of(uint64_t number) {
  const uint64_t draw = ir::mix_hash(1, number) % 512;
  return draw == 0  ? oracles::Route::Alone
         : draw < 8 ? oracles::Route::OptimizedBatch
                    : oracles::Route::Batch;
}

} // namespace

Planner::Planner(const CampaignOptions& options, std::vector<Profile> profiles, uint64_t seed,
                 uint64_t first_case)
    : options_(options), profiles_(std::move(profiles)), seed_(seed),
      end_case_(options.runs ? first_case + *options.runs : std::numeric_limits<uint64_t>::max()),
      next_case_(first_case) {
  for (size_t target = 0; target < profiles_.size(); ++target) {
    for (const Generator& generator : options.generators) {
      lanes_.push_back({target, generator});
    }
  }
}

corpus::Case Planner::draw(const Lane& lane, uint64_t number) const {
  const Profile& profile = profiles_[lane.target];
  if (!options_.adapts) {
    return generate_case(lane.generator, seed_, number, profile);
  }
  // A draw is taken with the chance that it is worth; if none is, the one that came nearest.
  Choices luck(ir::mix_hash(seed_, number));
  corpus::Case best;
  double best_score = 0;
  for (uint64_t draw = 0; draw < kMostDraws && best_score < 1; ++draw) {
    corpus::Case test_case =
        generate_case(lane.generator, ir::mix_hash(seed_, draw), number, profile);
    const double cheapness = std::min(lane.generator.cheap_nodes / test_case.function.size(), 1.0);
    double score = std::pow(cheapness, 3) * 1000 / static_cast<double>(luck.between(1, 1000));
    if (score > best_score) {
      score *= lane.feedback.worth(Feedback::traits_of(test_case));
    }
    if (score > best_score) {
      best_score = score;
      best = std::move(test_case);
    }
  }
  return best;
}

std::vector<Parcel> Planner::next_batch() {
  struct Planned {
    uint64_t number;
    size_t lane;
  };
  std::vector<Planned> planned;
  {
    const std::scoped_lock lock(mutex_);
    const auto neediest = std::ranges::min_element(
        lanes_, {}, [](const Lane& lane) { return lane.seconds / lane.generator.share; });
    const size_t count =
        options_.adapts && neediest->seconds < kNewLaneSeconds ? kFirstBatchCases : kBatchCases;
    for (; next_case_ < end_case_ && planned.size() < count; ++next_case_) {
      if (next_case_ % options_.shards == options_.shard) {
        planned.push_back({next_case_, options_.adapts
                                           ? neediest - lanes_.begin()
                                           : ir::mix_hash(2, next_case_) % lanes_.size()});
      }
    }
  }
  std::vector<Parcel> parcels;
  const std::shared_lock lock(mutex_);
  for (const auto [number, lane] : planned) {
    const oracles::Route route = route_of(number);
    auto parcel = std::ranges::find_if(
        parcels, [&](const Parcel& each) { return each.lane == lane && each.route == route; });
    if (parcel == parcels.end()) {
      parcel = parcels.insert(parcel, {lane, lanes_[lane].target, route});
    }
    parcel->cases.push_back(draw(lanes_[lane], number));
  }
  return parcels;
}

void Planner::learn(const Parcel& parcel, const std::vector<bool>& repeats, double seconds) {
  if (!options_.adapts) {
    return;
  }
  std::vector<Feedback::Traits> traits;
  std::ranges::transform(parcel.cases, std::back_inserter(traits), Feedback::traits_of);
  const std::scoped_lock lock(mutex_);
  Lane& lane = lanes_[parcel.lane];
  lane.seconds += seconds;
  for (size_t index = 0; index < traits.size(); ++index) {
    lane.feedback.learn(traits[index], repeats[index]);
  }
}

uint64_t Planner::next_case() const {
  const std::shared_lock lock(mutex_);
  return next_case_;
}

} // namespace tirade::fuzz
