// The body of each group's kernel. Groups keep the kernels small: one for all rules would spill.
//
// Kernels run side by side. A form's number is above any rule's, so the least verdict is the first that applies.

void visit(uint n) {
    uint rule = match(n);
    if (rule != term_NO_RULE) atomic_min_verdicts(n, rule);
}
