//! Hearing what LLVM reports while it works. Left to itself, it ends the process on an error.

use std::any::Any;
use std::ffi::c_void;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use inkwell::llvm_sys::prelude::LLVMContextRef;

/// What a pass says about its work.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// Whether something was done, missed or merely seen.
    pub kind: RemarkKind,
    /// The pass, such as `lv-pipeline` or `inline`.
    pub pass: String,
    /// The pass's own name for this kind of remark.
    pub name: String,
    /// The function that it is about.
    pub function: String,
    /// The text for people.
    pub message: String,
    /// The place in the source, if the module has debug locations.
    pub location: Option<Location>,
}

/// The kinds of remark, as clang's `-Rpass`, `-Rpass-missed` and `-Rpass-analysis` divide them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    /// The pass changed something.
    Passed,
    /// It left something alone.
    Missed,
    /// It found something out.
    Analysis,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as the debug information names it.
    pub file: String,
    /// From 1, or 0 if unknown.
    pub line: u32,
    /// From 1, or 0 if unknown.
    pub column: u32,
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(Location { file, line, column }) => write!(out, "{file}:{line}:{column}")?,
            None => out.write_str(&self.function)?,
        }
        write!(out, ": {} [{}]", self.message, self.pass)
    }
}

/// Who receives the remarks of which passes.
pub(crate) struct Receiver<'a> {
    pub prefix: String,
    pub receive: Box<dyn FnMut(&Remark) + 'a>,
}

/// What went wrong while we listened.
#[derive(Default)]
pub(crate) struct Heard {
    pub errors: Vec<String>,
    pub panic: Option<Box<dyn Any + Send>>,
}

/// Runs `work`, collecting the context's errors and handing its remarks to `receiver`.
///
/// # Safety
/// `context` is alive, and `work` leaves its diagnostic handler in place.
pub(crate) unsafe fn listen<T>(
    context: LLVMContextRef,
    receiver: Option<&mut Receiver>,
    work: impl FnOnce() -> T,
) -> (T, Heard) {
    struct Stop(LLVMContextRef);
    impl Drop for Stop {
        fn drop(&mut self) {
            // SAFETY: the context's handler is the one that `lv_stages_listen` put there.
            unsafe { lv_stages_stop_listening(self.0) }
        }
    }
    let wants_remarks = receiver.is_some();
    let mut state = State { receiver, heard: Heard::default() };
    // SAFETY: `state` outlives the listening, and only the callbacks touch it until then.
    unsafe {
        lv_stages_listen(context, &Listener { state: (&raw mut state).cast(), wants_remarks, wants, hear })
    };
    let stop = Stop(context);
    let result = work();
    drop(stop);
    (result, state.heard)
}

struct State<'r, 'a> {
    receiver: Option<&'r mut Receiver<'a>>,
    heard: Heard,
}

/// Borrowed text on its way to or from the shim.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Text(*const u8, usize);

impl Text {
    pub fn new(text: &str) -> Self {
        Self(text.as_ptr(), text.len())
    }

    /// # Safety
    /// The text is still there.
    unsafe fn read(self) -> String {
        // SAFETY: the shim never passes a null pointer, and the caller vouches for the rest.
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(self.0, self.1) }).into_owned()
    }
}

#[repr(C)]
struct Report {
    kind: u32,
    line: u32,
    column: u32,
    pass: Text,
    name: Text,
    function: Text,
    message: Text,
    file: Text,
}

#[repr(C)]
struct Listener {
    state: *mut c_void,
    wants_remarks: bool,
    wants: unsafe extern "C" fn(*mut c_void, Text) -> bool,
    hear: unsafe extern "C" fn(*mut c_void, &Report),
}

unsafe extern "C" {
    fn lv_stages_listen(context: LLVMContextRef, listener: &Listener);
    fn lv_stages_stop_listening(context: LLVMContextRef);
}

unsafe extern "C" fn wants(state: *mut c_void, pass: Text) -> bool {
    // SAFETY: the shim passes what `listen` gave it, and a name that lasts for the call.
    let (state, pass) = unsafe { (&*state.cast::<State>(), pass.read()) };
    state.receiver.as_ref().is_some_and(|receiver| pass.starts_with(&receiver.prefix))
}

unsafe extern "C" fn hear(state: *mut c_void, report: &Report) {
    let texts = [report.pass, report.name, report.function, report.message, report.file];
    // SAFETY: the shim passes what `listen` gave it, and texts that last for the call.
    let (state, texts) = unsafe { (&mut *state.cast::<State>(), texts.map(|text| text.read())) };
    let [pass, name, function, message, file] = texts;
    let kind = match report.kind {
        0 => return state.heard.errors.push(message.trim_end().to_owned()),
        1 => RemarkKind::Passed,
        2 => RemarkKind::Missed,
        _ => RemarkKind::Analysis,
    };
    let location = (!file.is_empty()).then_some(Location { file, line: report.line, column: report.column });
    let remark = Remark { kind, pass, name, function, message, location };
    if let (Some(receiver), None) = (&mut state.receiver, &state.heard.panic) {
        state.heard.panic = catch_unwind(AssertUnwindSafe(|| (receiver.receive)(&remark))).err();
    }
}
