//! The values that settings take, each with its spelling.

use std::fmt;

/// Declares an enum whose variants are spelled as keywords.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The value's spelling.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The value with this spelling, in any case.
            pub fn from_name(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(text))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(self.name())
            }
        }
    };
}

keywords! {
    /// Where the work is asked to run.
    BackendChoice {
        /// On the CPU; the Vulkan loader is never loaded.
        Cpu = "cpu",
        /// On a Vulkan device, with no fallback.
        Vulkan = "vulkan",
        /// On whichever should be faster for the batch.
        Auto = "auto",
    }
}

keywords! {
    /// Which Vulkan devices are acceptable.
    DeviceKind {
        /// Any device, a discrete GPU first.
        Any = "any",
        /// No software device.
        Gpu = "gpu",
        /// Software devices only.
        Cpu = "cpu",
    }
}

keywords! {
    /// Whether the passes' Vulkan work goes to the user's device service.
    #[non_exhaustive]
    ServiceUse {
        /// No: the device lives in this process.
        Off = "0",
        /// Yes, and it is an error if none can start.
        On = "1",
        /// Where one can start.
        Auto = "auto",
    }
}

keywords! {
    /// How pass runs are reported.
    TraceFormat {
        /// Not at all.
        Off = "0",
        /// One `lv-trace key=value ...` line each.
        Text = "1",
        /// One JSON object a line.
        Json = "json",
    }
}

keywords! {
    /// Which pipeline takes the place of the host's.
    #[non_exhaustive]
    TierChoice {
        /// The shortest compile that gives usable code.
        Fast = "fast",
        /// Code as good as `-O2`'s.
        Release = "release",
        /// By the level of each file: fast up to `-O1`, release above, and off for size.
        Auto = "auto",
        /// None: the plain compiler.
        Off = "off",
        /// The fast tier with stock passes for ours, to measure our share of the gain.
        FastStock = "fast-stock",
        /// The same for the release tier.
        ReleaseStock = "release-stock",
    }
}

keywords! {
    /// Whose code generator runs.
    GeneratorChoice {
        /// Ours, for every function that it can take.
        Lv = "lv",
        /// LLVM's, for all.
        Llvm = "llvm",
    }
}

keywords! {
    /// A pass of LLVM's that one of ours can stand in for.
    #[non_exhaustive]
    StockPass {
        /// Stands for `lv-fold`.
        Sccp = "sccp",
        /// Stands for `lv-fold`, which `lv-combine` follows inside `lv(...)`.
        InstCombine = "instcombine",
        /// Stands for `lv-cse`.
        EarlyCse = "early-cse",
        /// Stands for `lv-cfg`.
        SimplifyCfg = "simplifycfg",
        /// Stands for `lv-gvn`.
        Gvn = "gvn",
        /// Stands for `lv-dce`.
        Dce = "dce",
        /// Stands for `lv-dce`.
        Adce = "adce",
        /// Stands for `lv-thread`.
        JumpThreading = "jump-threading",
        /// Stands for `lv-dse`.
        Dse = "dse",
    }
}

/// A set of [`StockPass`]es.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StockPasses(u16);

impl StockPasses {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// What `LV_REPLACE=1` means.
    pub const RECOMMENDED: Self =
        Self::NONE.with(StockPass::Sccp).with(StockPass::Gvn).with(StockPass::Dce).with(StockPass::Adce);

    /// This set and `pass`.
    pub const fn with(self, pass: StockPass) -> Self {
        Self(self.0 | 1 << pass as u8)
    }

    /// Whether `pass` is in the set.
    pub fn contains(self, pass: StockPass) -> bool {
        self.with(pass) == self
    }

    /// Whether the set is empty.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// The set's members.
    pub fn iter(self) -> impl Iterator<Item = StockPass> {
        StockPass::ALL.iter().copied().filter(move |&pass| self.contains(pass))
    }

    /// Their names.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(StockPass::name)
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        match parse_switch(text) {
            Some(on) => Some(if on { Self::RECOMMENDED } else { Self::NONE }),
            None => list(text).try_fold(Self::NONE, |set, name| Some(set.with(StockPass::from_name(name)?))),
        }
    }
}

impl fmt::Display for StockPasses {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.names().collect::<Vec<_>>().join(","))
    }
}

/// The places in the host's pipeline where `lv-pipeline` is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HookPoints {
    /// At the pipeline's start.
    pub start: bool,
    /// After early simplification.
    pub early: bool,
    /// After the last optimization.
    pub last: bool,
    /// At link time, in full and thin LTO.
    pub lto: bool,
}

impl HookPoints {
    /// Nowhere.
    pub const NONE: Self = Self { start: false, early: false, last: false, lto: false };
    /// Everywhere.
    pub const ALL: Self = Self { start: true, early: true, last: true, lto: true };

    fn named(&mut self) -> [(&'static str, &mut bool); 4] {
        [
            ("start", &mut self.start),
            ("early", &mut self.early),
            ("last", &mut self.last),
            ("lto", &mut self.lto),
        ]
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Some(on) = parse_switch(text) {
            return Some(if on { Self::ALL } else { Self::NONE });
        }
        let mut points = Self::NONE;
        for name in list(text) {
            *points.named().into_iter().find(|point| point.0.eq_ignore_ascii_case(name))?.1 = true;
        }
        Some(points)
    }
}

impl fmt::Display for HookPoints {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut points = *self;
        let names: Vec<_> =
            points.named().into_iter().filter(|point| *point.1).map(|point| point.0).collect();
        if names.is_empty() { out.pad("0") } else { out.pad(&names.join(",")) }
    }
}

fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim)
}

pub(crate) fn parse_switch(text: &str) -> Option<bool> {
    let among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if among(["1", "true", "on", "yes"]) {
        Some(true)
    } else {
        among(["0", "false", "off", "no"]).then_some(false)
    }
}
