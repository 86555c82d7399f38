; What unwinds out of an inlined body goes where the call would have unwound.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

@outer_type = external constant ptr
@inner_type = external constant ptr
declare i32 @personality(...)
declare i32 @other_personality(...)
declare void @may_throw()
declare void @never_throws() nounwind

define internal void @calls() alwaysinline {
  call void @never_throws()
  call void @may_throw()
  ret void
}

; CHECK-LABEL: @calls_become_invokes(
; CHECK: call void @never_throws()
; CHECK-NEXT: invoke void @may_throw()
; CHECK-NEXT: unwind label %failed
; CHECK: phi i32 [ 7, %entry ]
define i32 @calls_become_invokes() personality ptr @personality {
entry:
  invoke void @calls() to label %done unwind label %failed
done:
  ret i32 0
failed:
  %code = phi i32 [ 7, %entry ]
  landingpad { ptr, i32 } catch ptr null
  ret i32 %code
}

define internal void @catches() alwaysinline personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %failed
done:
  ret void
failed:
  %thrown = landingpad { ptr, i32 } catch ptr @inner_type
  call void @never_throws()
  resume { ptr, i32 } %thrown
}

; CHECK-LABEL: @pads_take_the_outer_clauses(
; CHECK: [[THROWN:%.*]] = landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: catch ptr @inner_type
; CHECK-NEXT: catch ptr @outer_type
; CHECK-NEXT: call void @never_throws()
; CHECK-NOT: resume
; CHECK: phi { ptr, i32 } [ [[THROWN]],
define i32 @pads_take_the_outer_clauses() personality ptr @personality {
  invoke void @catches() to label %done unwind label %failed
done:
  ret i32 0
failed:
  %thrown = landingpad { ptr, i32 } cleanup catch ptr @inner_type catch ptr @outer_type
  %selector = extractvalue { ptr, i32 } %thrown, 1
  ret i32 %selector
}

; CHECK-LABEL: @takes_the_personality()
; CHECK-SAME: personality ptr @personality
; CHECK: resume
define void @takes_the_personality() {
  call void @catches()
  ret void
}

; CHECK-LABEL: @has_another_personality(
; CHECK-NEXT: call void @catches()
define void @has_another_personality() personality ptr @other_personality {
  call void @catches()
  ret void
}

; CHECK-LABEL: @unwinds_to_its_own_block(
; CHECK: again:
; CHECK: invoke void @catches()
define void @unwinds_to_its_own_block() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %again
again:
  landingpad { ptr, i32 } catch ptr null
  invoke void @catches() to label %done unwind label %again
done:
  ret void
}
