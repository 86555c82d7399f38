//! What crosses between Rust and the pass manager glue.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lv_ir::Handle;
use lv_opt::{Counts, Pass};
use lv_settings::{Settings, SettingsError};
use lv_tier::{Goal, Tier};

use crate::hooks::{self, HookSite};
use crate::pass::{OptNoneNote, PassConfig};

/// The shim's: the analyses of the module that is being inlined.
pub struct Analyses(());

/// The shim's: what one run did.
pub struct PassReport(());

/// Borrowed text, not terminated.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    data: *const u8,
    size: usize,
}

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

/// A borrowed array.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Span<T> {
    data: *const T,
    size: usize,
}

impl<T> Span<T> {
    pub fn of(items: &[T]) -> Self {
        Self { data: items.as_ptr(), size: items.len() }
    }

    /// # Safety
    /// The array must stay as it is for `'a`.
    pub unsafe fn borrow<'a>(&self) -> &'a [T] {
        // SAFETY: the caller's promise; the shim gives the start and the size of an array.
        unsafe { slice(self.data, self.size) }
    }
}

/// The functions of one run.
#[repr(C)]
pub struct Batch {
    pub module: Handle,
    pub module_name: Text,
    pub functions: Span<Handle>,
    pub skipped_optnone: usize,
    /// Null unless the run inlines.
    pub analyses: *mut Analyses,
}

/// What a run did to one function.
#[repr(C)]
pub struct Change {
    pub function: Handle,
    pub counts: Counts,
    /// More than its attributes has changed.
    pub is_edited: bool,
    pub changes_flow: bool,
}

/// The settings of one pass builder, read once.
pub struct Session {
    settings: Result<Settings, SettingsError>,
    /// The answer to the last request for a pipeline, which C++ borrows.
    pipeline: String,
    optnone_note: OptNoneNote,
}

/// What the shim asks of Rust. A text that it gets lives until the session's next call.
#[repr(C)]
pub struct Callbacks {
    drop_session: extern "C" fn(Box<Session>),
    /// The pipeline to add at a hook.
    pipeline_at: extern "C" fn(&mut Session, &HookSite) -> Text,
    /// The pipeline that `lv-tier` stands for, or else an error's message.
    written_tier: unsafe extern "C" fn(&mut Session, parameters: Text, is_error: &mut bool) -> Text,
    /// The tier of a link's module whose functions have these tags; empty for the host's pipeline.
    link_tier: unsafe extern "C" fn(&Session, tags: Span<Text>) -> Text,
    /// Whether a standard pipeline skips the stock pass of this class.
    skips: unsafe extern "C" fn(&Session, class_name: Text, is_loop_pass: bool) -> bool,
    /// Our passes for a stock name; empty if there are none.
    replacement: unsafe extern "C" fn(stock_name: Text) -> Text,
    /// Whether these passes can run between one import and one export.
    fuses: unsafe extern "C" fn(passes: Text) -> bool,
    create_pass:
        unsafe extern "C" fn(&Session, name: Text, passes: Text, parameters: Text) -> Box<PassConfig>,
    drop_pass: extern "C" fn(Box<PassConfig>),
    run_pass: unsafe extern "C" fn(&PassConfig, &Batch, *mut PassReport),
}

/// One registration. The shim takes over its session.
#[repr(C)]
pub struct Registration {
    callbacks: &'static Callbacks,
    session: *mut Session,
    uses_hooks: bool,
    skips_passes: bool,
}

impl Registration {
    pub fn new(settings: Result<Settings, SettingsError>) -> Self {
        static CALLBACKS: Callbacks = Callbacks {
            drop_session: release,
            pipeline_at,
            written_tier,
            link_tier,
            skips,
            replacement,
            fuses,
            create_pass,
            drop_pass: release,
            run_pass,
        };
        let uses_hooks = settings.as_ref().map_or(true, hooks::are_used);
        let skips_passes = settings.as_ref().is_ok_and(hooks::skips_any);
        let session = Session { settings, pipeline: String::new(), optnone_note: OptNoneNote::default() };
        Self { callbacks: &CALLBACKS, session: Box::into_raw(Box::new(session)), uses_hooks, skips_passes }
    }
}

#[allow(improper_ctypes, reason = "the shim only passes sessions and passes back")]
unsafe extern "C" {
    pub fn lv_shim_register(builder: *mut c_void, registration: &Registration);
    /// Runs `pipeline` on `module`, and gives a failure's message to `fail`.
    pub fn lv_shim_run_pipeline(
        module: Handle,
        pipeline: Text,
        machine: Handle,
        registration: &Registration,
        fail: unsafe extern "C" fn(*mut c_void, Text),
        fail_context: *mut c_void,
    );
    pub fn lv_shim_plugin_info(
        out: *mut c_void,
        version: *const c_char,
        add: unsafe extern "C" fn(*mut c_void),
    );
    /// `LLVMCreateStringError`, or null.
    pub safe fn lv_shim_error_maker() -> *mut c_void;
    pub fn lv_shim_report_inlined(report: *mut PassReport, caller: Handle, callee: Handle, call: Handle);
    pub fn lv_shim_report_change(report: *mut PassReport, change: &Change);
    pub fn lv_shim_report_dead(report: *mut PassReport, function: Handle);
    pub fn lv_shim_report_error(report: *mut PassReport, message: Text);
    pub fn lv_shim_report_warning(report: *mut PassReport, message: Text);
}

extern "C" fn release<T>(_: Box<T>) {}

extern "C" fn pipeline_at(session: &mut Session, site: &HookSite) -> Text {
    session.pipeline = match &session.settings {
        Ok(settings) => hooks::pipeline_at(settings, site),
        // The pass reports the bad setting, which may be the very one that asks for it.
        Err(_) => "lv-pipeline".to_owned(),
    };
    Text::of(&session.pipeline)
}

unsafe extern "C" fn written_tier(session: &mut Session, parameters: Text, is_error: &mut bool) -> Text {
    // SAFETY: the shim lends the text for this call.
    let tier = Tier::from_parameters(&unsafe { parameters.get() });
    *is_error = tier.is_err();
    session.pipeline = tier.map_or_else(
        |error| format!("lv-tier: {error}"),
        |tier| lv_tier::pipeline::written(tier, crate::LLVM_MAJOR),
    );
    Text::of(&session.pipeline)
}

unsafe extern "C" fn link_tier(session: &Session, tags: Span<Text>) -> Text {
    // SAFETY: the shim lends the array and its texts for this call.
    let tags: Vec<_> = unsafe { tags.borrow().iter().map(|tag| tag.get()).collect() };
    let choice = session.settings.as_ref().ok().and_then(|settings| settings.tier);
    let goal = choice.and_then(|choice| lv_tier::at_link(choice, tags.iter().map(|tag| &**tag)));
    Text::of(goal.map_or("off", Goal::name))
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

unsafe extern "C" fn fuses(passes: Text) -> bool {
    // SAFETY: the shim lends the text for this call.
    Pass::list(&unsafe { passes.get() }).is_some()
}

unsafe extern "C" fn create_pass(
    session: &Session,
    name: Text,
    passes: Text,
    parameters: Text,
) -> Box<PassConfig> {
    // SAFETY: the shim lends the texts for this call.
    let [name, passes, parameters] = [name, passes, parameters].map(|text| unsafe { text.get() });
    Box::new(PassConfig::new(
        &name,
        &passes,
        &parameters,
        session.settings.clone(),
        session.optnone_note.clone(),
    ))
}

unsafe extern "C" fn run_pass(pass: &PassConfig, batch: &Batch, report: *mut PassReport) {
    // SAFETY: the shim lends the batch and the report for this call, and the pass manager gives a
    // running pass sole use of its functions.
    unsafe {
        let announce = |caller, summary: &lv_opt::Summary| {
            summary
                .inlined
                .iter()
                .for_each(|frame| lv_shim_report_inlined(report, caller, frame.callee, frame.call));
        };
        let run = AssertUnwindSafe(|| pass.run(batch, announce));
        match catch_unwind(run).unwrap_or_else(|panic| Err(describe_panic(&*panic))) {
            Ok(effect) => {
                effect.changes.iter().for_each(|change| lv_shim_report_change(report, change));
                effect.dead.iter().for_each(|&function| lv_shim_report_dead(report, function));
                if let Some(warning) = &effect.warning {
                    lv_shim_report_warning(report, Text::of(warning));
                }
            }
            Err(message) => lv_shim_report_error(report, Text::of(&message)),
        }
    }
}

pub fn describe_panic(panic: &(dyn std::any::Any + Send)) -> String {
    let message =
        panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("internal error: {}; please report it with the input", message.unwrap_or("a panic"))
}
