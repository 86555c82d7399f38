//! The parts of a Rust path.

pub(crate) fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The segment before the last.
pub(crate) fn qualifier(path: &syn::Path) -> Option<String> {
    path.segments.iter().nth_back(1).map(|segment| segment.ident.to_string())
}
