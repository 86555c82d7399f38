//! Random modules whose functions call each other, as text.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 6;

/// A module whose first function is its only root.
pub fn module(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let bodies: Vec<_> = (0..FUNCTIONS).map(|f| Body::new(random.fork(), f).finish()).collect();
    let mut text = String::new();
    for (f, body) in bodies.iter().enumerate() {
        let uses: usize = bodies.iter().map(|body| body.matches(&format!(", f{f}")).count()).sum();
        let traits = ["local, discardable", "local, discardable, always_inline", "hinted", "no_inline"];
        let traits = if f == 0 { "hinted" } else { traits[random.usize(..traits.len())] };
        _ = writeln!(text, "function f{f} [{traits}, exact, personality 1, uses {uses}]");
        _ = writeln!(
            text,
            "x: i32 = argument; y: i32 = argument; p: ptr = argument; g: ptr = global [low 1]"
        );
        (0..FUNCTIONS).for_each(|f| _ = writeln!(text, "f{f}: ptr = foreign.function"));
        _ = writeln!(text, "outside: ptr = foreign.function\n{body}");
    }
    text
}

/// A chain of blocks with further edges in both directions, which may make irreducible loops.
struct Body {
    random: Rng,
    function: usize,
    blocks: usize,
    text: String,
    /// The blocks that follow the chain.
    rest: String,
    values: Vec<String>,
    names: usize,
    pad: Option<String>,
}

impl Body {
    fn new(mut random: Rng, function: usize) -> Self {
        let (blocks, (text, rest, values, names, pad)) = (random.usize(1..6), Default::default());
        Self { random, function, blocks, text, rest, values, names, pad }
    }

    fn finish(mut self) -> String {
        self.text += "b0: slot: ptr = alloca [bytes 4, low 1]; store x, slot [bytes 4]\n";
        for b in 0..self.blocks {
            self.values = vec!["x".into(), "y".into()];
            if b != 0 {
                _ = writeln!(self.text, "b{b}(a{b}: i32, c{b}: i32):");
                self.values.extend([format!("a{b}"), format!("c{b}")]);
            }
            (0..self.random.usize(..4)).for_each(|_| self.add_instruction());
            self.add_terminator(b);
        }
        self.text + &self.rest
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn value(&mut self) -> String {
        match self.random.usize(..4) {
            0 => format!("i32 {}", self.random.u8(..3)),
            _ => self.values[self.random.usize(..self.values.len())].clone(),
        }
    }

    fn pointer(&mut self) -> &'static str {
        ["p", "p", "g", "slot"][self.random.usize(..4)]
    }

    /// Mostly of a later function, and now and then of any.
    fn call(&mut self) -> String {
        let first = if self.random.u8(..8) == 0 { 1 } else { self.function + 1 };
        let rest = match self.random.usize(first..8) {
            f if f < FUNCTIONS => format!("{}, f{f}", self.pointer()),
            // Inlining may move a slot, so the outside must not see its address.
            _ => "g, outside".into(),
        };
        format!("call {}, {}, {rest}", self.value(), self.value())
    }

    fn add_instruction(&mut self) {
        let (name, a, b, pointer) = (self.name(), self.value(), self.value(), self.pointer());
        let instruction = match self.random.usize(..8) {
            0 => return writeln!(self.text, "store {a}, {pointer} [bytes 4]").unwrap(),
            1 => format!("load {pointer} [bytes 4]"),
            2 => {
                let test = self.test();
                format!("select {test}, {a}, {b}")
            }
            3 | 4 => format!("{} {a}, {b}", ["add", "and", "mul", "xor", "udiv"][self.random.usize(..5)]),
            _ => format!("other.{}", self.call()),
        };
        _ = writeln!(self.text, "{name}: i32 = {instruction}\ndebug value {name} [variable {}]", self.names);
        self.values.push(name);
    }

    fn test(&mut self) -> String {
        let test = match self.random.usize(..5) {
            0 => "eq p, null".into(),
            k => format!("{} {}, {}", ["eq", "ne", "ult", "sle"][k - 1], self.value(), self.value()),
        };
        let name = self.name();
        _ = writeln!(self.text, "{name}: i1 = {test}");
        name
    }

    fn add_terminator(&mut self, b: usize) {
        let (first, row) = (self.value(), self.value());
        if b + 1 == self.blocks {
            return writeln!(self.text, "exit.return {first}").unwrap();
        }
        let (row, name) = (format!("({first}, {row})"), self.name());
        let (next, any) =
            (format!("b{}{row}", b + 1), format!("b{}{row}", self.random.usize(1..self.blocks)));
        let terminator = match self.random.usize(..7) {
            0 => format!("jump -> {next}"),
            1 => {
                let end = ["exit.return", "exit.return", "unreachable"][self.random.usize(..3)];
                let result = if end == "unreachable" { "" } else { &first };
                _ = writeln!(self.rest, "{name}: {end} {result}");
                format!("branch {} -> {next}, {name}", self.test())
            }
            2 => format!("switch y -> {any}, 0: {next}, 2: {any}"),
            3 | 4 => format!("branch {} -> {any}, {next}", self.test()),
            _ => format!(
                "{name}: i32 = invoke.{} -> b{}({name}, x), {}({first})",
                self.call(),
                b + 1,
                self.pad()
            ),
        };
        _ = writeln!(self.text, "{terminator}");
    }

    /// A landing pad that resumes, goes on with the chain, or does either.
    fn pad(&mut self) -> String {
        if let Some(pad) = self.pad.clone().filter(|_| self.random.bool()) {
            return pad;
        }
        let (pad, back) = (self.name(), format!("b{}", self.random.usize(1..self.blocks)));
        self.values = vec!["x".into(), format!("{pad}v")];
        let call = self.call();
        _ = writeln!(
            self.rest,
            "{pad}({pad}v: i32) [pad]: {pad}e: i64 = other.landing_pad; {pad}r: i32 = other.{call}"
        );
        _ = match self.random.usize(..3) {
            0 => writeln!(self.rest, "jump -> {back}({pad}r, {pad}v)"),
            1 => writeln!(self.rest, "exit.resume {pad}e"),
            _ => writeln!(self.rest, "switch y -> {back}({pad}r, x), 1: {pad}x\n{pad}x: exit.resume {pad}e"),
        };
        self.pad.insert(pad).clone()
    }
}
