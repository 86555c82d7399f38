/* An ORC JIT that optimizes each module with LLVMVulkan as it is materialized.
 *
 *   cc examples/jit.c -Icrates/lv-plugin/include $(llvm-config-22 --cflags --ldflags --libs) \
 *      -Ltarget/release -lllvm_vulkan -Wl,-rpath,$PWD/target/release -o jit
 *   clang-22 -O1 -Xclang -disable-llvm-passes -emit-llvm -c examples/checksum.c
 *   LV_TRACE=1 ./jit 'function(sroa),lv-pipeline' checksum.bc
 *
 * It loads IR files, and calls their `int main(void)`. */

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <llvm_vulkan.h>
#include <stdio.h>
#include <stdlib.h>

static void check(LLVMErrorRef error) {
  if (!error) return;
  fprintf(stderr, "jit: %s\n", LLVMGetErrorMessage(error));
  exit(1);
}

static LLVMErrorRef optimize(void *pipeline, LLVMModuleRef module) { return lv_run_pipeline(module, pipeline); }

static LLVMErrorRef transform(void *pipeline, LLVMOrcThreadSafeModuleRef *module,
                              LLVMOrcMaterializationResponsibilityRef responsibility) {
  (void)responsibility;
  LLVMErrorRef error = LLVMOrcThreadSafeModuleWithModuleDo(*module, optimize, pipeline);
  if (error) { /* ORC wants a failed transform to dispose of the module. */
    LLVMOrcDisposeThreadSafeModule(*module);
    *module = NULL;
  }
  return error;
}

static LLVMOrcThreadSafeModuleRef load(const char *path) {
#if LLVM_VERSION_MAJOR >= 21
  LLVMContextRef context = LLVMContextCreate();
  LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
#else
  LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContext();
  LLVMContextRef context = LLVMOrcThreadSafeContextGetContext(owner);
#endif
  LLVMMemoryBufferRef text;
  LLVMModuleRef module;
  char *problem;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &text, &problem) ||
      LLVMParseIRInContext(context, text, &module, &problem)) {
    fprintf(stderr, "jit: %s: %s\n", path, problem);
    exit(1);
  }
  LLVMOrcThreadSafeModuleRef result = LLVMOrcCreateNewThreadSafeModule(module, owner);
  LLVMOrcDisposeThreadSafeContext(owner);
  return result;
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fprintf(stderr, "usage: jit PIPELINE IR-FILE...\n");
    return 2;
  }
  if (lv_abi_version() != LV_ABI_VERSION) {
    fprintf(stderr, "jit: llvm_vulkan.h is not this library's header\n");
    return 1;
  }
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();

  LLVMOrcLLJITRef jit;
  check(LLVMOrcCreateLLJIT(&jit, NULL));
  LLVMOrcIRTransformLayerSetTransform(LLVMOrcLLJITGetIRTransformLayer(jit), transform, argv[1]);
  for (int i = 2; i < argc; i++)
    check(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), load(argv[i])));

  LLVMOrcExecutorAddress entry;
  check(LLVMOrcLLJITLookup(jit, &entry, "main"));
  int status = ((int (*)(void))entry)();
  check(LLVMOrcDisposeLLJIT(jit));
  return status;
}
