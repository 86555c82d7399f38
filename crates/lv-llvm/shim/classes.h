// Type-based alias classes, as `lv_ir::AliasClass` holds them.

#ifndef LV_CLASSES_H
#define LV_CLASSES_H

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class Instruction;
class MDNode;
} // namespace llvm

namespace lv {

/// flang's tags keep a routine's dummies and variables apart, which holds only within one call. This is the
/// wider type that holds across calls too, or null if Tag's own does.
llvm::MDNode *lastingType(const llvm::MDNode &Tag);

class AliasClasses {
public:
  /// Must come before the metadata of another module.
  void forget() { Known.clear(); }

  void startFunction() { Root = nullptr; }

  /// The class of a load or a store, or 0.
  uint32_t of(const llvm::Instruction &Access);

private:
  struct Class {
    uint32_t Path = 0;
    const llvm::MDNode *Root = nullptr;
  };

  static Class classify(const llvm::MDNode &Tag);

  llvm::DenseMap<const llvm::MDNode *, Class> Known;
  /// Types under different roots say nothing about each other, so a function's first root is its only one.
  const llvm::MDNode *Root = nullptr;
};

} // namespace lv

#endif
