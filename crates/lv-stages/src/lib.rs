//! Optimize [`inkwell`] modules in named stages, then emit them: for authors of compilers and JITs.
//!
//! A [`Pipeline`] mixes LLVMVulkan's passes, LLVM's, its standard pipelines and your own closures.
//! A [`Machine`] says what the code is for, and turns the result into an object or assembly.
//!
//! ```no_run
//! use lv_stages::inkwell::context::Context;
//! use lv_stages::{Level, Output, Pipeline, Target};
//!
//! let context = Context::create();
//! let module = lv_stages::read_module(&context, "program.ll")?;
//! let machine = Target::host().cpu("native").machine()?;
//!
//! let mut pipeline = Pipeline::new(&machine);
//! pipeline
//!     .add_passes("cheap", "sroa,lv-pipeline")?
//!     .add_closure("count", |module| Ok(println!("{} functions", module.get_functions().count())))?
//!     .add_standard("hot", Level::O2)?
//!     .verify_each(true)
//!     .on_remark("lv-", |remark| eprintln!("{remark}"));
//!
//! pipeline.run_stages(&module, &["cheap"])?;
//! pipeline.run(&module)?;
//! machine.emit_to_file(&module, Output::Object, "program.o")?;
//! # Ok::<(), lv_stages::Error>(())
//! ```
//!
//! # Linking
//! This crate links no LLVM, so that it also serves a library inside a host that brings its own. An
//! executable links it from its `build.rs`, where `DEP_LV_STAGES_LINK_ARGS` holds the linker's arguments,
//! separated by `0x1f`:
//!
//! ```no_run
//! for argument in std::env::var("DEP_LV_STAGES_LINK_ARGS").unwrap().split('\x1f') {
//!     println!("cargo::rustc-link-arg={argument}");
//! }
//! ```
//!
//! # Threads
//! As in LLVM, give each thread a context, a machine and a pipeline of its own.

mod diagnostics;
mod error;
mod level;
mod machine;
mod pipeline;
mod read;

pub use diagnostics::{Location, Remark, RemarkKind};
pub use error::{BoxError, Error};
/// The version of inkwell that this crate speaks, with the features that match its LLVM.
pub use inkwell;
pub use level::Level;
pub use lv_settings::Settings;
pub use machine::{Machine, Output, Target};
pub use pipeline::Pipeline;
pub use read::{parse_module, read_module};
