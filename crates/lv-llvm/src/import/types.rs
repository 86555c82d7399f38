//! Numbers the types, and lays them out.

use lv_ir::{Field, Handle, Layout, Type};

use super::builder::Builder;
use super::raw::{self, RawType};

/// A struct or an array with more fields is opaque.
const MOST_FIELDS: u32 = 64;

impl Builder<'_> {
    #[inline]
    pub fn type_of(&mut self, raw: RawType) -> Type {
        if raw < Type::FIRST_OTHER.0 as RawType { Type(raw as u32) } else { self.other_type(raw) }
    }

    fn other_type(&mut self, handle: Handle) -> Type {
        let add = || Type::other(self.cold.types.add(Layout { handle, ..Layout::default() }));
        *self.scratch.types.entry(handle).or_insert_with(add)
    }

    /// Fills in every layout. The types of fields join the table, and have their turn later.
    pub fn lay_out_types(&mut self) {
        let mut number = 0;
        while self.cold.types.has(number) {
            let (handle, first_field) = (self.cold.types[number].handle, self.cold.fields.end());
            // SAFETY: the listing names the type, and the fields are read before the next question.
            let (raw, fields) = unsafe {
                let raw = raw::lv_read_layout(self.listing.reader, handle, MOST_FIELDS);
                let fields = raw.fields.borrow();
                (raw, fields)
            };
            for field in fields {
                let ty = self.type_of(field.ty);
                self.cold.fields.push(Field { offset: field.offset, ty });
            }
            self.cold.types[number] =
                Layout { handle, size: raw.size, first_field, fields: fields.len() as u32, class: raw.kind };
            number += 1;
        }
    }
}
