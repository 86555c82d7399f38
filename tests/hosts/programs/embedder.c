/* Uses the C API as a long-lived host would.
 *
 *   embedder once PIPELINE FILE    prints the module afterwards, and the error if there is one
 *   embedder many PIPELINE FILE    1,000 modules on four threads; prints the memory in use as it goes
 *   embedder fork PIPELINE FILE    runs before a fork, and then in the child and in the parent */

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/IRReader.h>
#include <llvm_vulkan.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, STAGES = 5, MODULES = 1000 };
static const char *pipeline, *path;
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
  for (int i = 0; i < MODULES / STAGES / THREADS; i++)
    if (!optimizes_as_expected()) _exit(3);
  return unused;
}

static long resident_kib(void) {
  long pages = 0;
  FILE *status = fopen("/proc/self/statm", "r");
  if (fscanf(status, "%*d %ld", &pages) != 1) exit(2);
  fclose(status);
  return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

int main(int argc, char **argv) {
  if (argc != 4 || lv_abi_version() != LV_ABI_VERSION) return 2;
  pipeline = argv[2], path = argv[3];
  expected = optimize();
  if (!strcmp(argv[1], "once")) fputs(expected, stdout);
  for (int stage = 0; !strcmp(argv[1], "many") && stage < STAGES; stage++) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    printf("%ld\n", resident_kib());
  }
  if (!strcmp(argv[1], "fork")) {
    int status;
    if (!fork()) _exit(!optimizes_as_expected());
    wait(&status);
    printf("child %s\n", !WIFEXITED(status) ? "crashed" : WEXITSTATUS(status) ? "differs" : "agrees");
    printf("parent %s\n", optimizes_as_expected() ? "agrees" : "differs");
  }
  return 0;
}
