//! Says where two backends' plans part.

use std::fmt::{Debug, Display};

use lv_ir::Plan;

/// The first record in which the plans of the CPU and of Vulkan differ, in words.
pub fn first_difference(cpu: &[Plan], vulkan: &[Plan]) -> Option<String> {
    if cpu.len() != vulkan.len() {
        return Some(format!("the CPU has {} plans and Vulkan {}", cpu.len(), vulkan.len()));
    }
    let (function, (cpu, vulkan)) = cpu.iter().zip(vulkan).enumerate().find(|(_, (a, b))| a != b)?;
    let record = in_list("nodes", &cpu.nodes, &vulkan.nodes)
        .or_else(|| in_list("uses", &cpu.uses, &vulkan.uses))
        .or_else(|| in_list("blocks", &cpu.blocks, &vulkan.blocks))
        .or_else(|| in_list("edges", &cpu.edges, &vulkan.edges))
        .or_else(|| in_list("rows", &cpu.rows, &vulkan.rows))
        .or_else(|| in_list("selects", &cpu.selects, &vulkan.selects))
        .or_else(|| in_list("bounds", &cpu.bounds, &vulkan.bounds))
        .or_else(|| in_list("steps", &cpu.steps, &vulkan.steps))
        .or_else(|| in_list("rewrites", &cpu.rewrites, &vulkan.rewrites))
        .or_else(|| in_list("threads", &cpu.threads, &vulkan.threads))
        .or_else(|| in_list("accesses", &cpu.accesses, &vulkan.accesses));
    Some(format!("function {function}, {}", record.unwrap_or_default()))
}

fn in_list<T: Debug + Display + PartialEq>(name: &str, cpu: &[T], vulkan: &[T]) -> Option<String> {
    let index = (0..cpu.len().max(vulkan.len())).find(|&index| cpu.get(index) != vulkan.get(index))?;
    // The text leaves out the fields that mean nothing in a record. If one of those differs, show them all.
    let texts = [cpu, vulkan].map(|list| list.get(index).map(T::to_string));
    let quote =
        |record: &T| if texts[0] == texts[1] { format!("`{record:?}`") } else { format!("`{record}`") };
    let show = |list: &[T]| list.get(index).map_or("nothing".to_owned(), quote);
    Some(format!("{name}[{index}]: the CPU has {}, Vulkan has {}", show(cpu), show(vulkan)))
}
