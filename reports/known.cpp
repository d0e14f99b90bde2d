#include "reports/known.h"

#include "corpus/files.h"
#include "corpus/record.h"
#include "reports/store.h"

#include <filesystem>

namespace tirade::reports {

KnownBugs read_known_bugs(const std::string& folder) {
  KnownBugs known;
  if (std::filesystem::exists(folder + "/campaign.db")) {
    for (const Finding& finding : Store::findings_in(folder)) {
      known.emplace(finding.compiler, finding.signature);
    }
    return known;
  }
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".py") {
      continue;
    }
    try {
      for (const corpus::KnownFailure& failure :
           corpus::read_record(corpus::read_file(entry.path()))) {
        known.emplace(failure.compiler, failure.signature);
      }
    } catch (const ir::InputError& error) {
      throw ir::InputError(corpus::locate(entry.path(), error.span) + ": " + error.what());
    }
  }
  return known;
}

} // namespace tirade::reports
