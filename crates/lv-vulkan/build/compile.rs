//! GLSL to SPIR-V.
//!
//! `shaders/a/b.comp` becomes the shader `a/b`. A line `// variants: wide subgroup` adds `a/b.wide`
//! and `a/b.subgroup`, compiled with `WIDE` or `SUBGROUP` defined; `wide.subgroup` defines both.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use shaderc::{
    CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Compiles each `.comp` file under `sources` into `out/spv`, and lists them in `out/shaders.rs`.
pub fn all(sources: &Path, generated: &Path, out: &Path) -> Result<()> {
    let compiler = Compiler::new()?;
    let binaries = out.join("spv");
    if binaries.exists() {
        fs::remove_dir_all(&binaries)?;
    }
    let mut table = String::from("&[\n");
    for path in find_shaders(sources)? {
        let source = fs::read_to_string(&path)?;
        let stem = path.strip_prefix(sources)?.with_extension("").display().to_string();
        let variants = source.lines().filter_map(|line| line.strip_prefix("// variants:"));
        for variant in [None].into_iter().chain(variants.flat_map(str::split_whitespace).map(Some)) {
            let name = variant.map_or(stem.clone(), |variant| format!("{stem}.{variant}"));
            let options = options(variant, [sources.join("include"), generated.into()])?;
            let file = path.display().to_string();
            let spirv = compiler
                .compile_into_spirv(&source, ShaderKind::Compute, &file, "main", Some(&options))
                .map_err(|error| format!("shader {name}: {error}"))?;
            let binary = binaries.join(format!("{name}.spv"));
            fs::create_dir_all(binary.parent().unwrap_or(&binaries))?;
            fs::write(&binary, spirv.as_binary_u8())?;
            writeln!(table, "    ({name:?}, include_bytes!({binary:?})),")?;
        }
    }
    Ok(fs::write(out.join("shaders.rs"), table + "]\n")?)
}

fn options(variant: Option<&str>, include_folders: [PathBuf; 2]) -> Result<CompileOptions<'static>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
    options.set_optimization_level(OptimizationLevel::Performance);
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
