//! GLSL to SPIR-V.
//!
//! `shaders/a/b.comp` becomes the shader `a/b`. A line `// variants: wide subgroup` adds `a/b.wide`
//! and `a/b.subgroup`, compiled with `WIDE` or `SUBGROUP` defined; `wide.subgroup` defines both.
//! After `// only variants:` the shader itself is left out. A variant that ends in `software` is also [flattened](crate::flatten).

use std::error::Error;
use std::fmt::{Display, Write};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rspirv::binary::Assemble;
use shaderc::{
    CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv,
};

use crate::flatten::flatten;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Our part of what turns a shader's text into its binary.
const TOOLS: [&str; 5] = [
    include_str!("compile.rs"),
    include_str!("../src/lavapipe/flatten/graph.rs"),
    include_str!("../src/lavapipe/flatten/mod.rs"),
    include_str!("../src/lavapipe/flatten/module.rs"),
    include_str!("../src/lavapipe/flatten/writer.rs"),
];

/// Compiles each `.comp` file under `sources` into `out/spv`, and lists them in `out/shaders.rs`.
pub fn all(sources: &Path, generated: &Path, out: &Path) -> Result<()> {
    let compiler = Compiler::new()?;
    // Optimizing the solver takes seconds per shader, and most edits change few of them. Cargo gives each
    // set of features a folder of its own, so the results lie beside those, named by what made them.
    let cache = out.join("../../lv-vulkan-spirv");
    fs::create_dir_all(&cache)?;
    let mut table = String::from("&[\n");
    for path in find_shaders(sources)? {
        let source = fs::read_to_string(&path)?;
        let stem = path.strip_prefix(sources)?.with_extension("").display().to_string();
        let variants = source.lines().filter_map(|line| line.strip_prefix("// variants:"));
        let only = source.lines().find_map(|line| line.strip_prefix("// only variants:"));
        let plain = only.is_none().then_some(None);
        for variant in plain.into_iter().chain(variants.chain(only).flat_map(str::split_whitespace).map(Some))
        {
            let name = variant.map_or(stem.clone(), |variant| format!("{stem}.{variant}"));
            let mut options = options(variant, [sources.join("include"), generated.into()])?;
            // Flattening needs the solver's calls inlined. A GPU's driver is better left to do that itself: here
            // each early return would become a flag, which doubles the code and the registers.
            if name.ends_with(".software") || !name.starts_with("solver/") {
                options.set_optimization_level(OptimizationLevel::Performance);
            }
            let (file, binary) = (path.display().to_string(), out.join(format!("spv/{name}.spv")));
            let in_shader = |error: &dyn Display| format!("shader {name}: {error}");
            writeln!(table, "    ({name:?}, include_bytes!({binary:?})),")?;

            let text =
                compiler.preprocess(&source, &file, "main", Some(&options)).map_err(|e| in_shader(&e))?;
            let mut hasher = DefaultHasher::new();
            (TOOLS, &name).hash(&mut hasher);
            text.as_text()
                .lines()
                .filter(|line| !line.starts_with("#line"))
                .for_each(|line| line.hash(&mut hasher));
            let cached = cache.join(format!("{:016x}.spv", hasher.finish()));
            fs::create_dir_all(binary.parent().unwrap_or(out))?;
            if !cached.exists() {
                let spirv = compiler
                    .compile_into_spirv(&source, ShaderKind::Compute, &file, "main", Some(&options))
                    .map_err(|error| in_shader(&error))?;
                let mut words = spirv.as_binary().to_vec();
                if name.ends_with(".software") {
                    words = flatten(&words).map_err(|error| in_shader(&error))?;
                } else {
                    words = without_names(&words).map_err(|error| in_shader(&error))?;
                }
                fs::write(&binary, words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>())?;
                fs::rename(&binary, &cached)?;
            }
            fs::copy(&cached, &binary)?;
        }
    }
    Ok(fs::write(out.join("shaders.rs"), table + "]\n")?)
}

/// The names are a third of a shader that is not optimized.
fn without_names(words: &[u32]) -> Result<Vec<u32>> {
    let mut module = rspirv::dr::load_words(words).map_err(|error| error.to_string())?;
    module.debug_names.clear();
    Ok(module.assemble())
}

fn options(variant: Option<&str>, include_folders: [PathBuf; 2]) -> Result<CompileOptions<'static>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
    options.set_warnings_as_errors();
    for part in variant.into_iter().flat_map(|variant| variant.split('.')) {
        options.add_macro_definition(&part.to_uppercase(), Some("1"));
    }
    options.set_include_callback(move |name, _, includer, _| {
        let beside = Path::new(includer).with_file_name(name);
        let mut candidates =
            [beside].into_iter().chain(include_folders.iter().map(|folder| folder.join(name)));
        let path = candidates.find(|path| path.is_file()).ok_or(format!("no such file: {name}"))?;
        let content = fs::read_to_string(&path).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: path.display().to_string(), content })
    });
    Ok(options)
}

fn find_shaders(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(find_shaders(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "comp") {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}
