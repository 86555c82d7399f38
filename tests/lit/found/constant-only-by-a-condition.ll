; Not every use learns the constant that a branch gives %x, so %x may not be called constant.
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

; CHECK: call i1 @llvm.is.constant.i32(i32 %x)
define void @f(i32 %x, i32 %y) {
entry:
  %c = icmp eq i32 %x, 5
  br i1 %c, label %t, label %e
t:
  %k = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %k, label %imm, label %e
imm:
  call void asm sideeffect "# $12", "X,X,X,X,X,X,X,X,X,X,X,X,i"(i32 0,i32 0,i32 0,i32 0,i32 0,i32 0,i32 0,i32 0,i32 0,i32 0,i32 0,i32 0,i32 %x)
  br label %e
e:
  ret void
}
