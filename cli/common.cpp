#include "cli/common.h"

#include "oracles/workers/wire.h"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace tirade::cli {
namespace {

std::atomic<bool> interrupted = false;

} // namespace

corpus::ScriptCase read_main_case(const std::string& path) {
  return with_file(path, [&] {
    corpus::ScriptCase main_case = std::move(corpus::read_case_file(path).front());
    if (!main_case.unknown_calls.empty()) {
      throw ir::Unsupported(main_case.unknown_calls.front());
    }
    return main_case;
  });
}

void refuse_overwriting(const std::string& input, const std::string& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing)) {
    throw FileError(output, {}, "this is the input, which is never overwritten; choose another -o");
  }
}

script::Dialect parse_dialect(const std::string& release) {
  std::string known;
  for (const script::Dialect dialect : script::kDialects) {
    if ((release + ".").starts_with(std::string(release_name(dialect)) + ".")) {
      return dialect;
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", release_name(dialect));
  }
  if (!release.empty()) {
    throw ir::InputError(
        fmt::format("there is no dialect '{}'; the dialects are {}", release, known));
  }
  return script::kNewestDialect;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const unsigned char letter : text) {
    const bool is_control = (letter < ' ' && letter != '\n') || letter == 0x7f;
    shown +=
        is_control ? fmt::format("\\x{:02x}", letter) : std::string(1, static_cast<char>(letter));
  }
  return shown;
}

void print_json(const nlohmann::json& value) {
  fmt::print("{}\n", oracles::to_line(value));
  std::fflush(stdout);
}

nlohmann::json text_or_null(const std::string& text) {
  return text.empty() ? nlohmann::json() : nlohmann::json(text);
}

nlohmann::json bool_or_null(std::optional<bool> value) {
  return value ? nlohmann::json(*value) : nlohmann::json();
}

void report_error(const std::string& message, bool json) {
  fmt::print(stderr, "{}\n", printable(message));
  if (json) {
    print_json({{"error", message}});
  }
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool is_interrupted() { return interrupted; }

} // namespace tirade::cli
