//! The snapshot file: round trips, and every kind of damage.

use std::fs;
use std::path::Path;

use lv_ir::file::{FormatError, Snapshot, VERSION};
use lv_ir::generate::Workload;
use lv_ir::{Request, Stages};

fn snapshot() -> Snapshot {
    Snapshot { request: Request::new(Stages::PIPELINE), functions: Workload::Module.generate(150, 64, 7) }
}

#[test]
fn a_snapshot_comes_back_whole() {
    let empty = Snapshot { functions: Vec::new(), ..snapshot() };
    for snapshot in [snapshot(), empty] {
        assert_eq!(Snapshot::decode(&snapshot.encode()), Ok(snapshot));
    }
}

#[test]
fn snapshots_of_format_1_are_migrated() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/487adee");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let old: Vec<_> = paths.filter(|path| path.extension() == Some("lvsnap".as_ref())).collect();
    assert_eq!(old.len(), 9);
    for path in old {
        let snapshot = Snapshot::load(&path).unwrap();
        assert!(!snapshot.functions.is_empty());
        assert_eq!(Snapshot::decode(&snapshot.encode()), Ok(snapshot));
    }
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    let bytes = snapshot().encode();
    for position in 0..bytes.len() {
        assert!(Snapshot::decode(&bytes[..position]).is_err(), "cut at {position}");
        let mut changed = bytes.clone();
        changed[position] ^= 0x10;
        assert!(Snapshot::decode(&changed).is_err(), "changed at {position}");
    }
}

#[test]
fn a_newer_or_foreign_file_is_named_as_such() {
    let mut bytes = snapshot().encode();
    bytes[8..12].copy_from_slice(&(VERSION + 1).to_le_bytes());
    assert_eq!(Snapshot::decode(&bytes), Err(FormatError::Newer(VERSION + 1)));
    assert_eq!(Snapshot::decode(b"BC\xC0\xDE"), Err(FormatError::Foreign));
}

/// With a matching checksum, only the structural rules stand between the file and a backend.
#[test]
fn a_changed_word_under_a_valid_checksum_is_refused_or_harmless() {
    let bytes = snapshot().encode();
    let body = bytes.len() - 4;
    let mut refused = 0;
    for (position, word) in
        (12..body).step_by(4).flat_map(|at| [0, 1, 77, 1 << 31, u32::MAX].map(|word| (at, word)))
    {
        let mut changed = bytes[..body].to_vec();
        changed[position..position + 4].copy_from_slice(&word.to_le_bytes());
        changed.extend(crc32fast::hash(&changed).to_le_bytes());
        match Snapshot::decode(&changed) {
            Ok(accepted) => assert_eq!(accepted.encode(), changed),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > body / 4, "{refused}");
}
