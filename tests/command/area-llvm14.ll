; The source of area-llvm14.bc. Only an LLVM with typed pointers assembles it: llvm-as-14 <area-llvm14.ll
define i32 @area(i32 %x) {
  %slot = alloca i32
  store i32 %x, i32* %slot
  %y = load i32, i32* %slot
  %a = mul i32 %y, %y
  %c = add i32 %a, %a
  ret i32 %c
}
