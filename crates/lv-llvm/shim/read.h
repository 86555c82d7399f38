// What the parts of an import share. Worker threads import, so nothing may write to the module or its context,
// not even to a cache: no struct layout, no lazily built argument, no new constant.

#ifndef LV_READ_H
#define LV_READ_H

#include "border.h"
#include "classes.h"
#include "layout.h"

#include "llvm/IR/DerivedTypes.h"
#include <optional>

namespace llvm {
class Function;
class LoadInst;
} // namespace llvm

namespace lv {

inline RawType rawTypeOf(const llvm::Type *T) {
  if (auto *Integer = llvm::dyn_cast<llvm::IntegerType>(T))
    return Integer->getBitWidth() <= 64 ? Integer->getBitWidth() : handleOf(T);
  if (auto *Pointer = llvm::dyn_cast<llvm::PointerType>(T))
    return Pointer->getAddressSpace() == 0 ? POINTER_TYPE : handleOf(T);
  return T->isVoidTy() ? 0 : handleOf(T);
}

template <typename T> T flagIf(bool Holds, T Flag) { return Holds ? Flag : 0; }

/// The arrays that Rust borrows, reused from one function to the next, and what lasts as long as the module.
struct Reader {
  llvm::SmallVector<RawBlock, 0> Blocks;
  llvm::SmallVector<RawInstruction, 0> Instructions;
  llvm::SmallVector<Handle, 0> Operands;
  llvm::SmallVector<RawSuccessor, 0> Successors;
  llvm::SmallVector<RawRecord, 0> Records;
  llvm::SmallVector<Parameter, 0> Parameters;
  llvm::SmallVector<RawField, 0> Fields;
  /// The instructions that declare `noalias` scopes.
  llvm::SmallVector<uint32_t, 0> Declarations;

  Layouts Types;
  AliasClasses Classes;

  // Of the function that is being read.
  Depth HowDeep = Depth::Values;
  uint32_t PointerBits = 0;
  Circumstances Found = 0;
};

/// What the attributes of F say of it.
Circumstances readCircumstances(const llvm::Function &F, Depth HowDeep);

/// Fills in the parameters too.
Header readHeader(const llvm::Function &F, Reader &R);

/// Lists the debug records before I, which is the instruction with this Index in its block.
void readRecords(const llvm::Instruction &I, uint32_t Index, Reader &R);

/// The integer, or the null pointer, that Load reads from a constant global, if that is plain to see.
std::optional<uint64_t> readInitializer(const llvm::LoadInst &Load);

} // namespace lv

#endif
