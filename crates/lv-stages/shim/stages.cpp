// What LLVM's C API lacks for running stages: listening to remarks, and asking what a target knows.

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

// These four mirror src/diagnostics.rs.
struct Text {
  const char *data = "";
  size_t size = 0;
  Text() = default;
  Text(StringRef text) : data(text.empty() ? "" : text.data()), size(text.size()) {}
};
enum Kind : uint32_t { Failure, Passed, Missed, Analysis };
struct Report {
  Kind kind;
  uint32_t line, column;
  Text pass, name, function, message, file;
};
struct Listener {
  void *state;
  bool wantsRemarks;
  bool (*wants)(void *state, Text pass);
  void (*hear)(void *state, const Report *report);
};

// Takes errors, and the remarks that the listener wants. All else goes to the handler that was there.
struct Handler final : DiagnosticHandler {
  Listener listener;
  std::unique_ptr<DiagnosticHandler> previous;

  bool wants(StringRef pass) const { return listener.wantsRemarks && listener.wants(listener.state, pass); }
  bool isAnyRemarkEnabled() const override { return listener.wantsRemarks || previous->isAnyRemarkEnabled(); }
  bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return wants(pass) || previous->isPassedOptRemarkEnabled(pass);
  }
  bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return wants(pass) || previous->isMissedOptRemarkEnabled(pass);
  }
  bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return wants(pass) || previous->isAnalysisRemarkEnabled(pass);
  }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    Report report{};
    std::string message;
    const auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&info);
    if (info.getSeverity() == DS_Error) {
      raw_string_ostream stream(message);
      DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    } else if (remark && info.getSeverity() == DS_Remark && wants(remark->getPassName())) {
      message = remark->getMsg();
      report.kind = remark->isPassed() ? Passed : remark->isMissed() ? Missed : Analysis;
      report.pass = Text(remark->getPassName());
      report.name = remark->getRemarkName();
      report.function = remark->getFunction().getName();
      if (remark->isLocationAvailable()) {
        report.file = remark->getLocation().getRelativePath();
        report.line = remark->getLocation().getLine();
        report.column = remark->getLocation().getColumn();
      }
    } else {
      return previous->handleDiagnostics(info);
    }
    report.message = Text(message);
    listener.hear(listener.state, &report);
    return true;
  }
};

// The accessor returns a pointer in some versions and a reference in others.
[[maybe_unused]] const MCSubtargetInfo &subtarget(const MCSubtargetInfo *info) { return *info; }
[[maybe_unused]] const MCSubtargetInfo &subtarget(const MCSubtargetInfo &info) { return info; }

} // namespace

extern "C" {

void lv_stages_listen(LLVMContextRef context, const Listener *listener) {
  auto handler = std::make_unique<Handler>();
  handler->listener = *listener;
  handler->previous = unwrap(context)->getDiagnosticHandler();
  unwrap(context)->setDiagnosticHandler(std::move(handler));
}

void lv_stages_stop_listening(LLVMContextRef context) {
  auto handler = unwrap(context)->getDiagnosticHandler();
  unwrap(context)->setDiagnosticHandler(std::move(static_cast<Handler &>(*handler).previous));
}

void lv_stages_initialize_targets() {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
}

bool lv_stages_knows_cpu(const TargetMachine *machine, Text cpu) {
  return subtarget(machine->getMCSubtargetInfo()).isCPUStringValid(StringRef(cpu.data, cpu.size));
}

bool lv_stages_knows_feature(const TargetMachine *machine, Text feature) {
  for (const auto &known : subtarget(machine->getMCSubtargetInfo()).getAllProcessorFeatures())
#if LLVM_VERSION_MAJOR >= 23
    if (StringRef(feature.data, feature.size) == known.key())
#else
    if (StringRef(feature.data, feature.size) == known.Key)
#endif
      return true;
  return false;
}
}
