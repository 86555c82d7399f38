; Each trip reads what the last one wrote, though within a call the two dummies are apart.
; RUN: %opt -passes='lv-inline(sroa),function(loop-mssa(licm))' -S %s | FileCheck %s

; CHECK-LABEL: define void @put(
; CHECK: load i32, ptr %from, align 4, !tbaa [[FROM:![0-9]+]]
define void @put(ptr %to, ptr %from) {
  %v = load i32, ptr %from, !tbaa !11
  %next = add i32 %v, 1
  store i32 %next, ptr %to, !tbaa !10
  ret void
}

; CHECK-LABEL: define void @back_and_forth(
; CHECK: loop:
; CHECK: load i32, ptr %b, align 4, !tbaa [[DATA:![0-9]+]]
; CHECK: store i32 {{.*}}, ptr %a, align 4, !tbaa [[DATA]]
; CHECK: store i32 {{.*}}, ptr %b, align 4, !tbaa [[DATA]]
; CHECK: br i1
define void @back_and_forth(ptr %a, ptr %b, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  call void @put(ptr %a, ptr %b)
  call void @put(ptr %b, ptr %a)
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: [[FROM]] = !{[[DUMMY:![0-9]+]], [[DUMMY]], i64 0}
; CHECK-DAG: [[DUMMY]] = !{!"dummy arg data/from"
!0 = !{!"Flang function root put"}
!1 = !{!"any access", !0, i64 0}
!2 = !{!"any data access", !1, i64 0}
!3 = !{!"dummy arg data", !2, i64 0}
!4 = !{!"dummy arg data/to", !3, i64 0}
!5 = !{!"dummy arg data/from", !3, i64 0}
!10 = !{!4, !4, i64 0}
!11 = !{!5, !5, i64 0}
