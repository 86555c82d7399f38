; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; Two stores are one, or a store changes nothing, only if no write between them can touch their bytes.

define void @not_merged_upwards(ptr noundef %one, ptr noundef %other) {
  store i32 -1, ptr %one
  store i8 40, ptr %other
  store i8 50, ptr %one
  ret void
}

define void @puts_back_what_was_changed(ptr noundef %one, ptr noundef %other) {
  %before = load i16, ptr %one
  store i8 40, ptr %other
  store i16 %before, ptr %one
  ret void
}

define void @repeats_after_a_change(ptr noundef %one, ptr noundef %other) {
  store i8 50, ptr %one
  %seen = load volatile i8, ptr %other
  store i8 40, ptr %other
  store i8 50, ptr %one
  ret void
}

define void @covered_only_in_part(ptr noundef %one) {
  store i32 -1, ptr %one
  store i24 0, ptr %one
  ret void
}
