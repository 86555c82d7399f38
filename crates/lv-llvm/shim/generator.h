// What the parts of the hand-over to LLVM's code generator share.

#ifndef LV_GENERATOR_H
#define LV_GENERATOR_H

#include "machine.h"
#include "llvm/CodeGen/StackProtector.h"

// Before LLVM 21, a plugin cannot add passes to the code generator.
#define LV_HAS_GENERATOR __has_include("llvm/Target/RegisterTargetPassConfigCallback.h")

namespace llvm {
class MachineFunction;
class TargetMachine;
} // namespace llvm

namespace lv::machine {

/// What Rust's questions about one module are answered from.
struct Setting {
  explicit Setting(llvm::TargetMachine &Machine) : Machine(Machine) {}

  llvm::TargetMachine &Machine;
  llvm::Module *M = nullptr;
  /// The allocas of all functions that have a stack protector.
  llvm::DenseMap<const llvm::AllocaInst *, llvm::MachineFrameInfo::SSPLayoutKind> Protected;
};

/// Fills the empty MF with instructions that lack only their frame.
void build(llvm::MachineFunction &MF, const RawCode &, const Callbacks &Rust);

/// Adds what must come before the prologue.
void markEntry(llvm::MachineFunction &MF);

} // namespace lv::machine

#endif
