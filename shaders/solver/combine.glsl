// The body of each group's kernel. Groups keep the kernels small: one for all rules would spill.

void visit(uint n) {
    if (matcher_group_of(load_nodes_op(n)) == GROUP && work_may_rewrite(n)) store_verdicts(n, match(n));
}
