//! One `z3` process, which answers one question after another.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

pub enum Answer {
    /// With its text.
    Model(String),
    NoModel,
    GaveUp,
}

pub struct Solver {
    process: Child,
    answers: BufReader<ChildStdout>,
}

/// The effort for z3's general search, which answers most questions at once.
const GLANCE: u64 = 30_000;

impl Solver {
    pub fn new() -> Self {
        let mut process =
            (Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
                .expect("the proofs need z3: run scripts/setup");
        let answers = BufReader::new(process.stdout.take().expect("a pipe"));
        Self { process, answers }
    }

    /// All that z3 prints for `script`.
    fn ask(&mut self, script: &str) -> String {
        let questions = self.process.stdin.as_mut().expect("a pipe");
        questions.write_all(format!("{script}\n(echo \"end\")\n").as_bytes()).expect("z3 has ended");
        let mut text = String::new();
        while !text.ends_with("end\n") {
            assert!(self.answers.read_line(&mut text).expect("a pipe") > 0, "z3 has ended: {text}");
        }
        text.trim_end_matches("end\n").trim().to_owned()
    }

    /// `effort` bounds the question in z3's own steps, so a busy machine gives the same answers.
    pub fn solve(&mut self, script: &str, is_quantified: bool, effort: u64) -> Answer {
        match self.attempt(script, "smt", GLANCE) {
            Answer::GaveUp => {
                self.attempt(script, if is_quantified { "smt" } else { "bit-blast sat" }, effort)
            }
            answer => answer,
        }
    }

    fn attempt(&mut self, script: &str, tactic: &str, effort: u64) -> Answer {
        let check = format!("(check-sat-using (then (using-params simplify :som true) {tactic}))");
        let limited = format!("(set-option :rlimit {effort}) {check} (set-option :rlimit 0)");
        let answer = match &*self.ask(&format!("(push)\n{script}{limited}")) {
            "sat" => Answer::Model(readable(&self.ask("(get-model)"))),
            "unsat" => Answer::NoModel,
            "unknown" => Answer::GaveUp,
            error => panic!("z3 says {error} about\n{script}"),
        };
        // Nothing waits for this, which halves the turns that the two processes take.
        self.process.stdin.as_mut().expect("a pipe").write_all(b"(pop)").expect("z3 has ended");
        answer
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// `name = value` for each variable of a model, but for those that are false.
fn readable(model: &str) -> String {
    let entries = model.split("(define-fun ").skip(1).filter_map(|entry| {
        let (name, value) = (entry.split_once(" () ")?.0, entry.trim_end_matches([')', '\n', ' ']));
        let value = value.split_whitespace().last().filter(|&value| value != "false")?;
        Some(format!("{} = {value}", name.trim_matches('|')))
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    entries.join(", ")
}
