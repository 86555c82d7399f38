//! The subcommands that become another tool, with our passes inserted.

mod build_script;
pub mod cargo;
mod ccache;
mod dep_info;
pub mod driver;
mod job;
pub mod launch;
pub mod opt;
pub mod rustc;
pub mod stand_in;
mod unit;
pub mod wrapper;
