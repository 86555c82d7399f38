; A constant expression that equals an integer is another constant to the verifier, which wants one
; value for each predecessor of a PHI.
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

; CHECK-LABEL: @bypass(
; CHECK: phi i64 [ 8, %entry ], [ 0, %d ], [ 8, %entry ]
define i64 @bypass(i32 %x) {
entry:
  switch i32 %x, label %d [ i32 0, label %j
                            i32 1, label %e ]
e:
  br label %j
d:
  call void @g()
  br label %j
j:
  %p = phi i64 [ 8, %entry ], [ ptrtoint (ptr inttoptr (i64 8 to ptr) to i64), %e ], [ 0, %d ]
  ret i64 %p
}
declare void @g()

; CHECK-LABEL: @chain(
; CHECK: phi i64 [ 8, %entry ], [ 8, %entry ],
define i64 @chain(i32 %x) {
entry:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %j, label %n
n:
  %c2 = icmp eq i32 %x, 1
  br i1 %c2, label %j, label %d
d:
  call void @g()
  br label %j
j:
  %p = phi i64 [ 8, %entry ], [ ptrtoint (ptr inttoptr (i64 8 to ptr) to i64), %n ], [ 0, %d ]
  ret i64 %p
}
