// The items of numbering, which the host has sorted by depth and kind; see `depths.rs`.
//
// A step's items depend only on those of earlier steps, or of their own run. They meet in the hash table, where `claim` publishes an
// instruction before another compares with it, and in the marks of classes, which only ever spare a walk.

#define first_item argument(0)
#define item_count argument(1)
#define item_links argument(2)

// For a block, the dominator that it follows. For an instruction, the write before it in its block, or NONE.
uint item_after;
// Where an instruction finds its facts in `facts_from`; NONE for a block.
uint item_facts;

void visit(uint index);

void visit_item(uint item) {
    enter_function(schedule_ITEM(item, 0));
    item_after = schedule_ITEM(item, 2);
    item_facts = schedule_ITEM(item, 3);
    visit(schedule_ITEM(item, 1));
}

// Takes a run of items, each of which waits only for the one before. A software device gets no runs.
void take_item(uint position) {
    uint item = first_item + position;
#ifdef SOFTWARE
    visit_item(item);
#else
    do {
        visit_item(item);
        item = schedule_BATCH_LOAD(item_links + item);
    } while (item != NONE);
#endif
}
