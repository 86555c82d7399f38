; RUN: %opt -passes=lv-pipeline -S %s %unchanged

declare void @use(...)

define void @barriers(ptr %data, ptr %flag) {
  %a = load i32, ptr %data
  %old = atomicrmw xchg ptr %flag, i32 1 acquire
  %b = load i32, ptr %data
  %swapped = cmpxchg ptr %flag, i32 0, i32 1 acquire acquire
  %c = load i32, ptr %data
  %unused = load atomic i32, ptr %flag seq_cst, align 4
  %d = load i32, ptr %data
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @atomic_after_plain(ptr %p) {
  %plain = load i32, ptr %p
  %atomic = load atomic i32, ptr %p monotonic, align 4
  %again = load atomic i32, ptr %p monotonic, align 4
  call void (...) @use(i32 %plain, i32 %atomic, i32 %again)
  ret void
}

define void @volatile_on_a_private_slot() {
  %slot = alloca i32
  store volatile i32 1, ptr %slot
  store volatile i32 1, ptr %slot
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 4, i1 true)
  ret void
}

define i32 @load_stays_behind_its_guard(ptr %p, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %loaded = load i32, ptr %p
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ %loaded, %side ]
  ret i32 %v
}
