//! The library with our code generator. That reads the environment, so this test has a process of its own.

use lv_stages::inkwell::context::Context;
use lv_stages::{Level, Output, Pipeline, Settings, Target, parse_module};

const PROGRAM: &str = "
declare void @use(i32)
define void @count(i32 %end) {
entry:
  br label %loop
loop:
  %at = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %at)
  %next = add i32 %at, 1
  %is_done = icmp eq i32 %next, %end
  br i1 %is_done, label %done, label %loop
done:
  ret void
}";

#[test]
fn the_fast_tiers_module_is_emitted_twice_and_stays_as_it_was() {
    let trace = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("generator.trace");
    std::fs::write(&trace, "").unwrap();
    // SAFETY: this is the only test of its process, and it has started no thread.
    unsafe {
        std::env::set_var("LV_TRACE_FILE", &trace);
        std::env::set_var("LV_VERIFY", "1");
    }
    let generated = || {
        let lines = std::fs::read_to_string(&trace).unwrap();
        lines.lines().filter(|line| line.contains("pass=lv-generate") && line.contains("left=0")).count()
    };
    let (context, machine) = (Context::create(), Target::new("x86_64-linux-gnu").machine().unwrap());
    let module = parse_module(&context, PROGRAM.as_bytes(), "test.ll").unwrap();
    machine.emit(&module, Output::Object).unwrap();
    assert_eq!(generated(), 0);

    let mut pipeline = Pipeline::new(&machine);
    pipeline.settings(Settings::from_pairs([("LV_TIER", "fast")]).unwrap());
    pipeline.add_standard("tier", Level::O1).unwrap().run(&module).unwrap();
    let before = module.to_string();
    let [first, second] = [(); 2].map(|()| machine.emit(&module, Output::Object).unwrap());
    assert!(first.starts_with(b"\x7fELF") && first == second);
    assert_eq!(module.to_string(), before);
    assert_eq!(generated(), if cfg!(feature = "llvm20") { 0 } else { 2 });
}
