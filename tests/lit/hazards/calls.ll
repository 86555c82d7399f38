; RUN: %opt -passes=lv-pipeline -S %s %unchanged

declare void @use(...)
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @reads_argument(ptr) memory(argmem: read) nounwind willreturn
declare i32 @vote(i32) convergent memory(none) nounwind willreturn speculatable
declare void @quiet() nounwind

; A bundle can read or write anything, and is part of what a call is.
define void @operand_bundles(i32 %x, ptr %p) {
  %before = load i32, ptr %p
  %a = call i32 @pure(i32 %x) [ "unknown"(ptr %p) ]
  %b = call i32 @pure(i32 %x) [ "unknown"(ptr %p) ]
  %unused = call i32 @pure(i32 %x) [ "unknown"() ]
  %after = load i32, ptr %p
  %only_in_a_bundle = add i32 %x, 1
  call void (...) @use(i32 %before, i32 %a, i32 %b, i32 %after) [ "deopt"(i32 %only_in_a_bundle) ]
  ret void
}

; Fewer threads may take part in the second vote.
define i32 @convergent_calls(i32 %x, i1 %c) convergent {
entry:
  %all = call i32 @vote(i32 %x)
  br i1 %c, label %side, label %join
side:
  %some = call i32 @vote(i32 %x)
  br label %join
join:
  %v = phi i32 [ %all, %entry ], [ %some, %side ]
  ret i32 %v
}

define void @convergence_tokens(i32 %x) convergent {
  %one = call token @llvm.experimental.convergence.anchor()
  %a = call i32 @vote(i32 %x) [ "convergencectrl"(token %one) ]
  %two = call token @llvm.experimental.convergence.anchor()
  %b = call i32 @vote(i32 %x) [ "convergencectrl"(token %two) ]
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

define void @nomerge_calls(i32 %x) {
  %a = call i32 @pure(i32 %x) nomerge
  %b = call i32 @pure(i32 %x) nomerge
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

define void @memory_changes_between_calls(ptr %p) {
  %a = call i32 @reads_argument(ptr %p)
  store i32 %a, ptr %p
  %b = call i32 @reads_argument(ptr %p)
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

; Harmless where it stands, but not marked as safe to run early.
define i32 @call_stays_behind_its_guard(i32 %x, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %called = call i32 @pure(i32 %x)
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ %called, %side ]
  ret i32 %v
}

define void @stack_marks(i32 %n) {
  %mark = call ptr @llvm.stacksave.p0()
  %array = alloca i8, i32 %n
  %mark2 = call ptr @llvm.stacksave.p0()
  call void (...) @use(ptr %array)
  call void @llvm.stackrestore.p0(ptr %mark2)
  call void @llvm.stackrestore.p0(ptr %mark)
  ret void
}

define void @intrinsics_that_are_there_to_stay(i32 %x, ptr %p) {
  call void @llvm.sideeffect()
  call void (...) @llvm.fake.use(i32 %x)
  call void @llvm.pseudoprobe(i64 1, i64 1, i32 0, i64 -1)
  %a = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  %b = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  %first = call i64 @llvm.readcyclecounter()
  %second = call i64 @llvm.readcyclecounter()
  call void (...) @use(ptr %a, ptr %b, i64 %first, i64 %second)
  ret void
}
