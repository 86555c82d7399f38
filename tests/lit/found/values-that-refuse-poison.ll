; A block that stays for its address gets poison for erased values, which these uses cannot take.
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes="lv-cfg<conservative>" -S %s | FileCheck %s

; CHECK: alloca swifterror
@swift_target = global ptr blockaddress(@swift, %k)
declare swiftcc void @throwing(ptr swifterror)
define void @swift() {
entry:
  br i1 false, label %d, label %x
d:
  %e = alloca swifterror ptr
  br label %k
k:
  call swiftcc void @throwing(ptr swifterror %e)
  br label %x
x:
  ret void
}

; CHECK: call x86_amx
@tile_target = global ptr blockaddress(@tile, %k)
define void @tile(ptr %p) {
entry:
  br i1 false, label %d, label %x
d:
  %t = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)
  br label %k
k:
  call void @llvm.x86.tilestored64.internal(i16 8, i16 8, ptr %p, i64 64, x86_amx %t)
  br label %x
x:
  ret void
}

; The pad stays, and needs its invoke.
; CHECK: invoke token
@a = global ptr blockaddress(@sp, %n)
declare void @g()
declare i32 @pers(...)
define ptr addrspace(1) @sp(ptr addrspace(1) %o) gc "statepoint-example" personality ptr @pers {
entry:
  %t = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0) nounwind ["gc-live"(ptr addrspace(1) %o)] to label %n unwind label %l
n:
  %r2 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  ret ptr addrspace(1) %r2
l:
  %lp = landingpad token cleanup
  %r3 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %lp, i32 0, i32 0)
  ret ptr addrspace(1) %r3
}
