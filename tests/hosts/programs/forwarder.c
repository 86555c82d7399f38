/* Hands a host's PassBuilder to lv_register_passes, as LLVM.jl's callback hook does. */
#include <llvm/Config/llvm-config.h>
#include <llvm_vulkan.h>

struct PluginInfo {
  uint32_t api_version;
  const char *name, *version;
  void (*register_callbacks)(void *);
#if LLVM_VERSION_MAJOR >= 22
  void *before_code_generation;
#endif
};

struct PluginInfo llvmGetPassPluginInfo(void) {
  return (struct PluginInfo){LLVM_VERSION_MAJOR >= 22 ? 2 : 1, "forwarder", "1", lv_register_passes};
}
