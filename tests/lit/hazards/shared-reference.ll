; A call that keeps only the right to read still shows later stores to others.
; UNSUPPORTED: llvm-20
; RUN: %opt -passes=lv-dse -S %s %unchanged

declare void @opaque()
declare void @show(ptr captures(address, read_provenance)) memory(inaccessiblemem: readwrite)

define void @seen_through_a_shared_reference() {
  %local = alloca i32
  call void @show(ptr %local)
  store i32 1, ptr %local
  call void @opaque()
  ret void
}
