use super::*;

fn with(variable: &str, value: &str) -> Result<Settings, SettingsError> {
    Settings::from_pairs([(variable, value)])
}

#[test]
fn empty_means_unset() {
    for entry in Settings::default().listing() {
        assert_eq!(with(entry.variable, "  "), Ok(Settings::default()), "{}", entry.variable);
    }
}

#[test]
fn case_and_spaces_do_not_matter() {
    assert_eq!(with("LV_BACKEND", " VulKan ").unwrap().backend, BackendChoice::Vulkan);
    assert_eq!(with("LV_TRACE", "JSON").unwrap().trace, TraceFormat::Json);
    let points = with("LV_AUTO_INSERT", "Start , LTO").unwrap().auto_insert;
    assert_eq!(points, HookPoints { start: true, lto: true, ..HookPoints::NONE });
    for (on, off) in [("1", "0"), ("True", "FALSE"), ("on", "off"), ("yes", "no")] {
        assert!(with("LV_VERIFY", on).unwrap().verify);
        assert_eq!(with("LV_SERVICE", on).unwrap().service, Some(ServiceUse::On));
        assert_eq!(with("LV_SERVICE", off).unwrap().service, Some(ServiceUse::Off));
        assert!(!with("LV_FAST_PATHS", off).unwrap().fast_paths);
        assert_eq!(with("LV_AUTO_INSERT", on).unwrap().auto_insert, HookPoints::ALL);
        assert_eq!(with("LV_REPLACE", on).unwrap().replace, StockPasses::RECOMMENDED);
    }
}

#[test]
fn a_bad_value_names_the_variable_and_what_it_accepts() {
    for (variable, value, accepts) in [
        ("LV_BACKEND", "cuda", "cpu, vulkan or auto"),
        ("LV_THREADS", "0", "1 or more"),
        ("LV_MIN_ITEMS", "-1", "whole number"),
        ("LV_FOLD_MAX_ROUNDS", "4294967296", "4294967295"),
        ("LV_AUTO_INSERT", "start,,last", "start, early"),
        ("LV_REPLACE", "licm", "sccp"),
        ("LV_TIER", "slow", "fast"),
        ("LV_GENERATOR", "ours", "lv or llvm"),
        ("LV_VERIFY", "2", "1 or 0"),
        ("LV_SERVICE", "maybe", "1 or 0"),
    ] {
        let message = with(variable, value).unwrap_err().to_string();
        assert!([variable, value, accepts].iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn a_trace_file_turns_the_trace_on_unless_it_is_turned_off() {
    assert_eq!(with("LV_TRACE_FILE", "t").unwrap().trace, TraceFormat::Text);
    let off = Settings::from_pairs([("LV_TRACE", "0"), ("LV_TRACE_FILE", "t")]).unwrap();
    assert_eq!(off.trace, TraceFormat::Off);
}

#[test]
fn parameters_win() {
    let mut settings = Settings::from_pairs([("LV_BACKEND", "vulkan"), ("LV_CONSERVATIVE", "1")]).unwrap();
    settings.apply_parameters("backend=cpu; verify;no-conservative;hash-bits=0").unwrap();
    assert_eq!(settings, Settings { verify: true, hash_bits: 0, ..Settings::default() });
}

#[test]
fn a_bad_parameter_is_named_and_changes_nothing() {
    for (text, named) in [
        ("verify;speed=9", "'speed'"),
        ("verify;backend", "'backend'"),
        ("verify;no-backend", "'no-backend'"),
        ("verify;hash-bits=33", "'hash-bits'"),
    ] {
        let mut settings = Settings::default();
        let message = settings.apply_parameters(text).unwrap_err().to_string();
        assert!(message.contains(named), "{message}");
        assert_eq!(settings, Settings::default());
    }
}

#[test]
fn every_tier_and_stock_pass_reaches_its_field() {
    for &tier in TierChoice::ALL {
        assert_eq!(with("LV_TIER", tier.name()).unwrap().tier, Some(tier));
    }
    let replaced = with("LV_REPLACE", "DSE, jump-threading,gvn").unwrap().replace;
    assert!(replaced.iter().eq([StockPass::Gvn, StockPass::JumpThreading, StockPass::Dse]));
}

#[test]
fn the_listing_reads_back() {
    let pairs =
        [("LV_REPLACE", "gvn,sccp"), ("LV_AUTO_INSERT", "1"), ("LV_THREADS", "3"), ("LV_TIER", "fast")];
    let settings = Settings::from_pairs(pairs).unwrap();
    let listing = settings.listing();
    assert_eq!(listing.iter().filter(|entry| !entry.is_default).count(), pairs.len());
    assert_eq!(
        Settings::from_pairs(listing.iter().map(|entry| (entry.variable, &*entry.value))),
        Ok(settings)
    );
}
