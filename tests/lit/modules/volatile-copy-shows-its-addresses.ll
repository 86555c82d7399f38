; A device may learn an address from a volatile access, so the parameter is captured.
; RUN: %opt -passes='lv-inline<release>(sroa)' -S %s | FileCheck %s

; CHECK: define void @send(ptr %to, ptr %from)
define void @send(ptr %to, ptr %from) noinline {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 true)
  ret void
}

; CHECK: define void @move(ptr {{captures\(none\)|nocapture}} %to, ptr {{.*}}readonly{{.*}} %from)
define void @move(ptr %to, ptr %from) noinline {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  ret void
}

define void @both(ptr %to, ptr %from) {
  call void @send(ptr %to, ptr %from)
  call void @move(ptr %to, ptr %from)
  ret void
}
