; RUN: %opt -passes=lv-rotate -S %s %unchanged

declare i1 @again() nounwind memory(inaccessiblemem: readwrite)
declare void @once() noduplicate memory(none)
declare void @together() convergent memory(none)
declare void @writes()
declare void @llvm.experimental.noalias.scope.decl(metadata)

define void @call_that_must_not_be_copied(ptr %p) {
entry:
  br label %head
head:
  call void @once()
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  store i8 0, ptr %p
  br label %head
done:
  ret void
}

define void @convergent_call(ptr %p) {
entry:
  br label %head
head:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  call void @together()
  br label %head
done:
  ret void
}

define void @alloca(ptr %p) {
entry:
  br label %head
head:
  %slot = alloca i8
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  store i8 0, ptr %p
  br label %head
done:
  ret void
}

define void @loop_is_not_tight(ptr %p) {
entry:
  br label %head
head:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  call void @writes()
  br label %head
done:
  ret void
}

define void @branches_are_kept(ptr %p) optforfuzzing {
entry:
  br label %head
head:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  store i8 0, ptr %p
  br label %head
done:
  ret void
}

; In the latch, the declaration would join one trip's store with the next one's load.
define void @scope_lasts_one_trip(ptr %p) {
entry:
  br label %head
head:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %seen = load i8, ptr %p, !alias.scope !0
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  store i8 %seen, ptr @other, !noalias !0
  br label %head
done:
  ret void
}

define void @tests_at_its_bottom(ptr %p) {
entry:
  br label %head
head:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %still = call i1 @again()
  br i1 %still, label %head, label %done
done:
  ret void
}

define void @entered_by_a_computed_goto(ptr %where) {
entry:
  indirectbr ptr %where, [label %head]
head:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  br label %head
done:
  ret void
}

define void @irreducible(i1 %c) {
entry:
  br i1 %c, label %head, label %body
head:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  br label %head
done:
  ret void
}

@other = global i8 0

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
