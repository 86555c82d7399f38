//! Plans as bytes, between processes of one build. This is no stored format.

use std::io::{self, Write};

use super::{FormatError, Reader, put};
use crate::Plan;

/// Makes both directions from the names of a plan's lists.
macro_rules! lists {
    ($($list:ident),*) => {
        fn put_plan(bytes: &mut Vec<u8>, Plan { $($list),* }: &Plan) {
            $(put(bytes, $list);)*
        }

        fn plan(reader: &mut Reader) -> Result<Plan, FormatError> {
            Ok(Plan { $($list: reader.many()?),* })
        }
    };
}

lists!(nodes, uses, blocks, edges, rows, selects, bounds, steps, rewrites, threads, accesses);

/// Writes what [`read_plans`] reads.
///
/// # Errors
/// If `out` fails.
pub fn write_plans(plans: &[Plan], out: &mut dyn Write) -> io::Result<()> {
    let mut bytes = Vec::new();
    plans.iter().try_for_each(|plan| {
        bytes.clear();
        put_plan(&mut bytes, plan);
        out.write_all(&bytes)
    })
}

/// The plans in `bytes`, if they are whole. They are yet to be checked.
pub fn read_plans(bytes: &[u8]) -> Option<Vec<Plan>> {
    let mut reader = Reader(bytes);
    std::iter::from_fn(|| (!reader.0.is_empty()).then(|| plan(&mut reader).ok())).collect()
}
