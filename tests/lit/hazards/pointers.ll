; RUN: %opt -passes=lv-pipeline -S %s %unchanged

target datalayout = "ni:7"

@weak = extern_weak global i8
@one = unnamed_addr constant i8 0
@other = unnamed_addr constant i8 0
@real = global i32 0
@alias = alias i32, ptr @real
@replaceable = weak constant i32 1
@set_by_the_loader = externally_initialized global i32 1
declare void @use(...)

; Equal addresses may have different provenance.
define void @equal_pointers(ptr %p, ptr %q) {
  %equal = icmp eq ptr %p, %q
  br i1 %equal, label %yes, label %no
yes:
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
no:
  ret void
}

define ptr @through_an_integer(ptr %p) {
  %number = ptrtoint ptr %p to i64
  %back = inttoptr i64 %number to ptr
  ret ptr %back
}

define ptr @stored_as_an_integer(ptr %slot, i64 %number) {
  store i64 %number, ptr %slot
  %p = load ptr, ptr %slot
  ret ptr %p
}

define i64 @non_integral_round_trip(i64 %number) {
  %p = inttoptr i64 %number to ptr addrspace(7)
  %back = ptrtoint ptr addrspace(7) %p to i64
  ret i64 %back
}

define void @may_be_null(ptr nonnull %p, ptr dereferenceable_or_null(4) %q, i64 %i) {
  %wrapped = getelementptr i8, ptr %p, i64 %i
  %same = getelementptr inbounds i8, ptr %q, i64 %i
  %elsewhere = addrspacecast ptr %p to ptr addrspace(1)
  %a = icmp eq ptr @weak, null
  %b = icmp eq ptr %wrapped, null
  %c = icmp eq ptr %q, null
  %d = icmp eq ptr %same, null
  %e = icmp eq ptr addrspace(1) %elsewhere, null
  call void (...) @use(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e)
  ret void
}

define void @null_is_an_address(ptr dereferenceable(4) %p, ptr nonnull %q, i64 %i) null_pointer_is_valid {
  %inside = getelementptr inbounds i8, ptr %q, i64 %i
  %a = icmp eq ptr %p, null
  %b = icmp eq ptr %inside, null
  call void (...) @use(i1 %a, i1 %b)
  ret void
}

; Not null says nothing about the order, the sign or the low bits.
define void @order_of_non_null_pointers(ptr nonnull %p, ptr nonnull %q) {
  %number = ptrtoint ptr %p to i64
  %low = ptrtoint ptr %p to i8
  %a = icmp eq ptr %p, %q
  %b = icmp sgt ptr %p, null
  %c = icmp ult i64 %number, 4
  %d = icmp eq i8 %low, 0
  %e = icmp eq ptr @one, @other
  call void (...) @use(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e)
  ret void
}

define i32 @two_names_for_one_global() {
  store i32 1, ptr @real
  store i32 2, ptr @alias
  %v = load i32, ptr @real
  ret i32 %v
}

define void @initializer_is_not_final() {
  %a = load i32, ptr @replaceable
  %b = load i32, ptr @set_by_the_loader
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

define i32 @escaped_alloca(ptr %box) {
  %slot = alloca i32
  store ptr %slot, ptr %box
  %found = load volatile ptr, ptr %box
  store i32 1, ptr %slot
  store i32 2, ptr %found
  %v = load i32, ptr %slot
  ret i32 %v
}

; A collector may move the object, so its address is not the same number twice.
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare void @collect()

define ptr addrspace(1) @relocation(ptr addrspace(1) %p) gc "statepoint-example" {
  %one = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %one, i32 0, i32 0)
  %two = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %moved) ]
  %moved_again = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %two, i32 0, i32 0)
  ret ptr addrspace(1) %moved_again
}
