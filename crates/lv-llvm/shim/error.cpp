// Finds how to make an LLVMErrorRef without tying the library to LLVM: the compute library must load without it.

#include "llvm-c/Error.h"

#pragma weak LLVMCreateStringError

/// Null if this process shows us no LLVM.
extern "C" void *lv_shim_error_maker() { return reinterpret_cast<void *>(LLVMCreateStringError); }
