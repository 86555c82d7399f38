; LLVM generates the callee, which counts on the extension of its argument.
define i64 @high(i100 signext %x) noinline "patchable-function-entry"="0" {
  %whole = sext i100 %x to i128
  %shifted = lshr i128 %whole, 64
  %high = trunc i128 %shifted to i64
  ret i64 %high
}

@callee = global ptr @high
@negative = global i128 1267650600228229401496703205375

define i32 @main() {
  %whole = load i128, ptr @negative
  %x = trunc i128 %whole to i100
  %callee = load ptr, ptr @callee
  %high = call i64 %callee(i100 signext %x)
  %is_wrong = icmp ne i64 %high, -1
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
