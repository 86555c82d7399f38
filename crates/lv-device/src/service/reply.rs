//! How a request's cost, or its failure, is written in a message.

use lv_vulkan::{Error, Statistics};

pub fn encode_cost(cost: &Statistics) -> Vec<u8> {
    let Statistics { device, submissions, dispatches, bytes_up, bytes_down, peak_bytes, .. } = cost;
    let device_ms = cost.device_ms().map(|ms| ms.to_string()).unwrap_or_default();
    format!("{submissions} {dispatches} {bytes_up} {bytes_down} {peak_bytes} {device_ms} {device}").into()
}

pub fn decode_cost(body: &[u8]) -> Option<Statistics> {
    let (mut cost, mut words) = (Statistics::default(), str::from_utf8(body).ok()?.splitn(7, ' '));
    let Statistics { submissions, dispatches, bytes_up, bytes_down, peak_bytes, .. } = &mut cost;
    for count in [submissions, dispatches, bytes_up, bytes_down, peak_bytes] {
        *count = words.next()?.parse().ok()?;
    }
    cost.stage_ms.extend(words.next()?.parse().ok().map(|ms| ("service", ms)));
    cost.device = words.next()?.into();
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
