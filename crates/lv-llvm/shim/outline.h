// What the inliner's policy is told about the IR. lv-tier/src/inline/outline.rs is the other half.

#ifndef LV_OUTLINE_H
#define LV_OUTLINE_H

#include "shared.h"

#include "llvm/ADT/SmallVector.h"
#include <cstdint>

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace lv::outline {

enum class Action : uint8_t {
  Add,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  Eq,
  Ne,
  Ult,
  Ule,
  Slt,
  Sle,
  Resize,
  SignExtend,
  Select,
  Phi,
  Offset,
  Rename,
  Compute,
  IsConstant,
  Alloca,
  Load,
  Store,
  Marker,
  Builtin,
  Call,
  Test,
  Leave,
};

/// Step::Effects, of which Operand::Effects has the first two, and the last two as its own.
enum : uint8_t {
  Reads = 1 << 0,
  Writes = 1 << 1,
  ReadsHidden = 1 << 2,
  WritesHidden = 1 << 3,
  MayUnwind = 1 << 4,
  MayNotReturn = 1 << 5,
  Captures = 1 << 6,
  FlowsOn = 1 << 7,
};

struct Step {
  Action Does;
  uint8_t Effects, Width, OperandWidth;
  uint32_t FirstOperand, Operands;
};
LV_ASSERT_LAYOUT(Step, 12, Operands, 8);

enum class Source : uint8_t { Step, Parameter, Integer, Address, ConstantData, Constant, Slot, Unknown };

struct Operand {
  uint64_t Number;
  uint32_t Block;
  Source From;
  uint8_t Effects;
};
LV_ASSERT_LAYOUT(Operand, 16, Effects, 13);

struct Block {
  uint32_t FirstStep, Steps, FirstEdge, Edges;
  bool IsCold;
};
LV_ASSERT_LAYOUT(Block, 20, IsCold, 16);

struct Edge {
  uint64_t Case;
  uint32_t To;
  bool HasCase;
};
LV_ASSERT_LAYOUT(Edge, 16, HasCase, 12);

/// The arrays of one function, reused for the next.
struct Outline {
  void read(llvm::Function &F);

  llvm::SmallVector<Step, 0> Steps;
  llvm::SmallVector<Operand, 0> Operands;
  llvm::SmallVector<Block, 0> Blocks;
  llvm::SmallVector<Edge, 0> Edges;
};

/// What a call's argument is, as far as the callee can gain from it.
Operand readArgument(const llvm::Value &Argument);

} // namespace lv::outline

#endif
