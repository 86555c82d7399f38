//! Parses definitions.

use std::collections::HashMap;
use std::str::FromStr;

use super::{Entry, Notes, handle, implied_type, usual_opcode, variant};
use crate::{
    BlockId, BlockTraits, Builder, Cold, Definition, Detail, Field, FrameId, Header, Key, Layout, Node,
    NodeId, Op, Origin, OriginId, Parameter, Piece, Record, Shown, Type, Word,
};

/// Why a text is no definition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

type Parsed<T> = Result<T, ParseError>;

fn known<T>(found: Option<T>, what: &str, word: &str) -> Parsed<T> {
    found.ok_or_else(|| ParseError(format!("`{word}` is no {what}")))
}

fn type_named(word: &str) -> Option<Type> {
    let number = |prefix| word.strip_prefix(prefix)?.parse::<u32>().ok();
    let integer = number("i").map(Type::integer).filter(|ty| ty.is_integer());
    let other = number("type").filter(|&number| number < 1 << 24).map(Type::other);
    (word == "ptr").then_some(Type::POINTER).or(integer).or(other)
}

/// The rest of a statement.
#[derive(Clone, Copy)]
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    /// A name, a number or a sign. It is empty at the end.
    fn next(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let length = match text.find(|letter: char| letter.is_whitespace() || ",:=()[".contains(letter)) {
            Some(length) => length.max(1),
            None => text.len(),
        };
        self.0 = &text[length..];
        &text[..length]
    }

    fn peek(mut self, skipped: usize) -> &'a str {
        (0..=skipped).fold("", |_, _| self.next())
    }

    fn eat(&mut self, word: &str) -> bool {
        self.peek(0) == word && self.next() == word
    }

    fn expect(&mut self, sign: &str) -> Parsed<()> {
        self.read(if sign.is_empty() { "end" } else { sign }, |word| (word == sign).then_some(()))
    }

    fn read<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let word = self.next();
        known(read(word), what, word)
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.read("number", |word| word.parse().ok())
    }

    /// Items between commas, perhaps none.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while if items.is_empty() { !["", "[", "->"].contains(&self.peek(0)) } else { self.eat(",") } {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Such items in parentheses, which may be left out.
    fn enclosed<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat("(") {
            self.list(item).and_then(|all| self.expect(")").map(|()| all))
        } else {
            Ok(Vec::new())
        }
    }

    fn notes(&mut self, describe: impl FnOnce(&mut Notes)) -> Parsed<()> {
        let mut notes = Notes { list: Vec::new(), reads: true };
        if self.eat("[") {
            let inside;
            (inside, self.0) = known(self.0.split_once(']'), "list of notes", self.0)?;
            notes.list.extend(inside.split(',').map(|note| note.trim().to_owned()));
        }
        describe(&mut notes);
        notes.list.first().map_or(Ok(()), |note| known(None, "note of this", note))
    }
}

/// It reads a text twice: the first time only to learn the names, which may be used before they are given.
#[derive(Default)]
struct Parser<'a> {
    knows_names: bool,
    values: HashMap<&'a str, (NodeId, Type)>,
    /// With the types of their PHIs.
    blocks: HashMap<&'a str, (BlockId, Vec<Type>)>,
    builder: Builder,
    is_in_block: bool,
    header: Header,
    parameters: Vec<Parameter>,
    arguments: u32,
    cold: Cold,
    origins: Vec<(NodeId, Origin)>,
    unlikely: Vec<bool>,
    names: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn run(mut self, text: &'a str) -> Parsed<Self> {
        self.header = Header::detached();
        for statement in text.split(['\n', ';']).map(str::trim).filter(|it| !it.is_empty()) {
            let words = &mut Words(statement);
            let read = self.statement(words).and_then(|()| words.expect(""));
            read.map_err(|error| ParseError(format!("{error}, in `{statement}`")))?;
        }
        if self.is_in_block || self.builder.function.blocks.is_empty() {
            return Err(ParseError("the function does not end with a terminator".into()));
        }
        Ok(self)
    }

    fn statement(&mut self, words: &mut Words<'a>) -> Parsed<()> {
        if self.builder.function.blocks.is_empty() && words.eat("function") {
            self.header.handle = handle(words.next());
            let mut count = 0_u16;
            words.notes(|notes| {
                notes.header(&mut self.header, &mut self.builder.function.traits);
                notes.value("parameters", &mut count, 0);
            })?;
            self.parameters.resize(count.into(), Parameter::default());
            return Ok(());
        }
        if words.peek(1) == "=" {
            return self.table_entry(words);
        }
        let is_leaf = self.builder.function.blocks.is_empty() && words.peek(1) == ":" && words.peek(3) == "=";
        if !self.is_in_block && !is_leaf {
            self.label(words)?;
        }
        match words.peek(0) {
            "" => Ok(()),
            "debug" => self.record(words),
            _ => self.node(words),
        }
    }

    /// A type, a key or a constant, whose number is its place among them.
    fn table_entry(&mut self, words: &mut Words<'a>) -> Parsed<()> {
        let (name, cold) = (words.next(), &mut self.cold);
        words.expect("=")?;
        if name == format!("key{}", cold.keys.len()) {
            let (bits, (), count) = (words.number()?, words.expect(",")?, words.number()?);
            cold.keys.push(Key { bits, count });
        } else if name == format!("constant{}", cold.constants.len()) {
            let fields =
                words.list(|words| if words.eat("none") { Ok(None) } else { words.number().map(Some) })?;
            cold.constants.push(known(fields.try_into().ok(), "constant of four fields", name)?);
        } else {
            let ty = known(
                type_named(name).filter(|&ty| ty == Type::other(cold.types.count())),
                "next entry",
                name,
            )?;
            let (class, first_field) = (words.read("class of types", variant)?, cold.fields.end());
            cold.fields.extend(words.list(|words| {
                let (offset, ()) = (words.number()?, words.expect(":")?);
                Ok(Field { offset, ty: words.read("type", type_named)? })
            })?);
            let mut layout =
                Layout { class, first_field, fields: cold.fields.end() - first_field, ..Layout::default() };
            words.notes(|notes| notes.layout(&mut layout, ty))?;
            cold.types.push(layout);
        }
        Ok(())
    }

    fn label(&mut self, words: &mut Words<'a>) -> Parsed<()> {
        let (name, b) = (words.next(), self.builder.start_block(BlockTraits::empty()));
        self.is_in_block = true;
        let phis = words.enclosed(|words| {
            let (name, (), ty) = (words.next(), words.expect(":")?, words.read("type", type_named)?);
            self.add(words, name, Node::plain(Op::Phi, ty), Origin::of(0, usual_opcode(Op::Phi)), &[])
                .map(|()| ty)
        })?;
        let is_new = self.blocks.insert(name, (b, phis)).is_none() || self.knows_names;
        known(is_new.then_some(()), "new name", name)?;
        words.notes(|notes| {
            notes.flags("", &mut self.builder.function.blocks[b].traits, BlockTraits::empty())
        })?;
        words.expect(":")
    }

    fn node(&mut self, words: &mut Words<'a>) -> Parsed<()> {
        let name = if words.peek(1) == ":" { (words.next(), words.next()).0 } else { "" };
        let ty =
            if words.peek(1) == "=" { (words.read("type", type_named)?, words.next()).0 } else { Type::VOID };
        let (op, opcode) = words.read("operation here", |word| {
            match word.split_once('.') {
                Some((op, opcode)) => variant(op).zip(variant(opcode)),
                None => variant(word).map(|op| (op, usual_opcode(op))),
            }
            .filter(|&(op, _): &(Op, _)| op.is_leaf() != self.is_in_block && op != Op::Phi)
        })?;
        let (node, first) = (Node::plain(op, ty), self.values.get(words.peek(0)).map(|value| value.1));
        let operands = words.list(|words| self.value(words, implied_type(&node, first)))?;
        self.add(words, name, node, Origin::of(0, opcode), &operands)?;
        self.is_in_block &= !op.is_terminator();
        if op.is_terminator() && words.eat("->") {
            words.list(|words| self.edge(words, first.unwrap_or(Type::VOID)))?;
        }
        Ok(())
    }

    /// Reads the notes of `node`, and adds it.
    fn add(
        &mut self,
        words: &mut Words,
        name: &'a str,
        node: Node,
        origin: Origin,
        operands: &[NodeId],
    ) -> Parsed<()> {
        let (call, parameter) = Default::default();
        let mut entry = Entry { node, detail: Detail::BLANK, origin, call, parameter };
        // Unless it is a symbol, no other function has its handle.
        entry.origin.handle = handle(&format!("{} {}", self.header.handle, self.origins.len()));
        words.notes(|notes| notes.entry(&mut entry, self.arguments, handle(name)))?;
        if origin.opcode.is_call() {
            entry.origin.immediate = self.cold.calls.add(entry.call).0;
        } else if node.op == Op::Argument {
            let number = usize::from(known(u16::try_from(entry.origin.immediate).ok(), "parameter", name)?);
            self.parameters.resize(self.parameters.len().max(number + 1), Parameter::default());
            (self.parameters[number], self.arguments) = (entry.parameter, self.arguments + 1);
        }
        let v = self.builder.add(entry.node, entry.detail, operands);
        self.origins.push((v, entry.origin));
        self.names.extend((!node.op.is_leaf()).then_some(name));
        let is_new = name.is_empty() || self.values.insert(name, (v, node.ty)).is_none() || self.knows_names;
        known(is_new.then_some(()), "new name", name)
    }

    fn edge(&mut self, words: &mut Words<'a>, tested: Type) -> Parsed<()> {
        if words.peek(0).strip_prefix("edge").is_some_and(|number| number.parse::<u32>().is_ok()) {
            words.next();
        }
        self.unlikely.push(words.eat("unlikely"));
        let has_case = words.peek(1) == ":" || (words.peek(1) != "," && words.peek(2) == ":");
        let case = if has_case { (self.value(words, tested)?, words.expect(":")?).0 } else { NodeId::NONE };
        let name = words.next();
        let target = self.blocks.get(name).cloned().or((!self.knows_names).then(Default::default));
        let (to, phis) = known(target, "block", name)?;
        let mut types = phis.iter().copied();
        let row = words.enclosed(|words| self.value(words, types.next().unwrap_or(Type::VOID)))?;
        known((row.len() == phis.len() || !self.knows_names).then_some(()), "block of so many PHIs", name)?;
        self.builder.add_edge(to, case, &row);
        Ok(())
    }

    /// The constant that comes next, if it is one.
    fn constant(&self, words: &mut Words<'a>, implied: Type) -> Parsed<Option<(Op, Type, Word)>> {
        let ty = type_named(words.peek(0)).inspect(|_| _ = words.next()).unwrap_or(implied);
        let word = words.peek(0);
        let (op, ty, bits) = match (word, word.parse::<i128>()) {
            ("false" | "true", _) => (Op::Literal, Type::BOOL, (word == "true").into()),
            ("null", _) => (Op::Literal, Type::POINTER, 0),
            ("undef", _) => (Op::Undef, ty, 0),
            ("poison", _) => (Op::Poison, ty, 0),
            (_, Ok(number)) => {
                let fits = ty.is_integer() && (-1 << (ty.width() - 1)..1 << ty.width()).contains(&number);
                known((fits || !self.knows_names).then_some(()), &format!("value of {ty}"), word)?;
                (Op::Literal, ty, number as Word & ty.greatest())
            }
            _ => return Ok(None),
        };
        words.next();
        Ok(Some((op, ty, bits)))
    }

    fn value(&mut self, words: &mut Words<'a>, implied: Type) -> Parsed<NodeId> {
        if let Some((op, ty, bits)) = self.constant(words, implied)? {
            return Ok(self.builder.shared(op, ty, bits));
        }
        let later = (!self.knows_names).then_some(Builder::FALSE);
        words.read("value", |name| self.values.get(name).map(|value| value.0).or(later))
    }

    fn record(&mut self, words: &mut Words<'a>) -> Parsed<()> {
        let (_, kind, first) = (words.next(), words.read("kind of record", variant)?, self.cold.shown.end());
        let values = words.list(|words| {
            Ok(match self.constant(words, Type::VOID)? {
                Some((Op::Literal, ty, bits)) => Shown::Literal(ty, bits),
                None if !words.eat("none") => Shown::Node(self.value(words, Type::VOID)?),
                _ => Shown::Absent,
            })
        })?;
        let (before, count) = (self.builder.function.nodes.end(), values.len() as u32);
        let (frame, piece) = (FrameId::NONE, Piece::default());
        let mut record = Record { handle: 0, before, frame, first, count, piece, kind, is_imported: true };
        words.notes(|notes| notes.record(&mut record))?;
        self.cold.shown.extend(values);
        self.cold.imported_records.push(record.handle);
        self.cold.records.push(record);
        Ok(())
    }

    fn finish(self) -> Parsed<(Definition, Vec<&'a str>)> {
        let Self { builder, header, parameters, mut cold, .. } = self;
        let mut definition = Definition::detached(builder.finish());
        let function = &definition.function;
        function.validate().map_err(|malformed| ParseError(malformed.to_string()))?;
        let Cold { nodes, blocks, edges, origins, .. } = std::mem::take(&mut definition.cold);
        cold = Cold { nodes, blocks, edges, origins, ..cold };
        let origin_of = |v: NodeId| {
            OriginId(if v < Builder::FALSE { v.0 } else { function.instructions() + (v - Builder::FALSE) })
        };
        self.origins.into_iter().for_each(|(v, origin)| cold.origins[origin_of(v)] = origin);
        cold.edges
            .iter_mut()
            .zip(self.unlikely)
            .for_each(|(edge, is_unlikely)| edge.is_unlikely = is_unlikely);
        for (origin, block) in cold.blocks.iter_mut().zip(function.blocks.iter()) {
            if block.traits.contains(BlockTraits::LOOP_ID) {
                origin.loop_id = origin_of(block.terminator);
            }
        }
        for shown in cold.shown.iter_mut() {
            if let Shown::Node(v) = *shown
                && v >= Builder::FALSE
            {
                *shown = Shown::Leaf(origin_of(v));
            }
        }
        Ok((Definition { header, parameters, cold, ..definition }, self.names))
    }
}

/// The one definition of `text`, and the name of each of its instructions.
///
/// # Errors
/// The first statement that cannot be read, or the first rule of [`validate`](crate::Function::validate) that the
/// function breaks.
pub fn parse_with_names(text: &str) -> Parsed<(Definition, Vec<&str>)> {
    let Parser { values, blocks, .. } = Parser::default().run(text)?;
    Parser { knows_names: true, values, blocks, ..Parser::default() }.run(text)?.finish()
}

/// The definitions of `text`, each of which starts with a line `function NAME`.
///
/// # Errors
/// As [`parse_with_names`].
pub fn parse_module(text: &str) -> Parsed<Vec<Definition>> {
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.chunk_by(|_, line| !line.starts_with("function ")).map(|lines| lines.join("\n").parse()).collect()
}

impl FromStr for Definition {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        Ok(parse_with_names(text)?.0)
    }
}
