//! The loader, the instance and the validation layer.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, OnceLock};

use ash::{ext, vk};

use super::calls::Calls;
use super::sync::{claim_process, lock};
use super::{address_space, second_llvm};
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub struct Instance {
    pub raw: ash::Instance,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// The layer's first error. Shared with its callback.
    complaint: Arc<OnceLock<String>>,
}

/// Runs a call that makes, lists or destroys instances or devices. Loaders, layers and drivers keep
/// global tables of those, and not all guard them.
pub fn one_at_a_time<T>(call: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    call()
}

/// The loader is never unloaded: drivers leave threads and exit handlers behind.
fn loader() -> Result<&'static ash::Entry> {
    static LOADER: OnceLock<Result<ash::Entry>> = OnceLock::new();
    // SAFETY: the system's Vulkan loader is sound to load, and the static keeps it loaded.
    let load = || unsafe { ash::Entry::load() }.map_err(|error| Error::NoLoader(error.to_string()));
    LOADER.get_or_init(load).as_ref().map_err(Error::clone)
}

impl Instance {
    pub fn new(calls: &Calls, validation: bool) -> Result<Self> {
        claim_process()?;
        address_space::require(address_space::DRIVERS)?;
        second_llvm::keep_apart()?;
        let loader = loader()?;
        let application =
            vk::ApplicationInfo::default().application_name(c"LLVMVulkan").api_version(vk::API_VERSION_1_1);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let extensions = [ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validation {
            require_validation_layer(loader, calls)?;
            info = info
                .enabled_layer_names(&layers)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
        }
        // SAFETY: `info` and all that it points to outlive the call.
        let create = || unsafe { loader.create_instance(&info, None) };
        let raw = calls.make("vkCreateInstance", || one_at_a_time(create))?;
        let mut instance = Self { raw, messenger: None, complaint: Arc::default() };
        if validation {
            instance.listen(loader, calls)?;
        }
        Ok(instance)
    }

    fn listen(&mut self, loader: &ash::Entry, calls: &Calls) -> Result<()> {
        let functions = ext::debug_utils::Instance::new(loader, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(note_complaint))
            .user_data(Arc::as_ptr(&self.complaint).cast_mut().cast());
        // SAFETY: the extension is enabled, and `complaint` is dropped only after the messenger.
        let create = || unsafe { functions.create_debug_utils_messenger(&info, None) };
        let messenger = calls.make("vkCreateDebugUtilsMessengerEXT", create)?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }

    /// Fails if the validation layer has ever complained.
    pub fn check(&self) -> Result<()> {
        self.complaint.get().map_or(Ok(()), |complaint| Err(Error::Validation(complaint.clone())))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a device owns its instance and is destroyed first, so nothing else refers to these.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            one_at_a_time(|| self.raw.destroy_instance(None));
        }
    }
}

fn require_validation_layer(loader: &ash::Entry, calls: &Calls) -> Result<()> {
    // SAFETY: the call has no preconditions.
    let list = || unsafe { loader.enumerate_instance_layer_properties() };
    let layers = calls.make("vkEnumerateInstanceLayerProperties", list)?;
    let found = layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
    found.then_some(()).ok_or(Error::NoValidationLayer)
}

unsafe extern "system" fn note_complaint(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    complaint: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` gave it.
    let (message, complaint) =
        unsafe { ((*data).message_as_c_str(), &*complaint.cast::<OnceLock<String>>()) };
    complaint.get_or_init(|| message.unwrap_or_default().to_string_lossy().replace('\n', " "));
    vk::FALSE
}
