//! What crosses between Rust and the pass manager glue. `shim/bridge.h` is the other half.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use llvm_sys::target_machine::LLVMTargetMachineRef;
use lv_settings::{Settings, SettingsError};
use lv_tier::{Goal, Tier};

use crate::hooks::{self, Place};
use crate::inliner::Inlining;
use crate::optimize;
use crate::pass::{OptNoneNote, Pass, PassKind};

/// Borrowed text, not terminated.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    data: *const u8,
    size: usize,
}
lv_tier::assert_layout!(Text, 16, size, 8);

impl Text {
    pub fn of(text: &str) -> Self {
        Self { data: text.as_ptr(), size: text.len() }
    }

    /// # Safety
    /// The text's owner must outlive `'a`.
    pub unsafe fn get<'a>(self) -> Cow<'a, str> {
        // SAFETY: the caller's promise.
        String::from_utf8_lossy(unsafe { slice(self.data, self.size) })
    }
}

/// # Safety
/// As for `from_raw_parts`, but C++ may give null for nothing.
unsafe fn slice<'a, T>(data: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data, count) } }
}

/// An array that the shim lends.
#[repr(C)]
pub struct Span<T> {
    data: *const T,
    size: usize,
}
lv_tier::assert_layout!(Span<u8>, 16, size, 8);

impl<T> Span<T> {
    /// # Safety
    /// The array must stay as it is for `'a`.
    pub unsafe fn borrow<'a>(&self) -> &'a [T] {
        // SAFETY: the caller's promise; the shim gives the start and the size of an array.
        unsafe { slice(self.data, self.size) }
    }
}

#[repr(C)]
struct Batch {
    functions: *const LLVMValueRef,
    count: usize,
    skipped_optnone: usize,
    module_name: Text,
}
lv_tier::assert_layout!(Batch, 40, module_name, 24);

#[repr(C)]
struct Change {
    function: LLVMValueRef,
    /// Folded, merged, erased, branches and blocks.
    counts: [u64; 5],
    cfg_changed: bool,
}
lv_tier::assert_layout!(Change, 56, cfg_changed, 48);

impl From<&optimize::Change> for Change {
    fn from(change: &optimize::Change) -> Self {
        let counts = [change.folded, change.merged, change.erased, change.branches, change.blocks];
        Self { function: change.function, counts: counts.map(u64::from), cfg_changed: change.cfg_changed }
    }
}

/// The settings of one pass builder, read once.
struct Session {
    settings: Result<Settings, SettingsError>,
    /// The answer to the last request for a pipeline, which C++ borrows.
    pipeline: String,
    optnone_note: OptNoneNote,
}

#[repr(C)]
struct Callbacks {
    drop_session: extern "C" fn(Box<Session>),
    pipeline_at: extern "C" fn(&mut Session, &Place) -> Text,
    written_tier: unsafe extern "C" fn(&mut Session, Text, &mut bool) -> Text,
    link_tier: unsafe extern "C" fn(&Session, *const Text, usize) -> Text,
    skips: unsafe extern "C" fn(&Session, Text, bool) -> bool,
    replacement: unsafe extern "C" fn(Text) -> Text,
    create_pass: unsafe extern "C" fn(&Session, PassKind, Text) -> Box<Pass>,
    drop_pass: extern "C" fn(Box<Pass>),
    run_pass: unsafe extern "C" fn(&Pass, &Batch, *mut c_void),
    inline: unsafe extern "C" fn(*mut Session, Inlining, bool) -> Text,
}
lv_tier::assert_layout!(Callbacks, 80, inline, 72);

/// One registration. The shim takes over its session.
#[repr(C)]
pub struct Registration {
    callbacks: *const c_void,
    session: *mut c_void,
    uses_hooks: bool,
    skips_passes: bool,
}
lv_tier::assert_layout!(Registration, 24, skips_passes, 17);

impl Registration {
    pub fn new(settings: Result<Settings, SettingsError>) -> Self {
        static CALLBACKS: Callbacks = Callbacks {
            drop_session: release,
            pipeline_at,
            written_tier,
            link_tier,
            skips,
            replacement,
            create_pass,
            drop_pass: release,
            run_pass,
            inline,
        };
        let uses_hooks = settings.as_ref().map_or(true, hooks::are_used);
        let skips_passes = settings.as_ref().is_ok_and(hooks::skips_any);
        let session = Box::into_raw(Box::new(Session {
            settings,
            pipeline: String::new(),
            optnone_note: OptNoneNote::default(),
        }))
        .cast();
        Self { callbacks: (&raw const CALLBACKS).cast(), session, uses_hooks, skips_passes }
    }
}

unsafe extern "C" {
    pub fn lv_shim_register(builder: *mut c_void, registration: &Registration);
    pub fn lv_shim_run_pipeline(
        module: LLVMModuleRef,
        pipeline: Text,
        machine: LLVMTargetMachineRef,
        registration: &Registration,
        fail: unsafe extern "C" fn(*mut c_void, Text),
        fail_context: *mut c_void,
    );
    pub fn lv_shim_plugin_info(
        out: *mut c_void,
        version: *const c_char,
        register: unsafe extern "C" fn(*mut c_void),
    );
    pub safe fn lv_shim_error_maker() -> Option<crate::host::ErrorMaker>;
    fn lv_shim_report_change(report: *mut c_void, change: &Change);
    fn lv_shim_report_error(report: *mut c_void, message: Text);
    fn lv_shim_report_warning(report: *mut c_void, message: Text);
}

extern "C" fn release<T>(_: Box<T>) {}

extern "C" fn pipeline_at(session: &mut Session, place: &Place) -> Text {
    session.pipeline = match &session.settings {
        Ok(settings) => hooks::pipeline_at(settings, place),
        // The pass reports the bad setting, which may be the very one that asks for it.
        Err(_) => PassKind::Pipeline.name().to_owned(),
    };
    Text::of(&session.pipeline)
}

unsafe extern "C" fn written_tier(session: &mut Session, parameters: Text, is_error: &mut bool) -> Text {
    // SAFETY: the shim lends the text for this call.
    let tier = Tier::from_parameters(&unsafe { parameters.get() });
    *is_error = tier.is_err();
    session.pipeline = tier.map_or_else(|error| format!("lv-tier: {error}"), lv_tier::pipeline::written);
    Text::of(&session.pipeline)
}

unsafe extern "C" fn link_tier(session: &Session, tags: *const Text, count: usize) -> Text {
    // SAFETY: the shim lends the array and its texts for this call.
    let tags: Vec<_> = unsafe { slice(tags, count).iter().map(|tag| tag.get()).collect() };
    let choice = session.settings.as_ref().ok().and_then(|settings| settings.tier);
    let goal = choice.and_then(|choice| lv_tier::at_link(choice, tags.iter().map(|tag| &**tag)));
    Text::of(goal.map_or("", Goal::name))
}

unsafe extern "C" fn skips(session: &Session, class: Text, is_loop_pass: bool) -> bool {
    // SAFETY: the shim lends the text for this call.
    let class = unsafe { class.get() };
    session.settings.as_ref().is_ok_and(|settings| hooks::skips(settings, &class, is_loop_pass))
}

unsafe extern "C" fn replacement(stock_name: Text) -> Text {
    // SAFETY: the shim lends the text for this call.
    let stock_name = unsafe { stock_name.get() };
    Text::of(hooks::replacement(&stock_name))
}

unsafe extern "C" fn create_pass(session: &Session, kind: PassKind, parameters: Text) -> Box<Pass> {
    // SAFETY: the shim lends the text for this call.
    Box::new(Pass::new(kind, session.settings.clone(), session.optnone_note.clone(), &unsafe {
        parameters.get()
    }))
}

unsafe extern "C" fn run_pass(pass: &Pass, batch: &Batch, report: *mut c_void) {
    // SAFETY: the shim lends the batch and the report for this call, and the pass manager gives a
    // running pass sole use of its functions.
    unsafe {
        let (functions, module) = (slice(batch.functions, batch.count), batch.module_name.get());
        let run = AssertUnwindSafe(|| pass.run(functions, &module, batch.skipped_optnone));
        match catch_unwind(run).unwrap_or_else(|panic| Err(describe_panic(&*panic))) {
            Ok(outcome) => {
                for change in &outcome.changes {
                    lv_shim_report_change(report, &change.into());
                }
                if let Some(warning) = &outcome.warning {
                    lv_shim_report_warning(report, Text::of(warning));
                }
            }
            Err(message) => lv_shim_report_error(report, Text::of(&message)),
        }
    }
}

unsafe extern "C" fn inline(session: *mut Session, mut module: Inlining, for_release: bool) -> Text {
    let goal = if for_release { Goal::Release } else { Goal::Fast };
    let result = catch_unwind(AssertUnwindSafe(|| lv_tier::inline::run(&mut module, goal)));
    // SAFETY: the shim owns the session, and the cleanup passes that borrowed it have returned.
    let session = unsafe { &mut *session };
    session.pipeline = result.err().map(|panic| describe_panic(&*panic)).unwrap_or_default();
    Text::of(&session.pipeline)
}

fn describe_panic(panic: &(dyn std::any::Any + Send)) -> String {
    let message =
        panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("internal error: {}; please report it with the input", message.unwrap_or("a panic"))
}
