use std::time::Duration;

use lv_settings::DeviceKind;
use lv_vulkan::{Config, DeviceType};

use super::measure::{crossover, sizes};
use super::*;

fn example() -> Calibration {
    let device = |name: &str, device_type, crossover, service_crossover| Calibrated {
        name: name.into(),
        device_type,
        crossover,
        service_crossover,
    };
    Calibration {
        devices: vec![
            device("Big GPU™ 9", DeviceType::Discrete, Crossover::From(250_000), Some(Crossover::From(4000))),
            device("Small GPU", DeviceType::Integrated, Crossover::From(900_000), None),
            device("soft (8 lanes)", DeviceType::Software, Crossover::Never, Some(Crossover::Never)),
        ],
    }
}

#[test]
fn the_crossover_is_above_the_last_loss() {
    let of = |times: &[(u64, u64)]| {
        let measured = |(instructions, &(cpu, vulkan))| Measurement {
            device: String::new(),
            instructions,
            cpu: Duration::from_millis(cpu),
            vulkan: Duration::from_millis(vulkan),
            service: None,
        };
        crossover(&[1000, 2000, 3000].into_iter().zip(times).map(measured).collect::<Vec<_>>())
    };
    assert_eq!(of(&[(10, 25), (20, 25), (30, 15)]), Crossover::From(2250));
    assert_eq!(of(&[(10, 5), (20, 20), (30, 25)]), Crossover::From(2000));
    assert_eq!(of(&[(10, 5), (20, 10), (30, 15)]), Crossover::From(1000));
    assert_eq!(of(&[(10, 5), (20, 10), (30, 31)]), Crossover::Never);
}

#[test]
fn sizes_end_at_the_largest() {
    assert_eq!((sizes(20_000), sizes(0)), (vec![1250, 5000, 20_000], vec![1024]));
}

#[test]
fn the_settings_pick_the_device() {
    let pick = |device, name: &str| {
        let config = Config { device, device_name: Some(name.into()), ..Config::default() };
        example().device(&config).map(|device| device.crossover)
    };
    assert_eq!(pick(DeviceKind::Any, ""), Some(Crossover::From(250_000)));
    assert_eq!(pick(DeviceKind::Gpu, "small"), Some(Crossover::From(900_000)));
    assert_eq!(pick(DeviceKind::Cpu, ""), Some(Crossover::Never));
    assert_eq!(pick(DeviceKind::Cpu, "gpu"), None);
}

#[test]
fn every_truncation_and_changed_bit_is_refused() {
    let text = example().encode();
    assert_eq!(Calibration::decode(&text), Ok(example()));
    let refused = |bytes: &[u8]| Calibration::decode(&String::from_utf8_lossy(bytes)).is_err();
    for index in 0..text.len() {
        assert!(refused(&text.as_bytes()[..index]));
        for bit in 0..8 {
            let mut bytes = text.clone().into_bytes();
            bytes[index] ^= 1 << bit;
            assert!(refused(&bytes), "bit {bit} of byte {index}");
        }
    }
}

#[test]
fn the_file_of_each_release_loads() {
    for (release, service_crossover) in [("487adee", None), ("6b8bf72", Some(Crossover::Never))] {
        let path = format!("{}/../../tests/fixtures/{release}/calibration", env!("CARGO_MANIFEST_DIR"));
        let devices = Calibration::read(path.as_ref()).unwrap().unwrap().devices;
        let (name, device_type) = ("llvmpipe (LLVM 15.0.6, 256 bits)".into(), DeviceType::Software);
        assert_eq!(
            devices,
            [Calibrated { name, device_type, crossover: Crossover::Never, service_crossover }]
        );
    }
}

#[test]
fn a_newer_format_is_named() {
    assert!(
        Calibration::decode("llvm-vulkan calibration 3\nanything").unwrap_err().contains("format 3, newer")
    );
}
