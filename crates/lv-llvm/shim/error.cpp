// Makes an LLVMErrorRef without tying the library to LLVM: the compute library must load without it.

#include "llvm-c/Error.h"

#pragma weak LLVMCreateStringError

/// Null if this process shows us no LLVM.
extern "C" LLVMErrorRef lv_shim_create_error(const char *Message) {
  return LLVMCreateStringError ? LLVMCreateStringError(Message) : nullptr;
}
