; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; Poison passes through a select, but stops a branch. Threading must not make the one of the other.
declare void @see(...)

define i8 @one_way_in_knows(i1 noundef %hit, i1 %maybe, i8 noundef %x) {
entry:
  br i1 %hit, label %known, label %unknown
known:
  call void (...) @see(i8 1)
  br label %merge
unknown:
  call void (...) @see(i8 2)
  br label %merge
merge:
  %found = phi i1 [ true, %known ], [ %maybe, %unknown ]
  %result = select i1 %found, i8 %x, i8 0
  ret i8 %result
}

; @leave_if can end the function before the branch is reached.
define internal void @leave_if(i1 %must) personality ptr @see {
  br i1 %must, label %leave, label %stay
leave:
  resume i8 0
stay:
  ret void
}

define i8 @branch_is_not_reached(i1 %maybe, i1 noundef %must, i8 noundef %x) {
entry:
  %count = select i1 %maybe, i8 0, i8 %x
  call void @leave_if(i1 %must)
  %none = icmp eq i8 %count, 0
  br i1 %none, label %end, label %some
some:
  call void (...) @see(i8 %count)
  br label %end
end:
  ret i8 0
}
