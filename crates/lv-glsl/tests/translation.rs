//! What the translator emits, and what it refuses. That the GLSL computes what the Rust does is tested on a
//! device, by comparing the plans of the two backends.

use lv_glsl::{Field, Program};

const STATE: &str = "
    #[repr(C)] struct Value { state: u32, low: Word, class: u32 }
    #[repr(C)] struct Shape { nodes: u32, blocks: u32 }
    struct Work<'a> { shape: Shape, values: Table<'a, Value>, operands: &'a [u32] }
    mod op { const ADD: u32 = 1; const SHARED: u32 = 2; }
    mod flag { const SHARED: u32 = 4; }";

fn program(source: &str) -> Program {
    let mut program = Program::new("Work");
    program.add("state.rs", STATE).unwrap();
    program.add("rules.rs", source).unwrap();
    program
}

#[track_caller]
fn assert_emits(source: &str, expected: &[&str]) {
    let glsl = program(source).link("rules_f work_f").unwrap();
    let mut rest = glsl.split_whitespace().collect::<Vec<_>>().join(" ");
    for piece in expected {
        let at = rest.find(piece).unwrap_or_else(|| panic!("no `{piece}`, in order, in:\n{glsl}"));
        rest.drain(..at + piece.len());
    }
}

#[test]
fn fields_are_laid_out_as_repr_c() {
    let field = |name: &str, is_table, words| Field { name: name.to_owned(), is_table, words };
    let expected = [field("shape", false, 2), field("values", true, 6), field("operands", true, 1)];
    assert_eq!(program("").fields().unwrap(), expected);
    assert_emits(
        "impl Work<'_> { fn f(&self) -> Word { self.values[self.shape.blocks].low } }",
        &["shape_LOAD(1)", "Word_join(values_LOAD(index, 2), values_LOAD(index, 3))"],
    );
}

#[test]
fn only_what_is_reached_is_emitted_callees_first() {
    let source = "fn f() -> u32 { g() } fn g() -> u32 { op::ADD } fn unreached() -> String { String::new() }";
    assert_emits(source, &["#define op_ADD", "uint rules_g()", "uint rules_f()"]);
    assert!(!program(source).link("rules_f // rules_unreached").unwrap().contains("unreached"));
}

#[test]
fn a_shader_names_constants_and_accessors() {
    let glsl = program("").link("op_ADD store_values_class store_Shape atomic_or_operands").unwrap();
    assert!(glsl.contains("Shape_WORDS 2u") && glsl.contains("record_STORE(index, 1, value.blocks_)"));
    assert!(glsl.contains("#define op_ADD") && !glsl.contains("SHARED"));
    assert!(glsl.contains("values_STORE(index, 4, value)") && glsl.contains("operands_ATOMIC(Or, "));
}

#[test]
fn literals_take_the_type_of_their_context() {
    assert_emits("fn f(w: u32) -> Word { (1 << w) - 1 }", &["(Word_shl(Word(1u), uint(w_)) - Word(1u))"]);
    assert_emits(
        "fn f(c: bool, w: Word) { let x = if c { let n = 2; 0 } else { w }; }",
        &["Word x_;", "uint n_ = uint(2u);", "x_ = Word(0u);", "x_ = w_;"],
    );
}

#[test]
fn reserved_and_shadowed_names_are_kept_apart() {
    assert_emits(
        "fn f(input: u32) -> u32 { let input = input + 1; input }",
        &["input_2 = (input_ +", "input_2;"],
    );
}

#[test]
fn break_in_a_match_leaves_the_loop() {
    assert_emits(
        "fn f(x: u32) { loop { match x { op::ADD | 3..=4 => break, _ => {} } } }",
        &["do {", "if (((subject_ == op_ADD) || ((subject_ >= uint(3u))", "break; } else { }"],
    );
}

#[test]
fn subjects_and_indices_are_evaluated_once_and_in_order() {
    assert_emits(
        "impl Work<'_> {
            fn g(&mut self) -> u32 { 0 }
            fn f(&mut self) -> bool { self.operands[self.g()] += self.g(); matches!(self.g(), 1 | 2) }
        }",
        &[
            "value_ = work_g(); uint index_ = work_g();",
            "store_operands(index_, (load_operands(index_) + value_));",
            "(subject_ = work_g(), ((subject_ ==",
        ],
    );
    assert_emits(
        "fn g() -> u32 { 0 } fn f() -> Shape { Shape { blocks: g(), nodes: g() } }",
        &["(field_ = rules_g(), field_2 = rules_g(), Shape(field_2, field_))"],
    );
}

const NAMED: &str = "
    #[repr(transparent)] struct Id(u32); index_type!(Id, \"v\");
    #[repr(u32)] enum Kind { First, Second }
    impl Kind { fn is_late(self) -> bool { self >= Self::Second } }
    #[repr(transparent)] struct Marks(u32);
    bitflags! { impl Marks: u32 { const LIVE = 1; const SEEN = 1 << 1; } }";

#[test]
fn indices_enums_and_flags_are_words() {
    let emits = |source: &str, expected| assert_emits(&format!("{NAMED} {source}"), expected);
    emits(
        "fn f(a: Id, b: Id) -> u32 { (a + 1 - b).max(Id(2).0) }",
        &["uint rules_f(uint a_, uint b_)", "- b_)"],
    );
    emits("fn f(a: Id) { for n in span(a, 3) { n.is_some(); } }", &["end_ += start_;", "id_is_some(n_)"]);
    emits(
        "fn f(k: Kind) -> u32 { if k.is_late() { k as u32 } else { 7 } }",
        &["kind_Second 1u", "kind_is_late(k_)"],
    );
    emits(
        "fn f(m: Marks) -> bool { (m - Marks::SEEN).contains(!Marks::LIVE) }",
        &["marks_contains((m_ & ~marks_SEEN), marks_complement(marks_LIVE))"],
    );
    let mixed = program(&format!("{NAMED} fn f(a: Id, k: Kind) -> bool {{ a == k }}")).link("rules_f");
    assert!(mixed.unwrap_err().to_string().contains("`Id` meets `Kind`"));
}

#[test]
fn a_trip_counts_the_loops_within_it() {
    assert_emits(
        "fn g(n: u32) { for _ in 0..n {} } fn f(n: u32) { while n > 0 { g(n); g(n); } }",
        &["rules_g_LOOPS 1u", "loop_trips += 1u;", "rules_f_LOOPS 3u", "loop_trips += 3u;"],
    );
}

#[test]
fn errors_name_the_place_and_the_cause() {
    for (source, cause) in [
        ("fn f() { f() }", "recursion"),
        ("fn f<T>() {}", "a generic function"),
        ("fn f(x: i32) {}", "the type `i32`"),
        ("fn f() { let x = (1, 2); }", "a tuple"),
        ("fn f() { let x = || 1; }", "a closure"),
        ("fn f(x: u32) -> u32 { x.pow(2) }", "the method `pow`"),
        ("fn f() -> u32 { SHARED }", "write `op::SHARED` or `flag::SHARED`"),
        ("fn f() -> u32 { MISSING }", "`MISSING` is not defined"),
        ("fn f(w: Word) -> Word { let x = 1; x + w }", "`u32` meets `Word`"),
        ("fn f(c: bool) -> u32 { 1 + if c { let x = 1; x } else { 2 } }", "a `let` of its own"),
        ("fn f() { 'outer: loop { break 'outer; } }", "this expression"),
        ("impl Work<'_> { fn f(&mut self) { self.shape.nodes = 1; } }", "writing to a parameter"),
        ("impl Work<'_> { fn f(&mut self) { atomic::add(&mut self.values[0].low, 1); } }", "an atomic on"),
    ] {
        let message = program(&format!("\n{source}")).link("rules_f work_f").unwrap_err().to_string();
        assert!(message.starts_with("rules.rs:2: ") && message.contains(cause), "{source}: {message}");
    }
}
