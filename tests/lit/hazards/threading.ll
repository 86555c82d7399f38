; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s | FileCheck %s

; Threading copies a block, and changes which branch controls it. Some blocks allow neither.
declare void @work()
declare void @other()
declare void @barrier() convergent
declare void @unique() noduplicate
declare i1 @more()

; CHECK-LABEL: @convergent_call(
; CHECK: call void @barrier()
; CHECK-NOT: call void @barrier()
; CHECK: {{^}}}
define void @convergent_call(i1 %c, i1 %d) convergent {
entry:
  br i1 %c, label %side, label %middle
side:
  call void @work()
  br label %middle
middle:
  %known = phi i1 [ true, %side ], [ %d, %entry ]
  call void @barrier()
  br i1 %known, label %yes, label %end
yes:
  call void @other()
  br label %end
end:
  ret void
}

; CHECK-LABEL: @call_that_must_stay_single(
; CHECK: call void @unique()
; CHECK-NOT: call void @unique()
; CHECK: {{^}}}
define void @call_that_must_stay_single(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %middle
side:
  call void @work()
  br label %middle
middle:
  %known = phi i1 [ true, %side ], [ %d, %entry ]
  call void @unique()
  br i1 %known, label %yes, label %end
yes:
  call void @other()
  br label %end
end:
  ret void
}

; An edge from %side to %body would give the cycle of %head and %body a second way in.
; RUN: %opt -passes='lv-optimize,function(print<cycles>)' -disable-output %s 2>&1 | FileCheck %s --check-prefix=CYCLES
; CYCLES-LABEL: function: one_entry
; CYCLES-NOT: entries({{[^ )]+}} {{[^ )]}}
define void @one_entry(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %head
side:
  call void @work()
  br label %head
head:
  %known = phi i1 [ true, %side ], [ %d, %entry ], [ %again, %body ]
  call void @work()
  br i1 %known, label %body, label %rest
rest:
  call void @work()
  %goes_on = call i1 @more()
  br i1 %goes_on, label %body, label %end
body:
  call void @other()
  %again = call i1 @more()
  br label %head
end:
  ret void
}
