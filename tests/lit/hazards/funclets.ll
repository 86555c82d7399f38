; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative>' -S %s | FileCheck %s

declare i32 @__CxxFrameHandler3(...)
declare i32 @__C_specific_handler(...)
declare void @may_throw()
declare void @quiet() nounwind
declare void @use(i32)
declare i32 @pure(i32) memory(none) nounwind willreturn

; CHECK-LABEL: @pads_keep_their_blocks(
; CHECK: dispatch:
; CHECK-NEXT: phi i32
; CHECK-NEXT: catchswitch within none [label %first, label %second] unwind label %cleanup
; CHECK: catchpad within
; CHECK: catchret from
; CHECK: catchpad within
; CHECK: catchret from
; CHECK: cleanuppad within none
; CHECK: cleanupret from
define i32 @pads_keep_their_blocks() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %next unwind label %dispatch
next:
  invoke void @may_throw() to label %end unwind label %dispatch
dispatch:
  %which = phi i32 [ 1, %entry ], [ 2, %next ]
  %switch = catchswitch within none [label %first, label %second] unwind label %cleanup
first:
  %one = catchpad within %switch [ptr null, i32 64, ptr null]
  br label %leave
leave:
  catchret from %one to label %empty
second:
  %two = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %two to label %end
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
empty:
  br label %end
end:
  %v = phi i32 [ 0, %next ], [ %which, %empty ], [ 3, %second ]
  ret i32 %v
}

; CHECK-LABEL: @call_keeps_its_funclet(
; CHECK: {{call|invoke}} void @quiet() [ "funclet"(token %pad) ]
define void @call_keeps_its_funclet() personality ptr @__CxxFrameHandler3 {
  invoke void @may_throw() to label %end unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  invoke void @quiet() [ "funclet"(token %pad) ] to label %done unwind label %outer
done:
  cleanupret from %pad unwind label %outer
outer:
  %last = cleanuppad within none []
  cleanupret from %last unwind to caller
end:
  ret void
}

; Structured exception handling catches faults too, which nounwind does not rule out.
; CHECK-LABEL: @asynchronous_exceptions(
; CHECK: invoke void @quiet()
define void @asynchronous_exceptions() personality ptr @__C_specific_handler {
  invoke void @quiet() to label %end unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %end
end:
  ret void
}

@kept = global ptr blockaddress(@token_of_a_deleted_pad, %inside)

; CHECK-LABEL: @token_of_a_deleted_pad(
; CHECK: inside:
define void @token_of_a_deleted_pad() personality ptr @__CxxFrameHandler3 {
  br i1 false, label %try, label %end
try:
  invoke void @may_throw() to label %end unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  br label %inside
inside:
  call void @quiet() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
end:
  ret void
}
