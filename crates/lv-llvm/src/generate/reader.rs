//! Answers the generator's questions. It only reads, so each thread may have one.

use std::sync::Arc;

use lv_codegen::host::{Constant, Host, Name, Peculiar, Signature, Site, Subject, Symbol, TypeFacts};
use lv_codegen::legalize::Intrinsic;
use lv_codegen::{Result, refuse};
use lv_ir::{Handle, Op};
use rustc_hash::FxHashMap;

use super::attributes::{self, CALLED_CONVENTIONS};
use super::raw::{self, ConstantKind, Inquirer, RawAttribute, RawConstant};

/// Each handle that it is given must be of the kind that [`Host`] says, and of its gate's module.
pub struct Reader {
    inquirer: *mut Inquirer,
    signatures: FxHashMap<[Handle; 2], Result<Arc<Signature>>>,
    intrinsics: FxHashMap<Handle, Result<Option<Intrinsic>>>,
}

impl Reader {
    /// # Safety
    /// `gate` must be the shim's, and its module must not change while this exists.
    pub unsafe fn new(gate: Handle) -> Self {
        // SAFETY: the caller's promise.
        let inquirer = unsafe { raw::lv_inquirer_new(gate) };
        Self { inquirer, signatures: FxHashMap::default(), intrinsics: FxHashMap::default() }
    }

    pub fn attributes(&mut self, list: Handle) -> &[RawAttribute] {
        // SAFETY: the array changes only through `&mut self`.
        unsafe { raw::lv_inquire_attributes(self.inquirer, list).borrow() }
    }

    /// What a call's own attributes say comes last, and so wins.
    fn signature(&mut self, lists: [Handle; 2]) -> Result<Arc<Signature>> {
        let mut signature = Signature::default();
        lists
            .into_iter()
            .rev()
            .try_for_each(|list| attributes::add_to_signature(self.attributes(list), &mut signature))?;
        Ok(Arc::new(signature))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // SAFETY: it came from `lv_inquirer_new`.
        unsafe { raw::lv_inquirer_free(self.inquirer) }
    }
}

/// Asks the shim about a handle from the generator, which takes all of its own from the module's import.
macro_rules! ask {
    ($question:expr) => {
        // SAFETY: the promise made to `new`, and the handle is of the kind that the question is about.
        unsafe { $question }
    };
}

impl Host for Reader {
    fn type_facts(&mut self, ty: Handle) -> TypeFacts {
        ask!(raw::lv_inquire_type(ty))
    }

    fn constant(&mut self, constant: Handle) -> Result<Constant> {
        let RawConstant { words: [first, second], kind, reach } =
            ask!(raw::lv_inquire_constant(self.inquirer, constant));
        let binary = |op| Constant::Binary(op, first as Handle, second as Handle);
        Ok(match kind {
            ConstantKind::Unknown => return refuse("a constant or a symbol of a kind that we lack"),
            ConstantKind::Undefined => Constant::Undefined,
            ConstantKind::Zero => Constant::Zero,
            ConstantKind::Bits => Constant::Bits(u128::from(second) << 64 | u128::from(first)),
            ConstantKind::Symbol => {
                Constant::Symbol(Symbol { name: Name::Global(constant), reach, offset: 0 })
            }
            ConstantKind::Offset => Constant::Offset(first as Handle, second as i64),
            ConstantKind::Resized => Constant::Resized(first as Handle, second as u32),
            ConstantKind::Add => binary(Op::Add),
            ConstantKind::Sub => binary(Op::Sub),
            ConstantKind::Xor => binary(Op::Xor),
            ConstantKind::Aggregate => Constant::Aggregate,
        })
    }

    fn operand(&mut self, constant: Handle, index: u32) -> Handle {
        ask!(raw::lv_inquire_part(constant, index))
    }

    fn site(&mut self, call: Handle) -> Result<Site> {
        let site = ask!(raw::lv_inquire_site(call));
        if site.has_bundles {
            return refuse("a call with an operand bundle");
        }
        if !CALLED_CONVENTIONS.contains(&site.convention) {
            return refuse(format!("a call by convention {}", site.convention));
        }
        let signature = self.signatures.get(&site.attributes).cloned().unwrap_or_else(|| {
            let signature = self.signature(site.attributes);
            self.signatures.entry(site.attributes).or_insert(signature).clone()
        })?;
        Ok(Site { signature, is_variadic: site.is_variadic, tail: site.tail })
    }

    fn intrinsic(&mut self, callee: Handle) -> Result<Option<Intrinsic>> {
        let find = || {
            let name = ask!(raw::lv_inquire_name(callee).get());
            match Intrinsic::named(&name).or_else(|| lv_x86::native_intrinsic(&name)) {
                None if name.starts_with("llvm.") => refuse(format!("the intrinsic {name}")),
                known => Ok(known),
            }
        };
        self.intrinsics.entry(callee).or_insert_with(find).clone()
    }

    fn constraints(&mut self, assembly: Handle) -> Result<String> {
        if ask!(raw::lv_inquire_text(assembly).get()).contains(":P}") {
            return refuse("assembly that prints an operand as a symbol");
        }
        Ok(ask!(raw::lv_inquire_constraints(assembly).get()).into_owned())
    }

    fn require_no_request(&mut self, instruction: Handle) -> Result<()> {
        match &*ask!(raw::lv_inquire_request(instruction).get()) {
            "" => Ok(()),
            name => refuse(format!("the metadata {name}")),
        }
    }

    fn offsets(&mut self, gep: Handle, strides: &mut [i64]) -> Result<i64> {
        let mut offset = 0;
        let is_known = ask!(raw::lv_inquire_offsets(self.inquirer, gep, strides.as_mut_ptr(), &mut offset));
        if is_known { Ok(offset) } else { refuse("an address in a huge type") }
    }

    fn indices(&mut self, instruction: Handle) -> &[i32] {
        ask!(raw::lv_inquire_indices(instruction).borrow())
    }

    fn peculiar(&mut self, instruction: Handle) -> Peculiar {
        ask!(raw::lv_inquire_peculiar(instruction))
    }

    fn element_size(&mut self, alloca: Handle) -> u32 {
        ask!(raw::lv_inquire_element_size(self.inquirer, alloca))
    }

    fn protection(&mut self, alloca: Handle) -> u8 {
        ask!(raw::lv_inquire_protection(self.inquirer, alloca))
    }

    fn subject(&mut self, record: Handle) -> Subject {
        ask!(raw::lv_inquire_subject(record))
    }

    fn frame_of(&mut self, instruction: Handle) -> Handle {
        ask!(raw::lv_inquire_frame(instruction))
    }

    fn parent_frame(&mut self, frame: Handle) -> Handle {
        ask!(raw::lv_inquire_parent_frame(frame))
    }
}
