/* LLVMVulkan for embedders. Link with libllvm_vulkan.so or libllvm_vulkan.a. */

#ifndef LLVM_VULKAN_H
#define LLVM_VULKAN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises whenever a declaration here changes its meaning. Additions leave it as it is. */
#define LV_ABI_VERSION 1

/* The library's LV_ABI_VERSION. Compare it with the header's before any other call. */
uint32_t lv_abi_version(void);

/* ---- The passes ---- */

/* The types of llvm-c/Types.h and llvm-c/Error.h, so that this header needs none of LLVM's. */
typedef struct LLVMOpaqueModule *LLVMModuleRef;
typedef struct LLVMOpaqueError *LLVMErrorRef;

/* Registers the passes with an llvm::PassBuilder, under the LV_* settings as they are now.
 * A pass that fails reports through the diagnostic handler of its module's context. If the
 * process's LLVM is not the library's, this prints why and registers nothing. */
void lv_register_passes(void *pass_builder);

/* Runs a pipeline, written as for `opt -passes=`, that may mix our passes with LLVM's. Returns
 * null, or an error for LLVMGetErrorMessage or LLVMConsumeError. The pass that fails changes
 * nothing, and no optimization runs after it. Threads may call this at once on modules of
 * different contexts. */
LLVMErrorRef lv_run_pipeline(LLVMModuleRef module, const char *pipeline);

#ifdef __cplusplus
}
#endif

#endif
