//! The one error of this crate.

use syn::spanned::Spanned;

/// Rust that does not parse, or that lies outside the subset.
#[derive(Debug, thiserror::Error)]
#[error("{}:{line}: {message}", file.as_deref().unwrap_or("the shader"))]
pub struct Error {
    file: Option<String>,
    line: usize,
    message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn at(place: &impl Spanned, message: impl Into<String>) -> Self {
        Self { file: None, line: place.span().start().line, message: message.into() }
    }

    /// The innermost item to see an error names its file.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

impl From<syn::Error> for Error {
    fn from(error: syn::Error) -> Self {
        Self::at(&error.span(), error.to_string())
    }
}

pub(crate) fn outside<T>(place: &impl Spanned, what: &str) -> Result<T> {
    Err(Error::at(place, format!("{what} is outside the subset that translates to GLSL")))
}
