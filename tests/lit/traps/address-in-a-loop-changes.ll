; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; A GEP in a loop is a new address in each round, though it is one instruction.
declare void @see(...) memory(inaccessiblemem: readwrite) nounwind willreturn

define void @only_the_last_is_overwritten(ptr noundef %row) {
entry:
  br label %round
round:
  %n = phi i64 [ 0, %entry ], [ %m, %round ]
  %cell = getelementptr inbounds i16, ptr %row, i64 %n
  store i16 -1, ptr %cell
  %m = add i64 %n, 1
  %more = icmp ult i64 %m, 4
  br i1 %more, label %round, label %end
end:
  store i16 5, ptr %cell
  ret void
}

define void @a_later_round_reads_it() {
entry:
  %row = alloca [8 x i16]
  store i128 0, ptr %row, align 2
  br label %round
round:
  %n = phi i64 [ 0, %entry ], [ %m, %round ]
  %cell = getelementptr inbounds i16, ptr %row, i64 %n
  %next_but_one = getelementptr inbounds i8, ptr %cell, i64 4
  store i16 -1, ptr %next_but_one
  %seen = load i16, ptr %cell
  call void (...) @see(i16 %seen)
  %m = add i64 %n, 1
  %more = icmp ult i64 %m, 4
  br i1 %more, label %round, label %end
end:
  ret void
}

; The store at the end of one round and that at the start of the next have the same operand.
define void @the_next_round_does_not_overwrite(ptr noundef %row) {
entry:
  br label %round
round:
  %n = phi i64 [ 0, %entry ], [ %m, %again ]
  %cell = getelementptr inbounds i16, ptr %row, i64 %n
  store i16 1, ptr %cell
  %m = add i64 %n, 1
  %more = icmp ult i64 %m, 4
  br i1 %more, label %again, label %end
again:
  store i16 2, ptr %cell
  br label %round
end:
  ret void
}
