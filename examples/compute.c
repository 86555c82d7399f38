/* Calls each primitive of the compute library from C. It needs no LLVM:
 *
 *   cargo build --release -p lv-compute-c
 *   cc examples/compute.c -I crates/lv-plugin/include -L target/release -lllvm_vulkan_compute -o compute
 *   LD_LIBRARY_PATH=target/release ./compute backend=vulkan
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "llvm_vulkan.h"

static void check(char *error) {
  if (error) {
    fprintf(stderr, "compute: %s\n", error);
    lv_compute_free_error(error);
    exit(1);
  }
}

static void show(const char *label, const char *format, const uint32_t *words, size_t count) {
  printf("%s:", label);
  for (size_t i = 0; i < count; i++)
    printf(format, words[i]);
  printf("\n");
}

static void arrays(lv_compute *compute) {
  const lv_operation operations[] = {{LV_ADD, 8, 200, 100}, {LV_SDIV, 64, -9, 2}, {LV_SHL, 8, 1, 8}, {LV_SGE, 4, 1, 15}};
  uint64_t values[4];
  uint8_t defined[4];
  check(lv_compute_evaluate(compute, operations, 4, values, defined));
  printf("values:");
  for (int i = 0; i < 4; i++)
    defined[i] ? printf(" %" PRId64, (int64_t)values[i]) : printf(" undefined");
  printf("\n");

  const uint32_t words[] = {3, 1, 3, 1, 0}, starts[] = {0, 2, 4, 5};
  uint32_t results[5];
  check(lv_compute_hash_records(compute, starts, 3, words, 5, results));
  show("hashes", " %08x", results, 3);
  check(lv_compute_exclusive_scan(compute, words, 5, results));
  show("sums", " %u", results, 5);
  check(lv_compute_sort_keys(compute, words, 5, results));
  show("order", " %u", results, 5);
}

static void graphs(lv_compute *compute) {
  /* A diamond, and a node that nothing reaches. */
  enum { NODES = 5 };
  const uint32_t edges[][2] = {{0, 1}, {0, 2}, {1, 3}, {2, 3}, {4, 3}}, entry = 0;
  const lv_graph graph = {.node_count = NODES, .edges = edges, .edge_count = 5, .roots = &entry, .root_count = 1};

  uint8_t reached[NODES];
  uint32_t immediate[NODES], matrix[NODES];
  check(lv_compute_reachability(compute, &graph, reached));
  check(lv_compute_dominators(compute, &graph, immediate));
  check(lv_compute_dominator_matrix(compute, &graph, matrix));
  printf("dominators:");
  for (int node = 0; node < NODES; node++) {
    if (!reached[node])
      printf(" unreachable");
    else if (immediate[node] == LV_NO_DOMINATOR)
      printf(" none");
    else
      printf(" %u", immediate[node]);
  }
  printf("\n");
  show("matrix", " %x", matrix, NODES);

  /* Node 3 reads two variables. Node 0 writes the first, and node 1 the second. */
  const uint32_t uses[NODES] = {0, 0, 0, 3, 0}, defs[NODES] = {1, 2, 0, 0, 0};
  uint32_t live_in[NODES], live_out[NODES];
  check(lv_compute_liveness(compute, &graph, 2, uses, defs, live_in, live_out));
  show("live in", " %x", live_in, NODES);
  show("live out", " %x", live_out, NODES);
}

int main(int argc, char **argv) {
  if (lv_abi_version() != LV_ABI_VERSION) {
    fprintf(stderr, "compute: the library does not match its header\n");
    return 1;
  }
  lv_compute *compute;
  check(lv_compute_create(argc > 1 ? argv[1] : NULL, &compute));
  arrays(compute);
  graphs(compute);

  uint64_t calls;
  check(lv_compute_statistic(compute, "vulkan_calls", &calls));
  printf("calls on Vulkan: %" PRIu64 "\n", calls);
  lv_compute_destroy(compute);
  return 0;
}
