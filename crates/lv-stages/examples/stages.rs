//! A tiny JIT: builds a function, optimizes it in stages, prints its assembly and calls it.
//!
//! `cargo run --release -p lv-stages --example stages`

use lv_stages::inkwell::OptimizationLevel;
use lv_stages::inkwell::context::Context;
use lv_stages::inkwell::module::Module;
use lv_stages::{BoxError, Level, Output, Pipeline, Target};

/// `twice_square(x) = x * x + x * x`, as a naive front end would emit it.
fn front_end(context: &Context) -> Result<Module<'_>, BoxError> {
    let (module, builder, int) = (context.create_module("jit"), context.create_builder(), context.i64_type());
    let function = module.add_function("twice_square", int.fn_type(&[int.into()], false), None);
    builder.position_at_end(context.append_basic_block(function, "entry"));
    let x = function.get_first_param().ok_or("no parameter")?.into_int_value();
    let (left, right) = (builder.build_int_mul(x, x, "left")?, builder.build_int_mul(x, x, "right")?);
    builder.build_return(Some(&builder.build_int_add(left, right, "sum")?))?;
    Ok(module)
}

fn main() -> Result<(), BoxError> {
    let context = Context::create();
    let module = front_end(&context)?;
    let machine = Target::host().cpu("native").machine()?;

    let mut pipeline = Pipeline::new(&machine);
    pipeline
        .add_passes("cheap", "sroa,lv-pipeline")?
        .add_closure("show", |module| {
            println!("{}", module.to_string());
            Ok(())
        })?
        .add_standard("hot", Level::O2)?
        .verify_each(true)
        .on_remark("lv-", |remark| println!("remark: {remark}"));
    println!("{pipeline}");

    // A JIT runs the cheap stage on everything, and the costly one on what proves hot.
    pipeline.run_stages(&module, &["cheap", "show"])?;
    pipeline.run_stages(&module, &["hot"])?;
    println!("{}", String::from_utf8(machine.emit(&module, Output::Assembly)?)?);

    let engine =
        module.create_jit_execution_engine(OptimizationLevel::Less).map_err(|error| error.to_string())?;
    // SAFETY: this is the signature that `front_end` gave the function.
    let answer = unsafe { engine.get_function::<unsafe extern "C" fn(i64) -> i64>("twice_square")?.call(5) };
    println!("twice_square(5) = {answer}");
    Ok(())
}
