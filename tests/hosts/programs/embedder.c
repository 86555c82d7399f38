/* Uses the C API as a long-lived host would.
 *
 *   embedder once PIPELINE FILE    prints the module afterwards, and the error if there is one
 *   embedder many PIPELINE FILE    modules on four threads, until 1,000 in a row have taken no more memory
 *   embedder leak PIPELINE FILE    the same, but loses 200 bytes with each module
 *   embedder fork PIPELINE FILE    runs before a fork, and then in the child and in the parent */

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/IRReader.h>
#include <llvm_vulkan.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, MODULES = 1000, MOST_ROUNDS = 8 };
static const char *pipeline, *path;
static int leaks;
static char *expected;

/* Returns the module's text after the pipeline. */
static char *optimize(void) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMMemoryBufferRef buffer;
  LLVMModuleRef module;
  char *problem;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &problem) ||
      LLVMParseIRInContext(context, buffer, &module, &problem)) {
    fprintf(stderr, "cannot load: %s\n", problem);
    exit(2);
  }
  LLVMErrorRef error = lv_run_pipeline(module, pipeline);
  if (error) {
    problem = LLVMGetErrorMessage(error);
    fprintf(stderr, "returned: %s\n", problem);
    LLVMDisposeErrorMessage(problem);
  }
  char *text = LLVMPrintModuleToString(module);
  LLVMContextDispose(context);
  return text;
}

static int optimizes_as_expected(void) {
  char *text = optimize();
  int same = !strcmp(text, expected);
  LLVMDisposeMessage(text);
  return same;
}

static void *work(void *unused) {
  for (int i = 0; i < MODULES / THREADS; i++) {
    if (!optimizes_as_expected()) _exit(3);
    if (leaks) *(volatile char *)malloc(200) = 1;
  }
  return unused;
}

static long resident_kib(void) {
  long pages = 0;
  FILE *status = fopen("/proc/self/statm", "r");
  if (fscanf(status, "%*d %ld", &pages) != 1) exit(2);
  fclose(status);
  return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

static long allocated_kib(void) {
  struct mallinfo2 heap = mallinfo2();
  return (heap.uordblks + heap.hblkhd) / 1024;
}

/* Pools and the allocator's arenas fill up at their own pace and then stop; a leak never does. The
 * allocator's count shows a small leak, and the resident size one that goes past the allocator. */
static int memory_settles(void) {
  for (int round = 0; round < MOST_ROUNDS; round++) {
    long allocated = allocated_kib(), resident = resident_kib();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    allocated = allocated_kib() - allocated, resident = resident_kib() - resident;
    printf("%ld KiB more allocated, %ld KiB more resident\n", allocated, resident);
    if (allocated < 48 && resident < 2048) return 1;
  }
  return 0;
}

int main(int argc, char **argv) {
  if (argc != 4 || lv_abi_version() != LV_ABI_VERSION) return 2;
  pipeline = argv[2], path = argv[3];
  expected = optimize();
  if (!strcmp(argv[1], "once")) fputs(expected, stdout);
  leaks = !strcmp(argv[1], "leak");
  if (leaks || !strcmp(argv[1], "many")) puts(memory_settles() ? "flat" : "growing");
  if (!strcmp(argv[1], "fork")) {
    int status;
    if (!fork()) _exit(!optimizes_as_expected());
    wait(&status);
    printf("child %s\n", !WIFEXITED(status) ? "crashed" : WEXITSTATUS(status) ? "differs" : "agrees");
    printf("parent %s\n", optimizes_as_expected() ? "agrees" : "differs");
  }
  return 0;
}
