#include "compiler/codegen/machine.h"

#include <algorithm>
#include <fmt/core.h>
#include <list>
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

// The C API cannot list a CPU's features, and builds the back end's pipeline anew for each module;
// for these two things this file uses the C++ one.
namespace tirade::codegen {
namespace {

/// As in TVM.
constexpr int kDefaultOptLevel = 3;
constexpr size_t kMachinesKept = 48;

/// Compiled code reaches these only through intrinsics that we never emit, and virtual machines and
/// other vendors' CPUs often lack them.
constexpr std::string_view kUnusedFeatures[] = {
    "aes",     "cldemote",  "clflushopt", "clwb",       "clzero", "enqcmd", "fsgsbase",
    "hreset",  "invpcid",   "kl",         "lwp",        "mwaitx", "pclmul", "pconfig",
    "pku",     "prfchw",    "ptwrite",    "rdpid",      "rdpru",  "rdrnd",  "rdseed",
    "rtm",     "serialize", "sgx",        "sha",        "shstk",  "uintr",  "vaes",
    "waitpkg", "wbnoinvd",  "widekl",     "vpclmulqdq", "xsavec", "xsaves", "xsaveopt",
    "movdiri", "movdir64b", "tsxldtrk"};

using TargetMachine = std::unique_ptr<LLVMOpaqueTargetMachine, decltype(&LLVMDisposeTargetMachine)>;

llvm::TargetMachine& unwrapped(const TargetMachine& machine) {
  return *reinterpret_cast<llvm::TargetMachine*>(machine.get());
}

TargetMachine create_target_machine(const std::string& cpu, const std::string& features,
                                    int level) {
  static const std::string triple = llvm::sys::getProcessTriple();
  static LLVMTargetRef target = [] {
    LLVMTargetRef found = nullptr;
    ir::ensure(!LLVMInitializeNativeTarget() && !LLVMInitializeNativeAsmPrinter() &&
                   !LLVMGetTargetFromTriple(triple.c_str(), &found, nullptr),
               "codegen-native-target");
    return found;
  }();
  return {LLVMCreateTargetMachine(target, triple.c_str(), cpu.c_str(), features.c_str(),
                                  static_cast<LLVMCodeGenOptLevel>(level), LLVMRelocPIC,
                                  LLVMCodeModelSmall),
          LLVMDisposeTargetMachine};
}

/// Knows every CPU and feature name. Given an unknown one, LLVM would only print a warning.
const llvm::MCSubtargetInfo& catalogue() {
  static const TargetMachine generic = create_target_machine("generic", "", 0);
  return *unwrapped(generic).getMCSubtargetInfo();
}

bool is_known_feature(std::string_view name) {
  return std::ranges::any_of(catalogue().getAllProcessorFeatures(),
                             [name](const auto& feature) { return feature.Key == name; });
}

/// Each known feature as `+name` or `-name`, by whether the host has it.
const std::vector<std::string>& host_features() {
  static const std::vector<std::string> features = [] {
    std::vector<std::string> all;
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      if (is_known_feature(feature.getKey())) {
        all.push_back((feature.getValue() ? "+" : "-") + feature.getKey().str());
      }
    }
    std::ranges::sort(all);
    return all;
  }();
  return features;
}

std::string checked_cpu(const std::string& mcpu) {
  if (mcpu == "native") {
    return llvm::sys::getHostCPUName().str();
  }
  if (!mcpu.empty() && !catalogue().isCPUStringValid(mcpu)) {
    throw ir::InputError(
        fmt::format("unknown CPU '{}'; `llc-19 -mcpu=help` lists the names", mcpu));
  }
  return mcpu.empty() ? "generic" : mcpu;
}

std::string checked_features(const ir::Recipe& recipe) {
  std::string features;
  if (recipe.mcpu == "native") {
    for (const std::string& feature : host_features()) {
      features += feature + ",";
    }
  }
  for (const std::string& feature : recipe.mattr) {
    const bool has_sign = feature.starts_with('+') || feature.starts_with('-');
    if (!is_known_feature(std::string_view(feature).substr(has_sign ? 1 : 0))) {
      throw ir::InputError(
          fmt::format("unknown CPU feature '{}'; `llc-19 -mattr=help` lists the names", feature));
    }
    features += (has_sign ? "" : "+") + feature + ",";
  }
  return features.substr(0, features.size() - 1);
}

int checked_level(const ir::Recipe& recipe) {
  const int level = recipe.llvm_opt_level.value_or(kDefaultOptLevel);
  return std::clamp(level, 0, 3);
}

/// LLVM's default pipelines are made for C++: calls, objects, and integers that come and go. Loop
/// nests that our own passes have simplified run as fast after this one, which takes less time.
std::string optimizer_pipeline(int level) {
  constexpr std::string_view kCombine = "instcombine<no-verify-fixpoint>";
  const std::string scalar = fmt::format(
      "sroa,early-cse<memssa>,simplifycfg,{0},"
      "loop-mssa(licm<no-allowspeculation>,simple-loop-unswitch<nontrivial>),"
      "loop(indvars,loop-idiom,loop-deletion,loop-unroll-full),"
      "sroa,early-cse<memssa>,correlated-propagation,simplifycfg,{0},dse,loop-mssa(licm)",
      kCombine);
  const std::string vector =
      fmt::format(",loop-vectorize,simplifycfg,slp-vectorizer,vector-combine,loop-unroll<O{1}>,"
                  "sroa,early-cse,infer-alignment,{0},loop-mssa(licm),simplifycfg",
                  kCombine, level);
  return fmt::format("function({}{})", scalar, level >= 2 ? vector : "");
}

void verify_module(LLVMModuleRef module) {
  char* message = nullptr;
  const bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message) != 0;
  const std::string detail = message;
  LLVMDisposeMessage(message);
  if (broken) {
    throw ir::InternalError("codegen-llvm-verifier", detail);
  }
}

/// The passes from LLVM IR to a file's bytes. Most of the cost of a small module is building them.
class BackEnd {
public:
  BackEnd(llvm::TargetMachine& machine, llvm::CodeGenFileType file_type) {
    ir::ensure(!machine.addPassesToEmitFile(passes_, stream_, nullptr, file_type),
               "codegen-file-type");
  }

  std::string_view run(LLVMModuleRef module) {
    bytes_.clear();
    passes_.run(*reinterpret_cast<llvm::Module*>(module));
    return {bytes_.data(), bytes_.size()};
  }

private:
  llvm::SmallString<0> bytes_;
  llvm::raw_svector_ostream stream_{bytes_};
  llvm::legacy::PassManager passes_;
};

} // namespace

struct Machine::State {
  int level;
  TargetMachine machine;
  bool runs_on_host = true;
  bool converts_float16 = false;
  std::optional<BackEnd> object_back_end = {};
};

Machine& Machine::of(const ir::Recipe& recipe) {
  struct Kept {
    explicit Kept(const ir::Recipe& recipe)
        : level(checked_level(recipe)), mcpu(recipe.mcpu), mattr(recipe.mattr), machine(recipe) {}
    int level;
    std::string mcpu;
    std::vector<std::string> mattr;
    Machine machine;
  };
  thread_local std::list<Kept> recent;
  const auto found = std::ranges::find_if(recent, [&](const Kept& kept) {
    return kept.level == checked_level(recipe) && kept.mcpu == recipe.mcpu &&
           kept.mattr == recipe.mattr;
  });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
  } else {
    recent.emplace_front(recipe);
  }
  if (recent.size() > kMachinesKept) {
    recent.pop_back();
  }
  return recent.front().machine;
}

Machine::Machine(const ir::Recipe& recipe) {
  const int level = checked_level(recipe);
  const std::string cpu = checked_cpu(recipe.mcpu);
  state_ =
      std::make_unique<State>(level, create_target_machine(cpu, checked_features(recipe), level));
  // LLVM would end the process on meeting either.
  const bool is_x86 = unwrapped(state_->machine).getTargetTriple().isX86();
  if (is_x86 && (!has_feature("64bit") || !has_feature("sse2") || has_feature("soft-float"))) {
    throw ir::InputError(
        fmt::format("the CPU '{}' with these features is not x86-64, which has SSE2", cpu));
  }
  state_->converts_float16 = has_feature("f16c");
  state_->runs_on_host = std::ranges::none_of(host_features(), [&](std::string_view feature) {
    const std::string_view name = feature.substr(1);
    return feature.starts_with('-') && std::ranges::count(kUnusedFeatures, name) == 0 &&
           has_feature(name);
  });
}

Machine::~Machine() = default;

bool Machine::optimizes() const { return state_->level > 0; }

bool Machine::converts_float16() const { return state_->converts_float16; }

bool Machine::favors_aligned_vectors() const { return has_feature("sse2") && !has_feature("avx"); }

bool Machine::runs_on_host() const { return state_->runs_on_host; }

bool Machine::has_feature(std::string_view name) const {
  const llvm::MCSubtargetInfo& cpu = *unwrapped(state_->machine).getMCSubtargetInfo();
  return std::ranges::any_of(cpu.getAllProcessorFeatures(), [&](const auto& feature) {
    return feature.Key == name && cpu.hasFeature(feature.Value);
  });
}

void Machine::adopt(LLVMModuleRef module) const {
  const llvm::TargetMachine& machine = unwrapped(state_->machine);
  LLVMSetTarget(module, machine.getTargetTriple().str().c_str());
  const llvm::DataLayout layout = machine.createDataLayout();
  LLVMSetModuleDataLayout(module, llvm::wrap(&layout));
}

void Machine::optimize(LLVMModuleRef module) {
  verify_module(module);
  if (!optimizes()) {
    return;
  }
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  const std::string pipeline = optimizer_pipeline(state_->level);
  LLVMErrorRef error = LLVMRunPasses(module, pipeline.c_str(), state_->machine.get(), options);
  LLVMDisposePassBuilderOptions(options);
  ir::ensure(error == nullptr, "codegen-llvm-pipeline");
}

std::string_view Machine::object_file(LLVMModuleRef module) {
  if (!state_->object_back_end) {
    state_->object_back_end.emplace(unwrapped(state_->machine), llvm::CodeGenFileType::ObjectFile);
  }
  return state_->object_back_end->run(module);
}

std::string Machine::assembly(LLVMModuleRef module) {
  BackEnd back_end(unwrapped(state_->machine), llvm::CodeGenFileType::AssemblyFile);
  return std::string(back_end.run(module));
}

} // namespace tirade::codegen
