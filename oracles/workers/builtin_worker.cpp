#include "oracles/workers/builtin_worker.h"

#include "compiler/codegen/kernel.h"
#include "compiler/ir/build.h"
#include "compiler/passes/pipeline.h"
#include "compiler/runtime/parallel.h"
#include "oracles/workers/arena.h"
#include "oracles/workers/protocol.h"
#include "oracles/workers/wire.h"

#include <csignal>
#include <cstdio>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tirade::oracles {
namespace {

ir::Recipe decode_recipe(const Json& job) {
  const Json& options = job["options"];
  ir::Recipe recipe{.schedule = decode_steps(job["schedule"]),
                    .passes = decode_steps(job["passes"]),
                    .config = decode_node(options["config"]).operands(),
                    .mcpu = options["mcpu"],
                    .mattr = options["mattr"]};
  for (const Json& name : options["disabled_passes"]) {
    recipe.disabled_passes.emplace_back(name.get<std::string>());
  }
  if (options.contains("opt_level")) {
    recipe.opt_level = options["opt_level"];
  }
  if (options.contains("llvm_opt_level")) {
    recipe.llvm_opt_level = options["llvm_opt_level"];
  }
  return recipe;
}

class BuiltinServer {
public:
  void reply(const Json& message) {
    fmt::print(replies_, "{}\n", to_line(message));
    std::fflush(replies_);
  }

  void answer_requests() {
    FILE* requests = fdopen(protocol::kChannel, "r");
    char* line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, requests) > 0;) {
      const Json request = Json::parse(line);
      if (request["op"] == "trace") {
        attempt(0, [&] { trace(request["jobs"][0]); });
      } else {
        execute(request);
      }
      reply({{"end", true}});
    }
  }

private:
  void enter(std::string_view phase, std::string_view pass = {}) {
    phase_ = phase;
    pass_ = pass;
    char* page = reinterpret_cast<char*>(status_.data());
    *fmt::format_to_n(page, 200, "{0} {0} {1} {2}", job_, phase, pass).out = '\0';
  }

  void attempt(size_t job, const auto& work) {
    const auto raised = [&](const char* type, const std::exception& error) {
      reply({{"job", job},
             {"raised", type},
             {"phase", phase_},
             {"pass", pass_},
             {"message", error.what()},
             {"log", error.what()}});
    };
    job_ = job;
    enter("parse");
    try {
      work();
      reply({{"job", job}});
    } catch (const ir::Unsupported& error) {
      raised("Unsupported", error);
    } catch (const ir::InputError& error) {
      raised("InputError", error);
    } catch (const std::exception& error) {
      raised("InternalError", error);
    }
  }

  passes::Observer tracker() {
    return {.before = [this](std::string_view pass) {
      enter(pass.starts_with("sch.") ? "schedule" : "pass", pass);
    }};
  }

  void trace(const Json& job) {
    ir::Node last = decode_node(job["function"]);
    passes::Observer observer = tracker();
    observer.after = [&](std::string_view pass, const ir::Node& function) {
      if (std::exchange(last, function) != function) {
        reply({{"stage", pass}, {"function", encode_node(function)}});
      }
    };
    passes::lower(ir::Node(last), decode_recipe(job), observer);
  }

  void run(const codegen::Kernel& kernel, const Json& run, std::byte* arena) {
    std::vector<std::vector<int64_t>> shapes;
    std::vector<codegen::Argument> arguments;
    for (const Json& argument : run) {
      shapes.push_back(argument["shape"]);
      arguments.push_back({arena + argument["offset"].get<size_t>(),
                           ir::parse_type(argument["dtype"].get<std::string>()).value(),
                           shapes.back()});
    }
    enter("run");
    if (const std::optional<std::string> failure = kernel.run(arguments)) {
      throw std::runtime_error(*failure);
    }
  }

  void execute(const Json& request) {
    const Mapping arena(protocol::kArena, request["arena"]["bytes"]);
    for (const size_t guard : request["arena"]["guards"]) {
      mprotect(arena.data() + guard, getpagesize(), PROT_NONE);
    }
    for (size_t index = 0; index < request["jobs"].size(); ++index) {
      const Json& job = request["jobs"][index];
      attempt(index, [&] {
        const ir::Recipe recipe = decode_recipe(job);
        const ir::Node lowered = passes::lower(decode_node(job["function"]), recipe, tracker());
        enter("codegen");
        const codegen::Kernel kernel(lowered, recipe);
        for (const Json& arguments : job["runs"]) {
          run(kernel, arguments, arena.data());
        }
      });
    }
  }

  FILE* replies_ = fdopen(protocol::kChannel, "w");
  Mapping status_{protocol::kStatus, static_cast<size_t>(getpagesize())};
  size_t job_ = 0;
  std::string phase_, pass_;
};

void tell_supervisor(int value) { std::ignore = write(protocol::kControl, &value, sizeof value); }

} // namespace

void serve_builtin() {
  // A campaign fills the cores with workers; a pool in each would only contend.
  runtime::set_thread_count(1);
  BuiltinServer server;
  server.reply({{"version", TIRADE_VERSION}});
  for (char wanted = 0; read(protocol::kControl, &wanted, 1) == 1;) {
    const pid_t child = fork();
    ir::ensure(child >= 0, "worker-fork");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      server.answer_requests();
      _exit(0);
    }
    tell_supervisor(child);
    int status = 0;
    waitpid(child, &status, 0);
    tell_supervisor(status);
  }
}

} // namespace tirade::oracles
