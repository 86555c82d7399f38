; Equal loads share a class, and only one of them promises a range. A choice between them does not.
; RUN: %opt -passes=lv-pipeline -S %s -o %t
; RUN: %referee %s %t

declare void @effect() memory(inaccessiblemem: readwrite)

define i1 @select(ptr noundef %p, i1 noundef %c) {
  %narrow = load i8, ptr %p, !range !{i8 0, i8 2}
  %any = load i8, ptr %p
  %chosen = select i1 %c, i8 %narrow, i8 %any
  %small = icmp ult i8 %chosen, 2
  ret i1 %small
}

define i1 @phi(ptr noundef %p, i1 noundef %c) {
entry:
  %narrow = load i8, ptr %p, !range !{i8 0, i8 2}
  %any = load i8, ptr %p
  br i1 %c, label %side, label %join
side:
  call void @effect()
  br label %join
join:
  %chosen = phi i8 [ %narrow, %side ], [ %any, %entry ]
  %small = icmp ult i8 %chosen, 2
  ret i1 %small
}
