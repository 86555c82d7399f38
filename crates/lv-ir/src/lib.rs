//! Functions as arrays, and the plans that change them.
//!
//! A [`Definition`] holds all of one function. Its [`Function`] is what a backend reads, a [`Request`] says what to look for, and a [`Plan`] is the
//! answer. A [`Checker`] accepts a plan before anything is changed. This crate knows neither LLVM nor
//! Vulkan.
//!
//! The indices, operations, traits and records are also translated to GLSL for the rules that use them.

mod builder;
mod check;
mod definition;
mod dominators;
pub mod file;
mod function;
pub mod generate;
mod ids;
mod op;
mod outcome;
mod plan;
mod reasons;
mod records;
mod rejection;
mod request;
pub mod text;
mod traits;
mod validate;
mod verify;

pub use builder::Builder;
pub use check::Checker;
pub use definition::{
    BlockOrigin, Call, CallId, CallTraits, Cold, Definition, Depth, EdgeOrigin, Effects, Field, Frame,
    FrameId, Ghost, Handle, Header, Key, Layout, Marks, Merge, MergeId, Opcode, Origin, OriginId, Parameter,
    Piece, Record, RecordKind, Scopes, ScopesId, Shown, SymbolTraits, TypeClass,
};
pub use dominators::Dominators;
pub use function::{Function, MAX_NODES, Revision};
pub use ids::{BlockId, DetailId, EdgeId, Id, NodeId, SlotId, Table, span};
pub use op::Op;
pub use outcome::{Operand, Outcome};
pub use plan::Plan;
pub use reasons::{Bound, FlowRule, FlowStep};
pub use records::{
    Access, AliasClass, Block, BlockEdit, Detail, Edge, EdgeEdit, Fate, Node, NodeEdit, Place, Range, Reason,
    Request, Rewrite, Select, Shape, Thread, Type, UseEdit, Word,
};
pub use rejection::Rejection;
pub use traits::{BlockTraits, FunctionTraits, Passing, Stages, Traits};
pub use validate::Malformed;
pub use verify::Invalid;
