; LLVM generates @guarded, and adds a thunk to the module after our generator has taken @main.
@ok = private constant [3 x i8] c"ok\00"
declare i32 @puts(ptr)

define void @guarded(ptr %say) "target-features"="+retpoline-indirect-branches,+retpoline-indirect-calls" {
  call i32 %say(ptr @ok)
  ret void
}

define i32 @main() {
  call void @guarded(ptr @puts)
  ret i32 0
}
