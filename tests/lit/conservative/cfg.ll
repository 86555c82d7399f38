; RUN: %opt -passes='lv-cfg<conservative>' -S %s | FileCheck %s

@label = global ptr blockaddress(@address_taken, %taken)
declare void @effect(i32)

; CHECK: @label = global ptr blockaddress(@address_taken, %taken)

; CHECK-LABEL: @branch(
; CHECK-NEXT: br label %yes
; CHECK-NOT: i32 2
; CHECK: ret i32
define i32 @branch() {
  br i1 true, label %yes, label %no
yes:
  call void @effect(i32 1)
  br label %join
no:
  call void @effect(i32 2)
  br label %join
join:
  %v = phi i32 [ 1, %yes ], [ 2, %no ]
  ret i32 %v
}

; CHECK-LABEL: @switch_case(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %join
; CHECK-NOT: @effect
; CHECK: ret i32
define i32 @switch_case() {
entry:
  switch i32 2, label %other [ i32 1, label %join
                               i32 2, label %join ]
other:
  call void @effect(i32 1)
  br label %join
join:
  %v = phi i32 [ 7, %entry ], [ 7, %entry ], [ 8, %other ]
  ret i32 %v
}

; CHECK-LABEL: @switch_default(
; CHECK-NEXT: br label %other
; CHECK-NOT: ret i32 1
; CHECK: ret i32 0
define i32 @switch_default() {
  switch i64 4294967297, label %other [ i64 1, label %one ]
one:
  ret i32 1
other:
  ret i32 0
}

; CHECK-LABEL: @wide_switch(
; CHECK-NEXT: br label %high
define i32 @wide_switch() {
  switch i128 18446744073709551617, label %other [ i128 1, label %other
                                                   i128 18446744073709551617, label %high ]
high:
  ret i32 1
other:
  ret i32 0
}

; CHECK-LABEL: @phi_keeps_its_live_edges(
; CHECK: phi i32 [ 1, %entry ], [ 2, %side ]{{$}}
define i32 @phi_keeps_its_live_edges(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  br i1 false, label %dead, label %join
dead:
  br label %join
join:
  %v = phi i32 [ 1, %entry ], [ 2, %side ], [ 3, %dead ]
  ret i32 %v
}

; CHECK-LABEL: @unreachable_cycle(
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @unreachable_cycle() {
  ret void
ping:
  br label %pong
pong:
  br label %ping
}

; CHECK-LABEL: @address_taken(
; CHECK-NOT: = add
; CHECK: taken:
; CHECK-NEXT: @effect(i32 poison)
define void @address_taken(i32 %x) {
  br i1 false, label %dead, label %end
dead:
  %v = add i32 %x, 1
  br label %taken
taken:
  call void @effect(i32 %v)
  br label %end
end:
  ret void
}
