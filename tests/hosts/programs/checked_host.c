/* Loads a plugin as LLVM does, and looks like LLVM MAJOR with the ABI marker MARKER. */
#include <dlfcn.h>

int MARKER;

void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) { *major = MAJOR, *minor = 1, *patch = 0; }

struct Info {
  void *words[8];
};

int main(int argc, char **argv) {
  void *plugin = dlopen(argv[argc - 1], RTLD_LAZY | RTLD_GLOBAL);
  ((struct Info (*)(void))dlsym(plugin, "llvmGetPassPluginInfo"))();
  return 0;
}
