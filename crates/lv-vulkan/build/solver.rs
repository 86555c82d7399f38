//! The generated half of the solver's shaders: the rules in GLSL, and where their tables lie.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use lv_glsl::{Field, Program};
use lv_rewrites::Asker;

#[path = "../src/solver/tables.rs"]
#[allow(dead_code, reason = "sizes and lifetimes matter only to the host")]
mod tables;

use tables::{Heap, SHARED_NUMBERS, TABLES, Table};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Writes the headers that `sources/solver` includes to `generated`, and the records' sizes to `out`.
pub fn generate(sources: &Path, generated: &Path, out: &Path) -> Result<()> {
    let mut program = read_rules(&sources.join("../crates"))?;
    let fields = program.fields()?;
    for table in TABLES.iter().filter(|table| words_of(&fields, table.name).is_none()) {
        program.add_table(table.name)?;
    }
    let (sources, generated) = (sources.join("solver"), generated.join("solver"));
    fs::create_dir_all(&generated)?;
    fs::write(generated.join("tables.glsl"), table_macros(&fields)?)?;
    let words = TABLES.map(|table| stride(&fields, &table));
    fs::write(out.join("record_words.rs"), format!("{words:?}"))?;

    for entry in fs::read_dir(&sources)? {
        let path = entry?.path();
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".comp")) else {
            continue;
        };
        let shader = fs::read_to_string(&path)?;
        let included = shader.lines().filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"'));
        let headers: String =
            included.filter_map(|name| fs::read_to_string(sources.join(name)).ok()).collect();
        let rules = program.link(&(headers + &shader))?;
        fs::write(generated.join(format!("{name}.rules.glsl")), enter_function(&fields, &rules)? + &rules)?;
    }
    // The library's batch evaluation shares the integer rules.
    let evaluate = fs::read_to_string(sources.join("../library/evaluate.comp"))?;
    Ok(fs::write(generated.join("../evaluate.rules.glsl"), program.link(&evaluate)?)?)
}

fn read_rules(crates: &Path) -> Result<Program> {
    let rules = crates.join("lv-rules/src");
    println!("cargo::rerun-if-changed={}", rules.display());
    let mut files = ["ids", "op", "reasons", "records", "traits"]
        .map(|name| crates.join(format!("lv-ir/src/{name}.rs")))
        .to_vec();
    for entry in fs::read_dir(rules)? {
        files.push(entry?.path());
    }
    let hosts_own = ["host.rs", "reading.rs", "tiles.rs"];
    files.retain(|file| file.is_file() && !hosts_own.iter().any(|name| file.ends_with(name)));
    files.sort();
    let mut program = Program::new("Work");
    for file in files {
        println!("cargo::rerun-if-changed={}", file.display());
        program.add(&file.display().to_string(), &fs::read_to_string(&file)?)?;
    }
    program.add("folds.rs", &lv_rewrites::folds(&lv_rewrites::parse(lv_rewrites::TABLE)?)?)?;
    program.add("matcher.rs", &lv_rewrites::matcher(&lv_rewrites::table()?, Asker::Device)?)?;
    program.add("selector.rs", &lv_rewrites::selector(&lv_rewrites::patterns()?, "Work")?)?;
    Ok(program)
}

fn words_of(fields: &[Field], name: &str) -> Option<usize> {
    fields.iter().find(|field| field.name == name).map(|field| field.words as usize)
}

fn parameter_words(fields: &[Field], name: &str) -> Result<usize> {
    Ok(words_of(fields, name).ok_or(format!("`Work` has no field `{name}`"))?)
}

/// Reads the words of a directory entry that `rules` need: the tables' bases, the function's place in the batch,
/// and its shape.
fn enter_function(fields: &[Field], rules: &str) -> Result<String> {
    let is_used = |name: &str| {
        ["LOAD", "STORE", "ATOMIC", "CLAIM"].iter().any(|verb| rules.contains(&format!("{name}_{verb}(")))
    };
    let bases = TABLES.iter().map(|table| is_used(table.name).then(|| format!("{}_base", table.name)));
    let place = tables::PLACE_WORDS.map(|name| Some(format!("function_{name}")));
    let shape = (0..parameter_words(fields, "shape")?)
        .map(|word| rules.contains(&format!("shape_LOAD({word})")).then(|| format!("shape[{word}]")));
    let entry: Vec<_> = bases.chain(place).chain(shape).collect();
    let stride = entry.len().next_multiple_of(4);
    let mut text = "void enter_function(uint number) {\n    function_number = number;\n".to_owned();
    for (word, name) in entry.iter().enumerate().filter_map(|(word, name)| Some((word, name.as_ref()?))) {
        writeln!(
            text,
            "    {name} = RECORD_LOAD(FIELD(input_heap, input_quads), 0u, number, {stride}u, {word});"
        )?;
    }
    Ok(text + "}\n")
}

fn table_macros(fields: &[Field]) -> Result<String> {
    if let Some(field) =
        fields.iter().find(|field| field.is_table && !TABLES.iter().any(|t| t.name == field.name))
    {
        return Err(format!("add the table `{}` to lv-vulkan/src/solver/tables.rs", field.name).into());
    }
    let mut text = format!("const uint REQUEST_WORDS = {}u;\n", parameter_words(fields, "request")?);
    for (name, value) in SHARED_NUMBERS {
        writeln!(text, "const uint {name} = {value}u;")?;
    }

    let mut entry: Vec<_> = TABLES.iter().map(|table| format!("{}_base", table.name)).collect();
    entry.extend(tables::PLACE_WORDS.map(|name| format!("function_{name}")));
    writeln!(
        text,
        "uint function_number, {}, shape[{}];",
        entry.join(", "),
        parameter_words(fields, "shape")?
    )?;
    writeln!(text, "#define shape_LOAD(word) shape[word]")?;

    for (index, table) in TABLES.iter().enumerate() {
        text += &macros_of(index, table, stride(fields, table))?;
    }
    Ok(text)
}

/// Records are padded to whole quads, except for those that the host copies in as they are.
fn stride(fields: &[Field], table: &Table) -> usize {
    let words = words_of(fields, table.name).unwrap_or(1);
    if words < 3 || table.heap == Heap::Input { words } else { words.next_multiple_of(4) }
}

fn macros_of(index: usize, table: &Table, stride: usize) -> Result<String> {
    const MOST_STRIDE: usize = 64;
    let (name, heap) = (table.name, format!("{:?}_heap", table.heap).to_lowercase());
    let access = if table.heap == Heap::Input { "readonly" } else { "coherent" };
    let mut text = String::new();
    for word in 0..stride {
        let (binding, class) = (table.heap as usize, (1 + index) * MOST_STRIDE + word);
        writeln!(text, "FIELD_VIEWS({binding}, {class}, {access}, {name}_word{word}, {name}_quad{word})")?;
    }
    let at = format!("FIELD({heap}, {name}_word##word), {name}_base + index * {stride}u + word");
    let quads = format!("FIELD({heap}, {name}_quad##word), {name}_base, index, {stride}u, word");
    let load =
        if stride.is_multiple_of(4) { format!("RECORD_LOAD({quads})") } else { format!("HEAP_LOAD({at})") };
    writeln!(text, "#define {name}_LOAD(index, word) {load}")?;
    writeln!(text, "#define {name}_STORE(index, word, value) HEAP_STORE({at}, value)")?;
    writeln!(text, "#define {name}_ATOMIC(kind, index, word, value) HEAP_ATOMIC(kind, {at}, value)")?;
    writeln!(text, "#define {name}_CLAIM(index, word, old, value) HEAP_CLAIM({at}, old, value)")?;
    // A table starts where the first function's part does.
    let start = format!("HEAP_LOAD(input_heap, {index}u)");
    writeln!(
        text,
        "#define {name}_ITEM(item, word) RECORD_LOAD(FIELD({heap}, {name}_quad0), {start}, item, 4u, word)"
    )?;
    let at = format!("FIELD({heap}, {name}_word0), {start} + (word)");
    writeln!(text, "#define {name}_BATCH_LOAD(word) HEAP_LOAD({at})")?;
    writeln!(text, "#define {name}_BATCH_STORE(word, value) HEAP_STORE({at}, value)")?;
    Ok(text)
}
