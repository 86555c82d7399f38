declare void @use(ptr, ptr, ptr, ptr, ptr)

define void @sections(ptr %p) {
  store atomic i32 0, ptr %p monotonic, align 4, !pcsections !0
  ret void
}

define void @streams(ptr %p, <4 x i32> %v) {
  store <4 x i32> %v, ptr %p, align 16, !nontemporal !1
  ret void
}

define void @aligned_loop(ptr %p) {
entry:
  br label %loop
loop:
  store volatile i32 0, ptr %p
  br label %loop, !llvm.loop !2
}

define void @symbol_operand() {
  call void asm sideeffect inteldialect "call ${0:P}", "*m"(ptr elementtype(void ()) @seldom)
  ret void
}

define void @huge_frame() {
  %a = alloca [250000000 x i8]
  %b = alloca [250000000 x i8]
  %c = alloca [250000000 x i8]
  %d = alloca [250000000 x i8]
  %e = alloca [250000000 x i8]
  call void @use(ptr %a, ptr %b, ptr %c, ptr %d, ptr %e)
  ret void
}

define dso_local void @seldom() cold {
  ret void
}

define void @often() hot {
  ret void
}

; No address of the target is taken.
define void @goto_without_labels(ptr %p) {
  indirectbr ptr %p, [label %target]
target:
  ret void
}

!0 = !{!"section"}
!1 = !{i32 1}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.align", i32 64}
