// The body of each kind's kernel, which defines `number(n, context)`. One kernel for all kinds would spill, and
// would have each instruction pay for every rule.

void visit(uint n) {
    Context context = Context(load_facts_from(item_facts), item_after);
    if (load_flow_entered(load_nodes_block(n)) != entered_No && work_prepare(n, context)) number(n, context);
}
