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

/* What lv_run_pipeline returns, after printing the reason, if no library of the process exports
 * LLVM's C API, so that nothing can make an error. Never pass it to LLVM. */
#define LV_ERROR_WITHOUT_LLVM ((LLVMErrorRef)-1)

/* ---- The compute library ----
 *
 * These and lv_abi_version are also in libllvm_vulkan_compute.so, which needs no LLVM.
 *
 * A function that returns char * returns null on success. Otherwise it returns a message for
 * lv_compute_free_error, and has written no output. An array may be null if it has no elements.
 * Results are the same on every backend. */

/* Settings and statistics. It is cheap; use it from one thread at a time. */
typedef struct lv_compute lv_compute;

/* Reads the LV_* settings, and then `parameters`, such as "backend=vulkan;verify", unless null. */
char *lv_compute_create(const char *parameters, lv_compute **compute);
void lv_compute_destroy(lv_compute *compute);
void lv_compute_free_error(char *error);

/* A counter over all calls so far: "cpu_calls", "vulkan_calls", "submissions", "dispatches",
 * "bytes_up", "bytes_down" or "peak_bytes". */
char *lv_compute_statistic(const lv_compute *compute, const char *name, uint64_t *value);

/* Why the backend `auto` last used the CPU after choosing Vulkan, for lv_compute_free_error; or null. */
char *lv_compute_warning(const lv_compute *compute);

enum {
  LV_ADD, LV_SUB, LV_MUL, LV_AND, LV_OR, LV_XOR, LV_SHL, LV_LSHR, LV_ASHR,
  LV_UDIV, LV_SDIV, LV_UREM, LV_SREM,
  LV_EQ, LV_NE, LV_ULT, LV_ULE, LV_SLT, LV_SLE, LV_UGT, LV_UGE, LV_SGT, LV_SGE
};

/* Bits of `a` and `b` above `width`, which is 1 to 64, are ignored. */
typedef struct {
  uint32_t op; /* LV_ADD to LV_SGE */
  uint32_t width;
  uint64_t a, b;
} lv_operation;

/* Writes `count` zero-extended values. defined[i] is 0, and so is values[i], for a shift by the
 * width or more, a division by zero, and the signed minimum divided by -1. */
char *lv_compute_evaluate(lv_compute *compute, const lv_operation *operations, size_t count,
                          uint64_t *values, uint8_t *defined);

/* Writes the MurmurHash3 (x86, 32 bits, seed 0) of each of `count` records. Record i is
 * words[starts[i]] up to words[starts[i + 1]], so `starts` has count + 1 entries. */
char *lv_compute_hash_records(lv_compute *compute, const uint32_t *starts, size_t count,
                              const uint32_t *words, size_t word_count, uint32_t *hashes);

/* Writes for each value the sum of those before it, modulo 2^32. `sums` may be `values`. */
char *lv_compute_exclusive_scan(lv_compute *compute, const uint32_t *values, size_t count, uint32_t *sums);

/* Writes the indices of `keys` in ascending order of key. Equal keys keep their order. */
char *lv_compute_sort_keys(lv_compute *compute, const uint32_t *keys, size_t count, uint32_t *order);

/* A directed graph over the nodes 0 to node_count - 1. */
typedef struct {
  size_t node_count;
  const uint32_t (*edges)[2]; /* source and target */
  size_t edge_count;
  const uint32_t *roots;
  size_t root_count;
  const uint32_t *component_sizes; /* runs of nodes that no edge leaves */
  size_t component_count;          /* 0: the graph is one component */
} lv_graph;

/* Writes per node 1 if a root reaches it, and otherwise 0. */
char *lv_compute_reachability(lv_compute *compute, const lv_graph *graph, uint8_t *reached);

#define LV_NO_DOMINATOR (UINT32_MAX - 1) /* reachable, and dominated by no other node */
#define LV_UNREACHABLE UINT32_MAX

/* Writes per node its immediate dominator, LV_NO_DOMINATOR or LV_UNREACHABLE. */
char *lv_compute_dominators(lv_compute *compute, const lv_graph *graph, uint32_t *immediate);

/* The bit matrices below have a row per node, of (columns + 31) / 32 words. Column c is bit c % 32
 * of word c / 32. */

/* Writes a column per node: bit (n, d) says that d dominates n. */
char *lv_compute_dominator_matrix(lv_compute *compute, const lv_graph *graph, uint32_t *matrix);

/* Writes what is live on entry to each node and on exit, with a column per variable. `uses` holds
 * what a node reads before writing, and `defs` what it writes. */
char *lv_compute_liveness(lv_compute *compute, const lv_graph *graph, size_t variables,
                          const uint32_t *uses, const uint32_t *defs, uint32_t *live_in, uint32_t *live_out);

#ifdef __cplusplus
}
#endif

#endif
