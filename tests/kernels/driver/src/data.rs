//! Seeded inputs that look like real ones.

const WORDS: &str = "the of and to in is that for it with as was on be by at this from have not are which \
    River station morning number between government small another through picture London question \
    mountain children development information yesterday window thought 1984 42 international quickly";
const FOREIGN: &str =
    "über café naïve Straße привет мир καλημέρα 日本語 文字 한국어 e\u{301}cole 🙂 👍🏽 señor";

/// A source of inputs, which starts alike for each kernel.
pub struct Random(u64);

impl Random {
    pub(crate) fn seeded() -> Self {
        Self(std::hint::black_box(1))
    }

    /// SplitMix64.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e3779b97f4a7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d049bb133111eb);
        z ^ (z >> 31)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    /// A number of any magnitude.
    pub fn number(&mut self) -> u64 {
        self.bits() >> self.below(64)
    }

    /// From -1 to 1.
    pub fn real(&mut self) -> f64 {
        (self.bits() as i64 >> 11) as f64 / (1u64 << 52) as f64
    }

    pub fn many<T>(&mut self, count: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| make(self)).collect()
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        self.many(count, |r| r.bits() as u8)
    }

    pub fn ints(&mut self, count: usize, limit: usize) -> Vec<u32> {
        self.many(count, |r| r.below(limit) as u32)
    }

    pub fn reals(&mut self, count: usize) -> Vec<f64> {
        self.many(count, Self::real)
    }

    pub fn floats(&mut self, count: usize) -> Vec<f32> {
        self.many(count, |r| r.real() as f32)
    }

    /// The short ones are the most frequent.
    pub fn word(&mut self) -> &'static str {
        static LIST: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| WORDS.split(' ').collect());
        let limit = 1 + self.below(LIST.len());
        LIST[self.below(limit)]
    }

    /// Identifiers, of which few repeat.
    pub fn names(&mut self, count: usize) -> Vec<String> {
        self.many(count, |r| format!("{}_{}{}", r.word(), r.word(), r.below(100)))
    }

    /// At least `size` bytes of what `piece` writes.
    pub fn joined(&mut self, size: usize, mut piece: impl FnMut(&mut Self) -> String) -> String {
        let mut text = String::new();
        while text.len() < size {
            text += &piece(self);
        }
        text
    }

    /// ASCII prose in lines.
    pub fn text(&mut self, size: usize) -> String {
        self.joined(size, |r| r.word().to_owned() + [", ", ".\n"].get(r.below(12)).unwrap_or(&" "))
    }

    /// Prose in which a third of the words are not ASCII.
    pub fn unicode(&mut self, size: usize) -> String {
        let foreign: Vec<&str> = FOREIGN.split(' ').collect();
        self.joined(size, |r| {
            let word = if r.below(3) == 0 { foreign[r.below(foreign.len())] } else { r.word() };
            word.to_owned() + if r.below(12) == 0 { ".\n" } else { " " }
        })
    }

    /// An array of records.
    pub fn json(&mut self, size: usize) -> String {
        let records = self.joined(size, |r| {
            let (id, text, score, tag) = (r.number() >> 32, r.text(40), r.real() * 100.0, r.word());
            let ok = r.below(2) == 0;
            format!(r#"{{"id":{id},"text":{text:?},"score":{score:.3},"tags":["{tag}",null],"ok":{ok}}},"#)
        });
        format!("[{}]", records.trim_end_matches(','))
    }

    pub fn xml(&mut self, size: usize) -> String {
        let items = self.joined(size, |r| {
            let (id, kind, title, body) = (r.below(99999), r.word(), r.word(), r.text(60));
            format!("<item id=\"{id}\" kind=\"{kind}\"><title>{title} &amp; co</title><p>{body}</p></item>\n")
        });
        format!("<list>{items}</list>")
    }

    /// A square of gradients with edges, flat patches and noise.
    pub fn image(&mut self, side: usize, channels: usize) -> Vec<u8> {
        let mut pixels = Vec::new();
        for at in 0..side * side {
            let (x, y) = (at % side, at / side);
            let patch = (x / 24 + y / 40) % 4;
            for channel in 0..channels {
                let shade = if patch == 0 { 200 } else { x * channel / 2 + y + patch * 40 + self.below(6) };
                pixels.push(if channel == 3 { 255 } else { shade as u8 });
            }
        }
        pixels
    }
}
