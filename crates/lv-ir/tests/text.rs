//! The text form, and the verifier on functions that are written in it.

use lv_ir::generate::Workload;
use lv_ir::text::{handle, parse_module};
use lv_ir::{Definition, Function, NodeId, Op};

/// All that the hot arrays say, with the values that are no instructions told by what they are and not by
/// their indices.
fn contents(function: &Function) -> Vec<String> {
    let is_named = |op| !matches!(op, Op::Literal | Op::Undef | Op::Poison);
    let value = |v: NodeId| {
        let Some(node) = function.nodes.get(v.0 as usize) else { return String::new() };
        let named_before = function.nodes.iter().take(v.0 as usize).filter(|node| is_named(node.op)).count();
        let rank = is_named(node.op).then_some(named_before);
        format!("{:?}", (rank, node.op, node.ty, node.traits, node.key, function.details[node.detail]))
    };
    let values = |values: &[NodeId]| values.iter().map(|&v| value(v)).collect::<String>();
    let instructions = function.blocks.iter().flat_map(|block| block.instructions());
    let edges = function.edges.iter().map(|edge| {
        format!("{} {} {} {}", edge.from, edge.to, value(edge.case), values(function.row_of(edge)))
    });
    (instructions.map(|n| value(n) + &values(function.operands_of(&function.nodes[n]))))
        .chain(edges)
        .chain([format!("{:?} {:?}", function.blocks, function.traits)])
        .collect()
}

#[test]
fn a_generated_function_parses_as_it_was() {
    for (workload, seed) in Workload::ALL.iter().flat_map(|known| (0..25).map(|seed| (known.0, seed))) {
        for function in workload.generate(5 * seed, [64, 3, 33][seed % 3], seed as u64) {
            let text = function.to_string();
            let parsed: Definition = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(contents(&parsed.function), contents(&function), "{text}");
            assert_eq!(parsed.verify(), Ok(()));
        }
    }
}

const MODULE: &str = "\
function 5 [keep_accesses, local, uses 2, personality 9, parameters 3]
type0 = aggregate 0: i32, 8: type1 [size 16]
type1 = float [size 8, handle 77]
key0 = 12, 1
constant0 = 1, none, none, 0
v11: ptr = argument [number 2, bytes 16, by_value true, copy_align 3, identified, low 1, high 3]
v12: ptr = foreign.function [symbol 6]
v13: type0 = foreign.struct [symbol 7]
block0:
  v0: ptr = alloca [bytes 16, align 3]
  debug declare v0 [variable 8, size 4]
  v1: fill.memcpy v0, v11, i64 16, false [align 3, source_align 2]
  v2: ptr = offset v0 [nsw, inbounds, offset -4]
  v3: i32 = invoke.call v2, v13, v12 [no call_reads_other, call_cold, passing 2] -> edge0 block1(-1), edge1 unlikely block3
block1(v4: i32 [low 1]) [loop_id]:
  debug value v11, i8 3, none
  v5: switch v3 -> edge2 block2, edge3 1: block1(undef), edge4 -2: block2
block2:
  v6: exit.return v4
block3 [pad]:
  v7: type0 = other.landing_pad
  v8: exit.resume v7 [unwinds_on]
function 6
block0:
  v0: unreachable
";

#[test]
fn a_module_with_cold_columns_prints_as_it_was_written() {
    let module = parse_module(MODULE).unwrap();
    assert!(module.iter().all(|definition| definition.verify().is_ok()));
    assert_eq!(module.iter().map(Definition::to_string).collect::<String>(), MODULE);
}

#[test]
fn a_name_is_one_symbol_throughout_a_module() {
    let text = "function f\n g: ptr = foreign.function; entry: other.call g; exit\n function g\n entry: exit";
    let module = parse_module(text).unwrap();
    let callee = module[0].function.operands[module[0].function.nodes[NodeId(0)].first];
    assert_eq!([module[0].cold.origin(callee).handle, module[1].header.handle], [handle("g"); 2]);
}

#[test]
fn a_wrong_text_is_refused_with_its_statement() {
    for (text, expected) in [
        ("entry: exit x", "`x` is no value, in `entry: exit x`"),
        ("entry: jump -> next", "`next` is no block"),
        ("entry: jump -> next; next(a: i8): exit", "`next` is no block of so many PHIs"),
        ("entry: a: i8 = add 1, 256; exit", "`256` is no value of i8"),
        ("entry: exit [nsww]", "`nsww` is no note of this"),
        ("entry: a: i8 = freeze 1; a: i8 = freeze 2; exit", "`a` is no new name"),
        ("entry: a: i8 = argument; exit", "`argument` is no operation here"),
        ("entry: a: i8 = freeze 1", "the function does not end with a terminator"),
        ("entry: a: i8 = add 1; exit", "a node lacks operands"),
    ] {
        let error = text.parse::<Definition>().unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn no_damaged_text_makes_the_parser_panic() {
    let mut refused = 0;
    for (at, length) in (0..MODULE.len() - 9).step_by(2).zip([1, 2, 4, 9].into_iter().cycle()) {
        refused += usize::from(parse_module(&[&MODULE[..at], &MODULE[at + length..]].concat()).is_err());
    }
    assert!(refused > MODULE.len() / 4, "{refused}");
}

#[test]
fn the_verifier_names_the_place_and_the_fault() {
    let verify = |body: &str| {
        let text = format!("c: i1 = argument; x: i32 = argument; {body}");
        text.parse::<Definition>().unwrap().verify().unwrap_err().to_string()
    };
    for (body, place, fault) in [
        ("e: a: i32 = add b, 1; b: i32 = add x, 1; exit", "v0: i32 = add", "v1 does not dominate it"),
        (
            "e: branch c -> l, j; l: a: i32 = add x, 1; jump -> j; j: exit a",
            "v3: exit",
            "v1 does not dominate it",
        ),
        ("e: a: i32 = invoke -> n, p; n: exit; p [pad]: exit a", "v2: exit", "v0 does not dominate it"),
        (
            "e: branch c -> l, j(a); l: a: i32 = add x, 1; jump -> j(a); j(p: i32): exit",
            "v3",
            "does not dominate edge1",
        ),
        ("e: a: i8 = add x, 1; exit", "v0: i8 = add", "its types do not fit"),
        ("e: jump -> j(c); j(p: i32): exit", "v1: i32 = phi", "has another type"),
        ("e: branch c -> j(1), j(2); j(p: i32): exit", "edge1", "has other arguments"),
        ("e: switch x -> j, 2: j, 1: j; j: exit", "v0: switch", "its cases do not ascend"),
        ("e: jump -> p; p [pad]: exit", "v0: jump", "`pad` is wrong of block1"),
        ("e: exit; lost: exit", "block1", "`unreached` is wrong"),
        ("e: jump -> a; b: exit; a: jump -> b", "block1", "it is not in reverse postorder"),
    ] {
        let error = verify(body);
        assert!(error.starts_with(place) && error.ends_with(fault), "{error}");
    }
}

#[test]
fn the_verifier_checks_the_cold_columns() {
    let definition = parse_module(MODULE).unwrap().remove(0);
    type Damage = fn(&mut Definition);
    let damages: [(Damage, &str); 5] = [
        (|it| _ = it.cold.edges.pop(), "the cold columns"),
        (|it| it.cold.origins.clear(), "it has no origin"),
        (|it| it.cold.calls.clear(), "its immediate is out of range"),
        (|it| it.cold.records.reverse(), "it is out of order"),
        (|it| it.cold.shown.clear(), "a value is out of range"),
    ];
    for (damage, expected) in damages {
        let mut damaged = definition.clone();
        damage(&mut damaged);
        assert!(damaged.verify().unwrap_err().to_string().contains(expected), "{expected}");
    }
}
