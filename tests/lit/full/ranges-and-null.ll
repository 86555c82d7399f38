; RUN: %opt -passes=lv-fold -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

@g = global i8 0
declare void @use(...)
declare nonnull ptr @make()

; CHECK-LABEL: @not_null(
; CHECK: @use(i1 false, i1 true, i1 false, i1 false, i1 false, i1 false, i1 false)
define void @not_null(ptr nonnull %p, ptr dereferenceable(4) %q) {
  %slot = alloca i8
  %loaded = load ptr, ptr %q, !nonnull !{}
  %made = call ptr @make()
  %inside = getelementptr inbounds i8, ptr %p, i64 4
  %a = icmp eq ptr %p, null
  %b = icmp ne ptr null, %q
  %c = icmp eq ptr %slot, null
  %d = icmp eq ptr @g, null
  %e = icmp eq ptr %loaded, null
  %f = icmp eq ptr %made, null
  %h = icmp eq ptr %inside, null
  call void (...) @use(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e, i1 %f, i1 %h)
  ret void
}

; CHECK-LABEL: @computed_ranges(
; CHECK: @use(i1 true, i1 false, i1 true, i1 true, i1 %edge)
define void @computed_ranges(i8 %x, i32 %y, i1 %c) {
  %wide = zext i8 %x to i32
  %a = icmp ult i32 %wide, 256
  %masked = and i32 %y, 7
  %b = icmp sgt i32 %masked, 7
  %rest = urem i32 %y, 10
  %d = icmp ne i32 %rest, 10
  %either = select i1 %c, i32 3, i32 5
  %e = icmp ult i32 %either, 6
  %edge = icmp ult i32 %wide, 255
  call void (...) @use(i1 %a, i1 %b, i1 %d, i1 %e, i1 %edge)
  ret void
}

; CHECK-LABEL: @declared_ranges(
; CHECK: @use(i1 true, i1 false, i1 %around)
define void @declared_ranges(ptr %p, ptr %q, i8 range(i8 1, 5) %x) {
  %tag = load i8, ptr %p, !range !{i8 0, i8 3}
  %a = icmp ult i8 %tag, 3
  %b = icmp eq i8 %x, 0
  %wrapped = load i8, ptr %q, !range !{i8 -2, i8 3}
  %around = icmp ult i8 %wrapped, 3
  call void (...) @use(i1 %a, i1 %b, i1 %around)
  ret void
}

; CHECK-LABEL: @sum_may_wrap(
; CHECK: ret i1 %
define i1 @sum_may_wrap(i8 range(i8 100, -56) %x) {
  %sum = add i8 %x, 100
  %large = icmp uge i8 %sum, 100
  ret i1 %large
}
