//! Prints what each kernel that a GPU runs would occupy under RADV. `scripts/registers` runs it.

use std::error::Error;
use std::io::Cursor;

use ash::khr::pipeline_executable_properties as properties;
use ash::vk;

/// RADV's names for the columns.
const COLUMNS: [&str; 4] = ["VGPRs", "Spilled SGPRs", "Spilled VGPRs", "Code size"];
const MOST_BUFFERS: u32 = 16;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The values of specialization constant 0: a worklist's lanes, or each step of a kernel that has several.
fn specializations(words: &[u32]) -> Result<Vec<u32>> {
    let module = rspirv::dr::load_words(words).map_err(|error| error.to_string())?;
    let has = |opcode| module.types_global_values.iter().any(|each| each.class.opcode == opcode);
    Ok(match (has(rspirv::spirv::Op::SpecConstantComposite), has(rspirv::spirv::Op::SpecConstant)) {
        (true, _) => vec![64],
        (false, true) => (0..6).collect(),
        (false, false) => vec![0],
    })
}

/// Nothing is destroyed: the process ends soon.
struct Card {
    device: ash::Device,
    properties: properties::Device,
    layout: vk::PipelineLayout,
}

impl Card {
    fn open(loader: &ash::Entry) -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let features = vk::PhysicalDeviceFeatures::default().robust_buffer_access(true).shader_int64(true);
        let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let extensions = [properties::NAME.as_ptr()];
        let wanted = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .enabled_extension_names(&extensions)
            .push_next(&mut statistics);
        let stage_flags = vk::ShaderStageFlags::COMPUTE;
        let buffer = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(stage_flags);
        let buffers: Vec<_> = (0..MOST_BUFFERS).map(|index| buffer.binding(index)).collect();
        let parameters = [vk::PushConstantRange { stage_flags, offset: 0, size: 128 }];
        // SAFETY: each call gets complete descriptions, and handles from the calls before it.
        unsafe {
            let instance = loader
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let adapter = *instance.enumerate_physical_devices()?.first().ok_or("RADV offers no device")?;
            let device = instance.create_device(adapter, &wanted, None)?;
            let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&buffers);
            let sets = [device.create_descriptor_set_layout(&set, None)?];
            let layout =
                vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&parameters);
            let layout = device.create_pipeline_layout(&layout, None)?;
            Ok(Self { properties: properties::Device::new(&instance, &device), device, layout })
        }
    }

    fn measure(&self, words: &[u32], constant: u32) -> Result<[u64; COLUMNS.len()]> {
        let entries = [vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 }];
        let constants =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&constant));
        // SAFETY: the code is our compiler's, the layout covers its bindings, and these statistics are integers.
        unsafe {
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(
                    self.device
                        .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?,
                )
                .name(c"main")
                .specialization_info(&constants);
            let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
            let infos =
                [vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(self.layout)];
            let made = self.device.create_compute_pipelines(vk::PipelineCache::null(), &infos, None);
            let executable =
                vk::PipelineExecutableInfoKHR::default().pipeline(made.map_err(|error| error.1)?[0]);
            let rows = self.properties.get_pipeline_executable_statistics(&executable)?;
            let mut values = [0; COLUMNS.len()];
            for (value, column) in values.iter_mut().zip(COLUMNS) {
                let is_it = |row: &&vk::PipelineExecutableStatisticKHR| {
                    row.name_as_c_str().is_ok_and(|name| name.to_bytes() == column.as_bytes())
                };
                *value = rows.iter().find(is_it).ok_or(format!("the driver reports no {column}"))?.value.u64;
            }
            Ok(values)
        }
    }
}

fn main() -> Result<()> {
    // SAFETY: the system's Vulkan loader is sound to load, and it is never unloaded.
    let card = Card::open(Box::leak(Box::new(unsafe { ash::Entry::load() }?)))?;
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let print = |name: &str, cells: [String; COLUMNS.len()]| {
        println!("{name:<32}{}", cells.map(|cell| format!("{cell:>15}")).concat());
    };
    let most = |a: [u64; COLUMNS.len()], b: [u64; COLUMNS.len()]| std::array::from_fn(|at| a[at].max(b[at]));
    print("kernel", COLUMNS.map(String::from));
    let mut worst = [0; COLUMNS.len()];
    for &(name, bytes) in lv_vulkan::embedded_shaders() {
        let is_for_gpus = !name.ends_with(".software") && !name.ends_with(".texels");
        if is_for_gpus && (wanted.is_empty() || wanted.iter().any(|part| name.contains(part))) {
            let (words, mut row) = (ash::util::read_spv(&mut Cursor::new(bytes))?, [0; COLUMNS.len()]);
            for constant in specializations(&words)? {
                row = most(row, card.measure(&words, constant)?);
            }
            print(name, row.map(|value| value.to_string()));
            worst = most(worst, row);
        }
    }
    print("worst", worst.map(|value| value.to_string()));
    Ok(())
}
