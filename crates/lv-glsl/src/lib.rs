//! Translates a small subset of Rust to GLSL, so that each rule of the solver is written once.
//!
//! A [`Program`] collects Rust sources. [`Program::link`] takes a hand-written shader and returns the GLSL
//! of every item that the shader names, and of all that those use, callees first. Items that nothing reaches
//! may be any Rust at all; one that is reached and leaves the subset is an [`Error`] with file and line.
//!
//! ```
//! let mut program = lv_glsl::Program::new("Work");
//! program.add("rules.rs", "
//!     struct Work<'a> { counts: Table<'a, u32> }
//!     impl Work<'_> {
//!         fn bump(&mut self, item: u32) -> bool { atomic::add(&mut self.counts[item], 1) == 0 }
//!     }")?;
//! let glsl = program.link("void main() { work_bump(7u); }")?;
//! assert!(glsl.contains("bool work_bump(uint item_)"));
//! # Ok::<(), lv_glsl::Error>(())
//! ```
//!
//! # The subset
//! - **Types**: `u32`, `bool`, `Word`, aliases of them, and `Copy` structs of them. `Word` is `u64` in Rust.
//!   In GLSL it has 64 bits if `WIDE` is defined; otherwise it has 32, and shifts by 32 or more give zero.
//! - **Named words** are a `uint` in GLSL: `struct Name(u32)`, and enums without fields or written numbers.
//!   `index_type!` gives such a struct `NONE`, `is_none`, `is_some`, `+ u32` and distances. `bitflags! { impl
//!   Name: u32 { .. } }` gives it the set operators, `empty`, `all`, `bits`, `is_empty`, `contains`,
//!   `intersects` and `union`.
//! - **Items**: constants, free functions, methods of the state struct, and associated items of other types
//!   (`self` by value or `&self`). No recursion, generics, closures, tuples or references. `use` is not
//!   followed: a name means the item of the module that its path ends in, else of the current module, else
//!   the only item of that name.
//! - **Statements**: `let`, assignment, compound assignment, `while`, `loop`, `for` over `a..b`, `a..=b` or
//!   `span(first, count)`, each also with `rev()`, `break`, `continue` and `return`, without labels.
//!   `debug_assert!` and its kin are dropped.
//! - **`if` and `match`** (constants, ranges, `|`, `_`, guards) may hold statements where they are a
//!   statement, a tail or the right side of `let`, `=` or `return`. Elsewhere each arm is one expression.
//! - **Expressions**: all arithmetic, bit, comparison and logical operators, `as`, `from`, `MAX`, `BITS`,
//!   struct literals, `matches!`, and the methods `wrapping_{add,sub,mul,neg}`, `saturating_sub`, `min`, `max`,
//!   `rotate_{left,right}`, `count_ones`, `{leading,trailing}_zeros`, `is_multiple_of`, `is_power_of_two`,
//!   `swap_bytes` and `reverse_bits`.
//! - **Inference** is local: a literal takes the type of the other operand or of its destination, and a `let`
//!   that only literals decide is a `u32`. Where Rust would infer otherwise, the mismatch is an error.
//!
//! # State
//! A field of the state struct is a *table* if its type is a slice or has type arguments, the last of which
//! is its element, and otherwise a read-only *parameter*. Both are laid out as `#[repr(C)]` is, in 32-bit words, and the shader says where
//! they live by defining macros. A parameter has `NAME_LOAD(word)`. A table has `NAME_LOAD(index, word)`,
//! `NAME_STORE(index, word, value)`, `NAME_CLAIM(index, word, expected, new)` and, with any of GLSL's atomic
//! operations, `NAME_ATOMIC(Add, index, word, value)`: `word` is a bare number that counts within the element.
//!
//! `atomic::{add, sub, or, and, min, max, swap}(&mut place, value)` and `atomic::claim(&mut place, expected,
//! new)` return the old value. `claim` is a compare-and-swap that also publishes the caller's earlier writes,
//! by calling the shader's `fence()` on each side; `atomic::fence()` calls only that. In a table of `Vec<u32>`,
//! `atomic::push(&mut place, value)` becomes `NAME_PUSH(index, value)`.
//!
//! # Names in GLSL
//! | Rust | GLSL |
//! |---|---|
//! | `limit::FAN`, `Op::Add` | `limit_FAN`, `op_Add` |
//! | `op.is_test()` | `op_is_test(op)`, after the type's name |
//! | `fold::mask(w)` | `fold_mask(w)` |
//! | `self.visit(n)` | `work_visit(n)`, after the state struct's name |
//! | `self.nodes[n]`, `self.nodes[n].op` | `load_nodes(n)`, `load_nodes_op(n)` |
//! | `self.nodes[n].op = x` | `store_nodes_op(n, x)` |
//! | `atomic::add(&mut self.nodes[n].uses, 1)` | `atomic_add_nodes_uses(n, 1u)` |
//! | `self.shape.nodes` | `load_shape_nodes()` |
//! | any struct `Edit` | `store_Edit(word, edit)`, through `record_STORE`, and `Edit_WORDS` |
//!
//! # Loop trips
//! Some drivers end all loops of a shader once they have made a fixed number of trips together, and count a
//! trip even for a loop that every lane skips. So each translated loop adds to the global `loop_trips`, per
//! trip, one for itself and one for each loop within it, and `FUNCTION_LOOPS` is the number of loops in
//! `FUNCTION` once all calls are inlined. A scheduler uses both to stop in time.

mod call;
mod emit;
mod error;
mod expression;
mod items;
mod linker;
mod paths;
mod scalars;
mod state;
mod statement;
mod types;

pub use error::Error;
pub use items::Program;
pub use state::Field;
