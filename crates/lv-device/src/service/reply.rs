//! How a request's cost, or its failure, is written in a message.

use lv_vulkan::{Error, Statistics};

/// The counts that a reply carries. A request in a shared batch is charged a part of each.
pub fn counts(cost: &mut Statistics) -> [&mut u64; 6] {
    let Statistics { submissions, dispatches, barriers, worklist_chain, bytes_up, bytes_down, .. } = cost;
    [submissions, dispatches, barriers, worklist_chain, bytes_up, bytes_down]
}

pub fn encode_cost(mut cost: Statistics) -> Vec<u8> {
    let counts = counts(&mut cost).map(|count| count.to_string()).join(" ");
    let device_ms = cost.device_ms().map(|ms| ms.to_string()).unwrap_or_default();
    format!("{counts} {} {device_ms}\n{}", cost.peak_bytes, cost.device).into()
}

pub fn decode_cost(body: &[u8]) -> Option<Statistics> {
    let (numbers, device) = str::from_utf8(body).ok()?.split_once('\n')?;
    let (mut cost, mut words) = (Statistics::default(), numbers.split(' '));
    for count in counts(&mut cost) {
        *count = words.next()?.parse().ok()?;
    }
    cost.peak_bytes = words.next()?.parse().ok()?;
    cost.stage_ms.extend(words.next()?.parse().ok().map(|ms| ("service", ms)));
    cost.device = device.into();
    Some(cost)
}

/// Only the errors that a compiler treats apart keep their kind.
pub fn encode_error(error: &Error) -> Vec<u8> {
    match error {
        Error::DeviceLost => "l".into(),
        Error::NoValidationLayer => "n".into(),
        Error::Validation(complaint) => format!("v{complaint}").into(),
        other => format!("-{other}").into(),
    }
}

pub fn decode_error(body: &[u8]) -> Error {
    let text = String::from_utf8_lossy(body.get(1..).unwrap_or_default()).into_owned();
    match body.first() {
        Some(b'l') => Error::DeviceLost,
        Some(b'n') => Error::NoValidationLayer,
        Some(b'v') => Error::Validation(text),
        _ => Error::Service(text),
    }
}
