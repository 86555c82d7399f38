// Type-based alias classes, as `lv_ir::AliasClass` holds them.

#ifndef LV_CLASSES_H
#define LV_CLASSES_H

#include "border.h"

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

  /// That of a load or a store.
  RawClass of(const llvm::Instruction &Access);

private:
  llvm::DenseMap<const llvm::MDNode *, RawClass> Known;
};

} // namespace lv

#endif
