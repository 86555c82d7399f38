//! `service status` and `service stop`.

use anyhow::Result;
use lv_device::service::{self, Status};
use serde_json::{Value, json};

use crate::cli::ServiceAction;
use crate::output::print;

const NONE_RUNS: &str = "No device service is running. One starts with the next compile that uses Vulkan.\n";

pub fn run(action: &ServiceAction) -> Result<()> {
    match action {
        ServiceAction::Status { json: true } => {
            let services: Vec<_> = service::list()?.into_iter().map(as_json).collect();
            print(format!("{:#}\n", json!({ "running": !services.is_empty(), "services": services })))
        }
        ServiceAction::Status { json: false } => match &service::list()?[..] {
            [] => print(NONE_RUNS),
            services => print(services.iter().map(describe).collect::<Vec<_>>().join("\n")),
        },
        ServiceAction::Stop => match service::stop_all()? {
            0 => print(NONE_RUNS),
            1 => print("Stopped 1 device service.\n"),
            count => print(format!("Stopped {count} device services.\n")),
        },
    }
}

fn as_json(status: Status) -> Value {
    status
        .into_iter()
        .map(|(key, text)| (key, text.parse::<u64>().map_or_else(|_| json!(text), Value::from)))
        .collect()
}

fn describe(status: &Status) -> String {
    let number = |key| status.get(key).and_then(|value| value.parse::<u64>().ok()).unwrap_or(0);
    let mib = |key| number(key) as f64 / f64::from(1 << 20);
    let text = |key| status.get(key).map(String::as_str);
    let head = format!("process   {}\nsocket    {}\n", number("pid"), text("socket").unwrap_or_default());
    let Some(device) = text("device") else {
        return head + "It does not answer; `llvm-vulkan service stop` ends it.\n";
    };
    let lines = [
        format!("device    {device}\n"),
        format!(
            "requests  {}, of which {} failed and {} wait\n",
            number("requests"),
            number("failed"),
            number("waiting")
        ),
        format!(
            "batches   {}, of which {} held several requests\n",
            number("batches"),
            number("shared_batches")
        ),
        format!(
            "memory    {:.1} MiB resident, {:.1} MiB of buffers\n",
            mib("memory_bytes"),
            mib("buffer_bytes")
        ),
    ];
    head + &lines.concat()
}
