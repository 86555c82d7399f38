; A loop's variable is stepped as late as may be, but not behind a call that unwinds: the landing pad needs it too.
@ok = private constant [3 x i8] c"ok\00"
@wrong = private constant [6 x i8] c"wrong\00"
@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)
declare i32 @puts(ptr)

define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %again ]
  %next = add i32 %count, 7
  %thrown = call ptr @__cxa_allocate_exception(i64 4)
  invoke void @__cxa_throw(ptr %thrown, ptr @_ZTIi, ptr null) to label %again unwind label %caught
again:
  br label %loop
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %pad, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  %is_right = icmp eq i32 %next, 7
  %word = select i1 %is_right, ptr @ok, ptr @wrong
  call i32 @puts(ptr %word)
  ret i32 0
}
