// Preloaded into rustc, so that it takes -Z options and yet compiles as the stable compiler that it is.
//
// rustc reads RUSTC_BOOTSTRAP once to check its options, and again to decide what the crate may see: unstable
// `cfg`s and features, and another mangling. Only the first reads get a 1. See unlock.rs.

#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Null in the wrappers that stand between us and rustc, which must hand our variables on.
extern void LLVMContextCreate(void) __attribute__((weak));

// The C library's own getenv would take a dlsym, which may allocate, and allocators call getenv.
static char *find(const char *name) {
  size_t length = strlen(name);
  for (char **entry = environ; entry && *entry; ++entry)
    if (!strncmp(*entry, name, length) && (*entry)[length] == '=')
      return *entry + length + 1;
  return NULL;
}

// Macros and the linker get the environment that they would have had.
static void withdraw(void) {
  unsetenv("LLVM_VULKAN_UNLOCKED_READS");
  const char *before = find("LLVM_VULKAN_PRELOAD");
  if (before)
    setenv("LD_PRELOAD", before, 1);
  else
    unsetenv("LD_PRELOAD");
  unsetenv("LLVM_VULKAN_PRELOAD");
}

// The build's CFLAGS may hide symbols by default.
__attribute__((visibility("default"))) char *getenv(const char *name) {
  static int answered;
  const char *reads =
      LLVMContextCreate && !strcmp(name, "RUSTC_BOOTSTRAP") ? find("LLVM_VULKAN_UNLOCKED_READS") : NULL;
  if (!reads)
    return find(name);
  if (++answered >= atoi(reads))
    withdraw();
  return "1";
}
