/* Bad arguments, empty arrays and forks. Prints one line per call: its error, or "ok". */

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "llvm_vulkan.h"

static void show(char *error) {
  puts(error ? error : "ok");
  fflush(stdout);
  lv_compute_free_error(error);
}

int main(void) {
  lv_compute *compute;
  show(lv_compute_create("backend=quantum", &compute));
  show(lv_compute_create(NULL, NULL));
  show(lv_compute_create("backend=vulkan", &compute));

  uint32_t words[3] = {5, 6, 7};
  uint64_t value;
  uint8_t defined;
  show(lv_compute_exclusive_scan(NULL, words, 3, words));
  show(lv_compute_exclusive_scan(compute, NULL, 3, words));
  show(lv_compute_exclusive_scan(compute, words, 3, NULL));
  show(lv_compute_sort_keys(compute, words, SIZE_MAX, words));
  show(lv_compute_evaluate(compute, &(lv_operation){LV_SGE + 1, 8, 0, 0}, 1, &value, &defined));
  show(lv_compute_statistic(compute, "speed", &value));
  show(lv_compute_dominators(compute, NULL, words));
  const uint32_t edges[][2] = {{0, 1}}, sizes[] = {1, 1};
  show(lv_compute_dominators(compute, &(lv_graph){2, edges, 1, NULL, 0, sizes, 2}, words));

  show(lv_compute_hash_records(compute, NULL, 0, NULL, 0, NULL));
  show(lv_compute_liveness(compute, &(lv_graph){0}, 9, NULL, NULL, NULL, NULL));
  show(lv_compute_exclusive_scan(compute, words, 3, words));
  printf("%u %u %u\n", words[0], words[1], words[2]);
  fflush(stdout);

  if (fork() == 0) {
    show(lv_compute_exclusive_scan(compute, words, 3, words));
    lv_compute *automatic;
    show(lv_compute_create("backend=auto;auto-enable;min-items=0", &automatic));
    show(lv_compute_exclusive_scan(automatic, words, 3, words));
    show(lv_compute_warning(automatic));
    _exit(0);
  }
  int status;
  wait(&status);
  show(lv_compute_exclusive_scan(compute, words, 3, words));
  lv_compute_destroy(compute);
  lv_compute_destroy(NULL);
  return status != 0;
}
