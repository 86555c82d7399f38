//! The library as its users call it.

use std::cell::RefCell;

use lv_stages::inkwell::context::Context;
use lv_stages::inkwell::module::Module;
use lv_stages::{Error, Level, Machine, Output, Pipeline, RemarkKind, Settings, Target, parse_module};

const PROGRAM: &str = "
define internal i32 @square(i32 %x) {
  %left = mul i32 %x, %x
  %right = mul i32 %x, %x
  %sum = add i32 %left, %right
  ret i32 %sum
}
define i32 @entry(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %z = call i32 @square(i32 %y)
  ret i32 %z
}";

fn load<'ctx>(context: &'ctx Context, text: &str) -> Module<'ctx> {
    parse_module(context, text.as_bytes(), "test.ll").unwrap()
}

fn host() -> Machine {
    Target::host().machine().unwrap()
}

fn count(module: &Module, word: &str) -> usize {
    module.to_string().matches(word).count()
}

#[test]
fn chosen_stages_run_in_the_order_given_and_again() {
    let (context, machine, seen) = (Context::create(), host(), RefCell::new(Vec::new()));
    let module = load(&context, PROGRAM);
    let mut pipeline = Pipeline::new(&machine);
    let look = |module: &Module| {
        seen.borrow_mut().push((count(module, "alloca"), count(module, " mul "), count(module, "@square")));
        Ok(())
    };
    pipeline.add_passes("promote", "sroa").unwrap().add_passes("ours", "lv-cse").unwrap();
    pipeline.add_standard("size", Level::Oz).unwrap().add_closure("look", look).unwrap().verify_each(true);
    // From LLVM 23 on, attributes alone ask for small code.
    let listing = pipeline.to_string().replace("default<O2>", "default<Oz>");
    assert_eq!(listing, "promote: sroa\nours: lv-cse\nsize: default<Oz>\nlook: <closure>\n");

    pipeline.run_stages(&module, &["look", "promote", "look", "ours", "look"]).unwrap();
    pipeline.run(&module).unwrap();
    assert_eq!(*seen.borrow(), [(1, 2, 2), (0, 2, 2), (0, 1, 2), (0, 1, 0)]);
}

#[test]
fn bad_names_are_errors_and_change_nothing() {
    let (context, machine) = (Context::create(), host());
    let module = load(&context, PROGRAM);
    let mut pipeline = Pipeline::new(&machine);
    pipeline.add_passes("promote", "sroa").unwrap();
    let error = pipeline.add_passes("typo", "lv-cse,lv-gvm").err().unwrap();
    assert!(matches!(error, Error::BadPipeline { .. }) && error.to_string().contains("lv-gvm"), "{error}");
    assert!(matches!(pipeline.add_passes("empty", ""), Err(Error::BadPipeline { .. })));
    assert!(matches!(pipeline.add_passes("promote", "sroa"), Err(Error::DuplicateStage(_))));
    let error = pipeline.run_stages(&module, &["promote", "typo"]).unwrap_err();
    assert_eq!(error.to_string(), "there is no stage named 'typo'; the stages are: promote");
    assert_eq!(count(&module, "alloca"), 1);
}

#[test]
fn a_closure_may_fail_panic_or_break_the_module() {
    let (context, machine) = (Context::create(), host());
    let module = load(&context, PROGRAM);
    let mut pipeline = Pipeline::new(&machine);
    pipeline.add_closure("fails", |_| Err("no luck".into())).unwrap();
    pipeline.add_closure("panics", |_| panic!("{} went wrong", 1)).unwrap();
    let open_block = |module: &Module| {
        module.get_context().append_basic_block(module.get_function("entry").unwrap(), "open");
        Ok(())
    };
    pipeline.add_closure("breaks", open_block).unwrap().add_passes("promote", "sroa").unwrap();

    let mut run = |name| pipeline.run_stages(&module, &[name, "promote"]).unwrap_err();
    assert!(matches!(run("fails"), Error::Stage { source, .. } if source.to_string() == "no luck"));
    assert_eq!(run("panics").to_string(), "stage 'panics' panicked: 1 went wrong");
    assert!(run("breaks").to_string().starts_with("invalid IR after stage 'breaks': "));
    assert!(matches!(run("promote"), Error::InvalidIr { after: None, .. }));
    assert!(matches!(machine.emit(&module, Output::Object), Err(Error::InvalidIr { .. })));
}

#[test]
fn a_failure_of_our_passes_comes_back() {
    let (context, machine) = (Context::create(), host());
    let module = load(&context, PROGRAM);
    let settings = Settings::from_pairs([("LV_BACKEND", "vulkan"), ("LV_DEVICE_NAME", "no such device")]);
    let mut pipeline = Pipeline::new(&machine);
    pipeline.add_passes("ours", "lv-cse").unwrap().settings(settings.unwrap());
    let error = pipeline.run(&module).unwrap_err();
    assert!(
        matches!(&error, Error::Stage { source, .. } if source.to_string().contains("no such device")),
        "{error:?}"
    );
    assert_eq!(count(&module, " mul "), 2);
}

#[test]
fn a_failure_after_inlining_leaves_the_module_as_it_was() {
    let (context, machine) = (Context::create(), host());
    let module = load(&context, PROGRAM);
    let before = module.to_string();
    let settings = Settings::from_pairs([("LV_BACKEND", "vulkan"), ("LV_MEMORY_LIMIT_BYTES", "1")]);
    let mut pipeline = Pipeline::new(&machine);
    pipeline.add_passes("ours", "lv-inline(lv-cse)").unwrap().settings(settings.unwrap());
    let error = pipeline.run(&module).unwrap_err();
    assert!(
        matches!(&error, Error::Stage { source, .. } if source.to_string().contains("LV_MEMORY_LIMIT_BYTES")),
        "{error:?}"
    );
    let functions = |text: &str| text[text.find("define").unwrap()..].to_owned();
    assert_eq!(functions(&module.to_string()), functions(&before));
}

#[test]
fn remarks_arrive_by_prefix() {
    let (context, machine) = (Context::create(), host());
    let remarks = |prefix| {
        let mut heard = Vec::new();
        let mut pipeline = Pipeline::new(&machine);
        pipeline
            .add_passes("all", "lv-cse,inline")
            .unwrap()
            .on_remark(prefix, |remark| heard.push(remark.clone()));
        pipeline.run(&load(&context, PROGRAM)).unwrap();
        drop(pipeline);
        heard.into_iter().map(|remark| (remark.pass, remark.function, remark.kind)).collect::<Vec<_>>()
    };
    assert_eq!(remarks("inline"), [("inline".to_owned(), "entry".to_owned(), RemarkKind::Passed)]);
    let ours = ["square", "entry"].map(|name| ("lv-cse".to_owned(), name.to_owned(), RemarkKind::Passed));
    assert_eq!(remarks("lv-"), ours);

    let mut pipeline = Pipeline::new(&machine);
    pipeline.add_passes("inline", "inline").unwrap().on_remark("", |_| panic!("deaf"));
    assert!(matches!(pipeline.run(&load(&context, PROGRAM)), Err(Error::Panic { .. })));
}

#[test]
fn code_is_emitted_for_the_chosen_target() {
    let context = Context::create();
    let module = load(
        &context,
        "define i32 @bits(i32 %x) #0 {\n%n = call i32 @llvm.ctpop.i32(i32 %x)\nret i32 %n\n}\nattributes #0 = { \"target-cpu\"=\"generic\" }",
    );
    let before = module.to_string();
    let assembly = |target: Target| {
        String::from_utf8(target.machine().unwrap().emit(&module, Output::Assembly).unwrap()).unwrap()
    };
    let x86 = Target::new("x86_64-linux-gnu");
    assert!(!assembly(x86.clone()).contains("popcnt"));
    assert!(assembly(x86.clone().cpu("haswell")).contains("popcnt"));
    assert!(assembly(x86.features("+popcnt")).contains("popcnt"));

    let arm = Target::new("aarch64-linux-gnu").machine().unwrap();
    let object = arm.emit(&module, Output::Object).unwrap();
    assert_eq!((&object[..4], object[18]), (&b"\x7fELF"[..], 183));
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("bits é.o");
    arm.emit_to_file(&module, Output::Object, &path).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), object);
    assert!(matches!(arm.emit_to_file(&module, Output::Object, "/dev/full"), Err(Error::File { .. })));
    assert_eq!(module.to_string(), before);
}

#[test]
fn bad_targets_and_bad_assembly_are_errors() {
    let x86 = Target::new("x86_64-linux-gnu");
    for (target, culprit) in [
        (Target::new("abacus"), "abacus"),
        (x86.clone().cpu("pentium9"), "pentium9"),
        (x86.clone().features("+avx2,+avx9"), "+avx9"),
        (x86.clone().features("avx2"), "avx2"),
    ] {
        assert!(target.machine().unwrap_err().to_string().contains(culprit));
    }
    let (context, machine) = (Context::create(), x86.machine().unwrap());
    let foreign = load(&context, "target triple = \"aarch64-linux-gnu\"");
    assert!(matches!(machine.emit(&foreign, Output::Object), Err(Error::Target(_))));
    let module =
        load(&context, "define void @f() {\ncall void asm sideeffect \"bogus\", \"\"()\nret void\n}");
    assert!(
        matches!(machine.emit(&module, Output::Object), Err(Error::Emit(message)) if message.contains("bogus"))
    );
}

#[test]
fn input_errors_name_the_file_and_the_line() {
    let context = Context::create();
    assert!(
        parse_module(&context, format!("\u{feff}{}", PROGRAM.replace('\n', "\r\n")).as_bytes(), "a").is_ok()
    );
    let error = parse_module(&context, b"\ndefine oops", "bad.ll").unwrap_err().to_string();
    assert!(error.starts_with("cannot load bad.ll: line 2:8: expected type"), "{error}");
    let bitcode = load(&context, PROGRAM).write_bitcode_to_memory();
    assert!(parse_module(&context, bitcode.as_slice(), "whole.bc").is_ok());
    assert!(matches!(parse_module(&context, &bitcode.as_slice()[..200], "cut.bc"), Err(Error::Parse { .. })));
    assert!(matches!(lv_stages::read_module(&context, "absent.ll"), Err(Error::File { .. })));
}
