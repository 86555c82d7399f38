; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; An indirectbr target must keep its address even if it only forwards to
; another block, and every listed target is reachable.
@targets = global [2 x ptr] [ptr blockaddress(@dispatch, %low), ptr blockaddress(@dispatch, %high)]
declare void @use(i32)

; CHECK: @targets = {{.*}}[ptr blockaddress({{[^)]+}}), ptr blockaddress(
; CHECK-LABEL: define {{.*}}@dispatch(
; CHECK: call void @use(i32 {{%[^ ,)]+|20}})
define void @dispatch(i64 %i) {
  %slot = getelementptr ptr, ptr @targets, i64 %i
  %to = load ptr, ptr %slot
  indirectbr ptr %to, [label %low, label %high]
low:
  br label %join
high:
  br label %join
join:
  %v = phi i32 [ 10, %low ], [ 20, %high ]
  call void @use(i32 %v)
  ret void
}
