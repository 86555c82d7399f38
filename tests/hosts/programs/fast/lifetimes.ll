; %result starts on two paths. A generator that lost the marker of the first would take %result for dead
; while %temporary lives, and give both one slot.
@text = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

define void @write(ptr %to, i32 %value) noinline {
  store volatile i32 %value, ptr %to
  ret void
}

define i32 @main(i32 %count) {
entry:
  %result = alloca [4 x i32]
  %temporary = alloca [4 x i32]
  %usual = icmp slt i32 %count, 50
  br i1 %usual, label %first, label %second
first:
  call void @llvm.lifetime.start.p0(i64 16, ptr %result)
  call void @write(ptr %result, i32 5)
  %few = icmp slt i32 %count, 40
  br i1 %few, label %detour, label %print
detour:
  call void @llvm.lifetime.start.p0(i64 16, ptr %temporary)
  call void @write(ptr %temporary, i32 -1)
  call void @llvm.lifetime.end.p0(i64 16, ptr %temporary)
  switch i32 %count, label %print [ i32 11, label %leave
                                    i32 23, label %leave ]
second:
  call void @llvm.lifetime.start.p0(i64 16, ptr %result)
  call void @write(ptr %result, i32 6)
  switch i32 %count, label %print [ i32 61, label %leave
                                    i32 73, label %leave ]
print:
  %value = load i32, ptr %result
  call void @llvm.lifetime.end.p0(i64 16, ptr %result)
  call i32 (ptr, ...) @printf(ptr @text, i32 %value)
  ret i32 0
leave:
  ret i32 1
}
