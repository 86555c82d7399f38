//! Some functions of a module as the optimizer's host, and the devices as its backend.

use std::sync::Mutex;

use lv_device::service::Session;
use lv_device::{Statistics, solve};
use lv_ir::{Definition, Depth, Function, Plan, Request, Revision};
use lv_opt::inline::Oracle;
use lv_opt::{Backend, Constants, Error, Host, Pool};
use lv_settings::Settings;

use crate::constants::ModuleConstants;
use crate::export::{Delta, Exporter};
use crate::import::{Importer, Source};
use crate::oracle::HostOracle;

/// Held by a worker while it asks LLVM something that may write to a context or a cache.
pub static CONTEXT: Mutex<()> = Mutex::new(());

pub struct Module<'a> {
    pub name: &'a str,
    pub sources: Vec<Source>,
    pub constants: ModuleConstants,
    pub oracle: HostOracle,
}

impl Host for Module<'_> {
    type Port = (Importer, Exporter);
    type Delta = Delta;

    fn pool() -> &'static Pool<Self::Port> {
        static POOL: Pool<(Importer, Exporter)> = Pool::empty();
        &POOL
    }

    fn module(&self) -> &str {
        self.name
    }

    fn count(&self) -> usize {
        self.sources.len()
    }

    fn name(&self, index: usize) -> String {
        self.sources[index].name()
    }

    fn estimated_size(&self, index: usize) -> usize {
        self.sources[index].estimated_size()
    }

    fn open(&self, port: &mut Self::Port) {
        port.0.start_run();
    }

    fn import(&self, port: &mut Self::Port, index: usize, depth: Depth, definition: &mut Definition) -> bool {
        port.0.import(self.sources[index], depth, definition).is_ok()
    }

    fn export(&self, port: &mut Self::Port, definition: &Definition) -> Option<Delta> {
        port.1.delta(definition)
    }

    fn constants(&self) -> &dyn Constants {
        &self.constants
    }

    fn oracle(&self) -> &dyn Oracle {
        &self.oracle
    }
}

pub struct Devices<'a> {
    sources: &'a [Source],
    settings: &'a Settings,
    /// The settings for each call, once the whole run has chosen Vulkan.
    on_vulkan: Option<Settings>,
    has_chosen_cpu: bool,
    session: Session,
    statistics: Statistics,
}

impl<'a> Devices<'a> {
    pub fn new(sources: &'a [Source], settings: &'a Settings) -> Self {
        let (session, statistics) = Default::default();
        Self { sources, settings, on_vulkan: None, has_chosen_cpu: false, session, statistics }
    }

    /// All that the workers solve for themselves counts as one call of the CPU backend.
    pub fn into_statistics(mut self) -> Statistics {
        self.statistics.cpu_calls = self.statistics.cpu_calls.max(self.has_chosen_cpu.into());
        self.statistics
    }
}

impl Backend for Devices<'_> {
    fn chooses_device(&mut self, functions: &[usize]) -> Result<bool, Error> {
        let instructions = || functions.iter().map(|&index| self.sources[index].instructions()).sum();
        if solve::chooses_vulkan(self.settings, instructions).map_err(|error| Error::Backend(error.into()))? {
            self.on_vulkan.insert(self.settings.clone()).min_items = Some(0);
        }
        self.has_chosen_cpu = self.on_vulkan.is_none();
        Ok(!self.has_chosen_cpu)
    }

    fn solve(
        &mut self,
        functions: &[Function],
        revisions: &[Revision],
        request: &Request,
    ) -> Result<Vec<Plan>, Error> {
        let settings = self.on_vulkan.as_ref().unwrap_or(self.settings);
        solve::solve_round(settings, &mut self.session, functions, revisions, request, &mut self.statistics)
            .map_err(|error| Error::Backend(error.into()))
    }
}
