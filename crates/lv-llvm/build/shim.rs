//! Compiles `shim/*.cpp` into one archive whose references to LLVM are all weak.
//!
//! Weak references let the plugin load into any LLVM, so that it can say that the host is the wrong
//! one. A generated table lists them, and `src/host.rs` checks that the host has each.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use crate::llvm::Llvm;
use crate::{Result, output, setting};

pub fn build(llvm: &Llvm) -> Result<()> {
    println!("cargo::rerun-if-changed=shim");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    crate::border::generate(&out)?;
    let mut build = cc::Build::new();
    build.include(&out).include("shim").cpp(true).opt_level(2).debug(false).warnings(false);
    for flag in llvm.query("--cxxflags")?.split_whitespace() {
        match flag.strip_prefix("-I") {
            Some(directory) => build.flag("-isystem").flag(directory),
            None => build.flag(flag),
        };
    }
    // Not every host has type information: rustc's LLVM is built without.
    build.flags(["-fno-rtti", "-fno-exceptions", "-fvisibility-inlines-hidden", "-Wall"]).flags(&llvm.probes);
    if llvm.query("--assertion-mode")? != "ON" {
        build.define("NDEBUG", None);
    }
    let compiler = build.try_get_compiler()?;

    let mut sources = Vec::new();
    for entry in fs::read_dir("shim")? {
        sources.push(entry?.path());
    }
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    let mut objects = Vec::new();
    for group in sources.chunks(env::var("NUM_JOBS")?.parse()?) {
        let results: Vec<_> = thread::scope(|scope| {
            let jobs: Vec<_> =
                group.iter().map(|source| scope.spawn(|| compile(&compiler, llvm, source, &out))).collect();
            jobs.into_iter().map(|job| job.join().expect("a compile job panicked")).collect()
        });
        objects.extend(results.into_iter().collect::<Result<Vec<_>>>()?);
    }

    let imports = llvm_imports(&objects)?;
    let list = out.join("imports.txt");
    fs::write(&list, imports.iter().map(|name| format!("{name}\n")).collect::<String>())?;
    let objcopy = setting("OBJCOPY").unwrap_or_else(|| "objcopy".to_owned());
    for object in &objects {
        let weak = object.with_extension("weak.o");
        output(Command::new(&objcopy).arg("--weaken-symbols").args([&list, object, &weak]))?;
        build.object(weak);
    }
    let table = out.join("imports.cpp");
    fs::write(&table, import_table(&imports))?;
    let anchor = out.join("anchor.cpp");
    fs::write(&anchor, static_link_anchor(&imports))?;
    Ok(build.files([table, anchor]).try_compile("lv_shim")?)
}

/// Compiles `source` unless its object is up to date: LLVM's headers make each file slow.
fn compile(compiler: &cc::Tool, llvm: &Llvm, source: &Path, out: &Path) -> Result<PathBuf> {
    let object = out.join(source.file_name().unwrap_or_default()).with_extension("o");
    let mut hasher = DefaultHasher::new();
    (compiler.path(), compiler.args(), &llvm.version).hash(&mut hasher);
    hash_with_headers(source, out, &mut BTreeSet::new(), &mut hasher)?;
    let (stamp, fingerprint) = (object.with_extension("stamp"), hasher.finish().to_string());
    if !fs::read_to_string(&stamp).is_ok_and(|old| old == fingerprint) {
        fs::write(&stamp, "")?;
        output(compiler.to_command().arg("-c").arg(source).arg("-o").arg(&object))?;
        fs::write(&stamp, fingerprint)?;
    }
    Ok(object)
}

fn hash_with_headers(
    file: &Path,
    out: &Path,
    seen: &mut BTreeSet<PathBuf>,
    hasher: &mut DefaultHasher,
) -> Result<()> {
    let text = fs::read_to_string(file)?;
    text.hash(hasher);
    for name in text.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next()) {
        for header in [Path::new("shim").join(name), out.join(name)] {
            if header.is_file() && seen.insert(header.clone()) {
                hash_with_headers(&header, out, seen, hasher)?;
            }
        }
    }
    Ok(())
}

/// The symbols of LLVM's that the objects use and do not define.
fn llvm_imports(objects: &[PathBuf]) -> Result<BTreeSet<String>> {
    let nm = setting("NM").unwrap_or_else(|| "nm".to_owned());
    let symbols = |which| -> Result<BTreeSet<String>> {
        let listing = output(Command::new(&nm).args(["--portability", which]).args(objects))?;
        Ok(listing.lines().filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect())
    };
    let mut imports = &symbols("--undefined-only")? - &symbols("--defined-only")?;
    imports.retain(|name| name.starts_with("LLVM") || name.contains("4llvm"));
    Ok(imports)
}

fn import_table(imports: &BTreeSet<String>) -> String {
    let (mut declarations, mut rows) = (String::new(), String::new());
    for (index, name) in imports.iter().enumerate() {
        declarations += &format!("extern char Import{index} __asm__(\"{name}\") __attribute__((weak));\n");
        rows += &format!("  {{&Import{index}, \"{name}\"}},\n");
    }
    format!(
        "{declarations}static const struct {{ const void *volatile Address; const char *Name; }} Imports[] = {{\n\
         {rows}}};\n\
         extern \"C\" const char *lv_shim_missing_import() {{\n\
           for (const auto &Import : Imports) if (!Import.Address) return Import.Name;\n\
           return nullptr;\n\
         }}\n"
    )
}

/// Weak references pull nothing out of LLVM's archives. These strong ones do, for whoever links with
/// `-Wl,-u,lv_static_llvm`; without that flag their object stays out of the link.
fn static_link_anchor(imports: &BTreeSet<String>) -> String {
    let (mut declarations, mut rows) = (String::new(), String::new());
    for (index, name) in imports.iter().enumerate() {
        declarations += &format!("extern char Import{index} __asm__(\"{name}\");\n");
        rows += &format!("  &Import{index},\n");
    }
    format!("{declarations}const void *lv_static_llvm[] = {{\n{rows}}};\n")
}
