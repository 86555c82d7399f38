; What is frozen has one value, in its register and in its slot.
@first = global i64 0
@second = global i64 0
@vectors = global [2 x <2 x double>] zeroinitializer
declare double @cbrt(double)

define void @joined(i1 %c, double %garbage) noinline {
entry:
  br i1 %c, label %made, label %join
made:
  %root = call double @cbrt(double 8.0)
  br label %join
join:
  %any = phi double [ undef, %entry ], [ %root, %made ]
  %one = freeze double %any
  store volatile double %one, ptr @first
  store volatile double %one, ptr @first
  store volatile double %one, ptr @first
  store volatile double %one, ptr @first
  call double @cbrt(double 27.0)
  store volatile double %one, ptr @second
  ret void
}

define void @lanes(<2 x double> %both) noinline {
  %low = extractelement <2 x double> %both, i32 0
  %sum = fadd double %low, %low
  %any = insertelement <2 x double> poison, double %sum, i32 0
  %one = freeze <2 x double> %any
  store volatile <2 x double> %one, ptr @vectors
  call double @cbrt(double 27.0)
  store volatile <2 x double> %one, ptr getelementptr (i8, ptr @vectors, i64 16)
  ret void
}

define i32 @main() {
  call void @joined(i1 false, double 1.5)
  call void @lanes(<2 x double> <double 1.0, double 2.0>)
  %a = load i64, ptr @first
  %b = load i64, ptr @second
  %c = load i64, ptr getelementptr (i8, ptr @vectors, i64 8)
  %d = load i64, ptr getelementptr (i8, ptr @vectors, i64 24)
  %scalars = icmp ne i64 %a, %b
  %lanes = icmp ne i64 %c, %d
  %either = or i1 %scalars, %lanes
  %status = zext i1 %either to i32
  ret i32 %status
}
