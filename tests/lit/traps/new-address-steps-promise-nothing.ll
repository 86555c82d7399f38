; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; inbounds is about one base and one result. Steps that are split, swapped or joined pass other addresses.
; Each argument points into 128 bytes, at most 16 from their start.
declare void @see(...)

define void @sum_as_an_index(ptr noundef %base, i1 noundef %far) {
  %up = select i1 %far, i64 300, i64 310
  %distance = add nsw i64 %up, -300
  %place = getelementptr inbounds i8, ptr %base, i64 %distance
  call void (...) @see(ptr %place)
  ret void
}

define void @back_and_forth(ptr noundef %base, i1 noundef %far) {
  %down = select i1 %far, i64 -90, i64 -80
  %high = getelementptr inbounds i8, ptr %base, i64 100
  %low = getelementptr inbounds i8, ptr %high, i64 %down
  %place = getelementptr inbounds i8, ptr %low, i64 64
  call void (...) @see(ptr %place)
  ret void
}

define void @from_outside(ptr noundef %base) {
  %outside = getelementptr i8, ptr %base, i64 -500
  %inside = getelementptr i8, ptr %outside, i64 504
  %place = getelementptr inbounds i8, ptr %inside, i64 4
  %beyond = getelementptr i8, ptr %place, i64 1000
  call void (...) @see(ptr %place, ptr %beyond)
  ret void
}

define void @unsigned_only_in_part(ptr noundef %base) {
  %middle = getelementptr inbounds i8, ptr %base, i64 64
  call void (...) @see(ptr %middle)
  %before = getelementptr inbounds i8, ptr %middle, i64 -32
  %place = getelementptr inbounds nuw i8, ptr %before, i64 8
  call void (...) @see(ptr %place)
  ret void
}

define void @one_arm_is_wild(ptr noundef %base, i1 noundef %safe) {
  %near = getelementptr inbounds i8, ptr %base, i64 8
  %wild = getelementptr i8, ptr %base, i64 900
  %place = select i1 %safe, ptr %near, ptr %wild
  call void (...) @see(ptr %place)
  ret void
}
