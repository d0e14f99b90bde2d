#include "reports/store.h"

#include "corpus/files.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <algorithm>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>

namespace tirade::reports {
namespace {

constexpr int kFormat = 1;
constexpr int kBusyMilliseconds = 10'000;

constexpr const char* kSchema = R"(
  CREATE TABLE findings (
    id TEXT PRIMARY KEY, target TEXT NOT NULL, compiler TEXT NOT NULL, verdict TEXT NOT NULL,
    valid INTEGER, symptom TEXT NOT NULL, signature TEXT NOT NULL, pass TEXT NOT NULL,
    message TEXT NOT NULL, count INTEGER NOT NULL, first_seen_seconds REAL NOT NULL);
  CREATE TABLE verdicts (verdict TEXT PRIMARY KEY, count INTEGER NOT NULL);
  CREATE TABLE clock (seconds REAL NOT NULL, cpu_seconds REAL NOT NULL);
  CREATE TABLE streams (
    seed INTEGER NOT NULL, shard TEXT NOT NULL, next_case INTEGER NOT NULL,
    last_used_seconds REAL NOT NULL, PRIMARY KEY (seed, shard));
  INSERT INTO clock VALUES (0, 0);
)";

int format_of(SQLite::Database& database) {
  const int format = database.execAndGet("PRAGMA user_version");
  if (format > kFormat) {
    throw ir::InputError(database.getFilename() + " was written by a newer Tirade");
  }
  return format;
}

template <class... Values>
void run_sql(SQLite::Database& database, const char* sql, const Values&... values) {
  SQLite::Statement statement(database, sql);
  int position = 0;
  (statement.bind(++position, values), ...);
  statement.exec();
}

std::vector<Finding> read_findings(SQLite::Database& database) {
  std::vector<Finding> findings;
  for (SQLite::Statement row(database, "SELECT * FROM findings"); row.executeStep();) {
    const auto text = [&](const char* column) { return row.getColumn(column).getString(); };
    const SQLite::Column valid = row.getColumn("valid");
    findings.push_back({text("id"), text("target"), text("compiler"), text("verdict"),
                        valid.isNull() ? std::nullopt : std::optional(valid.getInt() != 0),
                        text("symptom"), text("signature"), text("pass"), text("message"),
                        row.getColumn("count").getInt64(),
                        row.getColumn("first_seen_seconds").getDouble()});
  }
  std::ranges::sort(findings, ranks_before);
  return findings;
}

} // namespace

int64_t Totals::cases() const {
  int64_t sum = 0;
  for (const auto& [verdict, count] : verdicts) {
    sum += count;
  }
  return sum;
}

std::string reproducer_path(const std::string& folder, const Finding& finding) {
  return std::filesystem::path(folder) / "findings" / finding.id / "repro.py";
}

Store::Store(const std::string& folder) : folder_(folder) {
  std::filesystem::create_directories(folder);
  lock_ = oracles::Descriptor(
      open((folder + "/campaign.lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0644));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw ir::InputError("another campaign is running in " + folder +
                         "; choose another folder with -o");
  }
  database_ = std::make_unique<SQLite::Database>(
      folder + "/campaign.db", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kBusyMilliseconds);
  if (format_of(*database_) == 0) {
    SQLite::Transaction transaction(*database_);
    database_->exec(kSchema + ("PRAGMA user_version = " + std::to_string(kFormat)));
    transaction.commit();
  }
}

Store::~Store() = default;

std::vector<Finding> Store::findings_in(const std::string& folder) {
  SQLite::Database database(folder + "/campaign.db", SQLite::OPEN_READONLY, kBusyMilliseconds);
  return format_of(database) == 0 ? std::vector<Finding>() : read_findings(database);
}

std::vector<Finding> Store::findings() const { return read_findings(*database_); }

Totals Store::totals() const {
  Totals totals{.seconds = database_->execAndGet("SELECT seconds FROM clock"),
                .cpu_seconds = database_->execAndGet("SELECT cpu_seconds FROM clock")};
  for (SQLite::Statement row(*database_, "SELECT verdict, count FROM verdicts");
       row.executeStep();) {
    totals.verdicts[row.getColumn(0).getString()] = row.getColumn(1).getInt64();
  }
  return totals;
}

std::optional<uint64_t> Store::last_seed() const {
  SQLite::Statement row(*database_, "SELECT seed FROM streams ORDER BY last_used_seconds DESC");
  return row.executeStep() ? std::optional<uint64_t>(row.getColumn(0).getInt64()) : std::nullopt;
}

uint64_t Store::next_case(uint64_t seed, const std::string& shard) const {
  SQLite::Statement row(*database_, "SELECT next_case FROM streams WHERE seed = ? AND shard = ?");
  row.bind(1, static_cast<int64_t>(seed));
  row.bind(2, shard);
  return row.executeStep() ? row.getColumn(0).getInt64() : 0;
}

void Store::add(const Finding& finding, const FindingFiles& files) {
  const std::filesystem::path reproducer = reproducer_path(folder_, finding);
  corpus::write_file(reproducer, files.reproducer);
  corpus::write_file(reproducer.parent_path() / "original.py", files.original);
  corpus::write_file(reproducer.parent_path() / "report.md", files.report);
  corpus::write_file(reproducer.parent_path() / "log.txt", files.log);
  run_sql(*database_, "INSERT INTO findings VALUES (?, ?, ?, ?, NULLIF(?, -1), ?, ?, ?, ?, ?, ?)",
          finding.id, finding.target, finding.compiler, finding.verdict,
          finding.valid ? static_cast<int>(*finding.valid) : -1, finding.symptom, finding.signature,
          finding.pass, finding.message, finding.count, finding.first_seen_seconds);
}

void Store::checkpoint(const Totals& totals, std::span<const Finding> findings, uint64_t seed,
                       const std::string& shard, uint64_t next_case) {
  SQLite::Transaction transaction(*database_);
  run_sql(*database_, "UPDATE clock SET seconds = ?, cpu_seconds = ?", totals.seconds,
          totals.cpu_seconds);
  for (const auto& [verdict, count] : totals.verdicts) {
    run_sql(*database_, "REPLACE INTO verdicts VALUES (?, ?)", verdict, count);
  }
  for (const Finding& finding : findings) {
    run_sql(*database_, "UPDATE findings SET count = ? WHERE id = ?", finding.count, finding.id);
  }
  run_sql(*database_, "REPLACE INTO streams VALUES (?, ?, ?, ?)", static_cast<int64_t>(seed), shard,
          static_cast<int64_t>(next_case), totals.seconds);
  transaction.commit();
}

} // namespace tirade::reports
