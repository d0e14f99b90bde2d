#include "corpus/files.h"
#include "corpus/record.h"
#include "tests/support/json_lines.h"
#include "tests/support/support.h"

#include <gtest/gtest.h>

namespace tirade::testing {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, '\t');) {
    cells.push_back(cell);
  }
  return cells;
}

/// The rows of a folder's truth.tsv, each with its script's path under "file".
std::vector<Row> truth_of(const std::string& folder) {
  const std::filesystem::path path = source_path("tests/data/examples") / folder;
  std::istringstream lines(corpus::read_file(path / "truth.tsv"));
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> columns = cells_of(line);
  std::vector<Row> rows;
  while (std::getline(lines, line)) {
    Row& row = rows.emplace_back();
    const std::vector<std::string> cells = cells_of(line);
    for (size_t index = 0; index < cells.size(); ++index) {
      row[columns[index]] = cells[index];
    }
    row["file"] = path / (row["name"] + ".py");
  }
  return rows;
}

std::vector<Row> loop_level_bugs() {
  std::vector<Row> rows = truth_of("bugs");
  std::erase_if(rows, [](Row& row) { return row["level"] != "tir" && row["level"] != "schedule"; });
  return rows;
}

std::vector<nlohmann::json> check_rows(const std::vector<Row>& rows, const std::string& target) {
  std::vector<std::string> files;
  files.reserve(rows.size());
  for (const Row& row : rows) {
    files.push_back(row.at("file"));
  }
  const JsonRun run = check_files(files, target);
  EXPECT_EQ(run.lines.size(), rows.size()) << run.errors;
  return run.lines;
}

class EachRelease : public ::testing::TestWithParam<const char*> {};

TEST_P(EachRelease, KnownBugsGetTheirRecordedVerdictAndPass) {
  const std::vector<Row> rows = loop_level_bugs();
  const std::vector<nlohmann::json> results = check_rows(rows, tvm_spec(GetParam()));
  for (size_t index = 0; index < results.size(); ++index) {
    const Row& row = rows[index];
    SCOPED_TRACE(results[index].dump());
    EXPECT_EQ(results[index]["verdict"], row.at(GetParam()));
    EXPECT_EQ(results[index]["valid"], true);
    if (row.at("dialect") == GetParam() && !row.at("pass").empty()) {
      EXPECT_EQ(results[index]["pass"], row.at("pass"));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Examples, EachRelease, ::testing::Values("0.19", "0.25", "0.26", "0.27"));

TEST(Examples, KnownGraphBugsGetTheirRecordedVerdictOnTheirOwnRelease) {
  for (const std::string release : {"0.19", "0.27"}) {
    std::vector<Row> rows = truth_of("bugs");
    std::erase_if(rows,
                  [&](Row& row) { return row["level"] != "relax" || row["dialect"] != release; });
    const std::vector<nlohmann::json> results = check_rows(rows, tvm_spec(release));
    for (size_t index = 0; index < results.size(); ++index) {
      EXPECT_EQ(results[index]["verdict"], rows[index].at(release)) << results[index];
    }
  }
}

TEST(Examples, BuiltinHasNoneOfTheKnownBugs) {
  const std::vector<Row> rows = loop_level_bugs();
  const std::vector<nlohmann::json> results = check_rows(rows, "builtin");
  for (size_t index = 0; index < results.size(); ++index) {
    const bool is_declined =
        rows[index].at("level") == "schedule" && results[index]["verdict"] == "unsupported";
    EXPECT_TRUE(results[index]["verdict"] == "pass" || is_declined) << results[index];
  }
}

TEST(Examples, UndefinedProgramsAreInvalidAtTheRightLine) {
  const std::vector<Row> rows = truth_of("invalid");
  const std::vector<nlohmann::json> results = check_rows(rows, "builtin");
  for (size_t index = 0; index < results.size(); ++index) {
    SCOPED_TRACE(results[index].dump());
    EXPECT_EQ(results[index]["verdict"], "invalid");
    EXPECT_EQ(results[index]["valid"], false);
    EXPECT_EQ(results[index]["problem"]["kind"], rows[index].at("kind"));
    EXPECT_EQ(results[index]["problem"]["line"], std::stoi(rows[index].at("line")));
  }
}

TEST(Examples, RoundingIsNoFinding) {
  const JsonRun run = check_files(files_in("tests/data/examples/noise", ".py"), "tvm@0.27");
  EXPECT_EQ(run.status, 0) << nlohmann::json(run.lines);
}

TEST(Corpus, BuiltinStaysFreeOfEveryBugThatWasFound) {
  for (const char* folder : {"corpus/builtin", "corpus/tvm"}) {
    const JsonRun run = check_files(files_in(folder, ".py"), "builtin");
    ASSERT_FALSE(run.lines.empty());
    for (const nlohmann::json& result : run.lines) {
      EXPECT_TRUE(result["signature"].is_null() && !result.contains("error")) << result;
    }
  }
}

TEST(Corpus, TvmStillShowsEachRecordedBug) {
  for (const std::string release : {"0.19", "0.27"}) {
    std::vector<Row> rows;
    for (const std::string& file : files_in("corpus/tvm", ".py")) {
      for (const corpus::KnownFailure& known : corpus::read_record(corpus::read_file(file))) {
        if (std::ranges::any_of(known.seen,
                                [&](const auto& seen) { return seen.starts_with(release); })) {
          rows.push_back(
              {{"file", file}, {"verdict", known.verdict}, {"signature", known.signature}});
        }
      }
    }
    ASSERT_FALSE(rows.empty());
    const std::vector<nlohmann::json> results = check_rows(rows, tvm_spec(release));
    for (size_t index = 0; index < results.size(); ++index) {
      EXPECT_EQ(results[index]["verdict"], rows[index]["verdict"]) << results[index];
      EXPECT_EQ(results[index]["signature"], rows[index]["signature"]) << results[index];
    }
  }
}

} // namespace
} // namespace tirade::testing
