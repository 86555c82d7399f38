//! Reads one LLVM function into a [`Definition`].
//!
//! An import only reads, so many threads may each import a function of one module.

mod accesses;
mod blocks;
mod builder;
mod calls;
mod instructions;
mod leaves;
mod listing;
mod map;
mod order;
mod raw;
mod records;
mod types;

use lv_ir::{BlockTraits, Definition, Depth, Function, FunctionTraits, MAX_NODES, Type};

use builder::{Builder, Scratch};
pub use calls::intrinsic_of;
pub use listing::Source;
use listing::{Lister, Listing};
use order::BlockOrder;
use raw::Circumstances;

/// A function is past our size limit.
#[derive(Debug)]
pub struct TooLarge;

/// Imports one function after another, and keeps its memory between them.
#[derive(Default)]
pub struct Importer {
    lister: Lister,
    order: BlockOrder,
    scratch: Scratch,
}

impl Importer {
    /// Must come before the first import, and again after any change to the module.
    pub fn start_run(&mut self) {
        self.scratch.calls.forget();
        self.lister.forget();
    }

    /// Overwrites `definition`, and reuses its memory.
    pub fn import(
        &mut self,
        source: Source,
        depth: Depth,
        definition: &mut Definition,
    ) -> Result<(), TooLarge> {
        self.read(source, depth, definition, |_| {})
    }

    /// The same for a whole function, with the types of its result and its parameters, which no node need have.
    pub fn import_with_types(
        &mut self,
        source: Source,
        definition: &mut Definition,
        types: &mut Vec<Type>,
    ) -> Result<(), TooLarge> {
        types.clear();
        self.read(source, Depth::Whole, definition, |builder| {
            // SAFETY: the source has so many parameters.
            let raw = |k| unsafe { raw::lv_read_signature_type(source.handle(), k as u32) };
            types.extend((0..=builder.listing.parameters.len()).map(|k| builder.type_of(raw(k))));
        })
    }

    fn read(
        &mut self,
        source: Source,
        depth: Depth,
        definition: &mut Definition,
        add_types: impl FnOnce(&mut Builder),
    ) -> Result<(), TooLarge> {
        let listing = self.lister.list(source, depth);
        if listing.instructions.len() + listing.operands.len() + listing.successors.len() > MAX_NODES {
            return Err(TooLarge);
        }
        self.order.compute(&listing);
        let Definition { header, parameters, function, cold, imported, inferred } = definition;
        (*header, *inferred) = (listing.header, None);
        listing.parameters.clone_into(parameters);
        imported.clear();

        let mut builder = Builder::new(&listing, &self.order, &mut self.scratch, function, cold);
        builder.add_blocks();
        builder.place_leaves();
        header.alias_root = builder.describe_accesses();
        builder.add_records();
        if depth == Depth::Whole {
            add_types(&mut builder);
            builder.lay_out_types();
        }
        restrict(function, &listing);
        Ok(())
    }
}

/// Withholds the edits that something in the function makes unsafe.
fn restrict(function: &mut Function, listing: &Listing) {
    const RESTRICTIONS: [(Circumstances, FunctionTraits); 8] = [
        // Tokens tie blocks together, as funclets, convergence regions and coroutines do.
        (Circumstances::HAS_TOKENS, FunctionTraits::FIXED_FLOW.union(FunctionTraits::REFUSES_POISON)),
        (Circumstances::COROUTINE, FunctionTraits::FIXED_FLOW),
        (
            Circumstances::HAS_UNSELECTABLE,
            FunctionTraits::KEEP_BRANCHES.union(FunctionTraits::REFUSES_POISON),
        ),
        (Circumstances::INSTRUMENTED, FunctionTraits::KEEP_BRANCHES),
        (Circumstances::CHECKED_ACCESSES, FunctionTraits::KEEP_ACCESSES),
        (Circumstances::CATCHES_FAULTS, FunctionTraits::KEEP_ACCESSES),
        (Circumstances::BIG_ENDIAN, FunctionTraits::BIG_ENDIAN),
        (Circumstances::NULL_IS_VALID, FunctionTraits::NULL_IS_VALID),
    ];
    function.traits.extend(RESTRICTIONS.iter().filter(|row| listing.has(row.0)).map(|row| row.1));
    if function.traits.contains(FunctionTraits::REFUSES_POISON)
        && function.blocks.iter().any(|block| block.traits.contains(BlockTraits::ADDRESS_TAKEN))
    {
        function.keep_every_block();
    }
}
