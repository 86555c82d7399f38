; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

; CHECK: @caller({{.*}} personality ptr @personality
; CHECK-NEXT: resume
define void @caller({ ptr, i32 } %exception) {
  call void @rethrow({ ptr, i32 } %exception)
  ret void
}

define internal void @rethrow({ ptr, i32 } %exception) personality ptr @personality {
  resume { ptr, i32 } %exception
}

declare i32 @personality(...)
