//! The table, and the tier that it speaks for.

use anyhow::Result;
use lv_tier::TierChoice;
use serde_json::{Value, json};

use super::row::{Costs, MARGIN, Row, Times};

/// Starting a process varies by some milliseconds, so a shorter delay is no reason for doubt.
const LEAST_DELAY: f64 = 0.01;
/// How many times the rounds that were asked for are added to settle a doubt.
const MORE_ROUNDS: usize = 2;

/// The rows, of which the first is the plain compiler's.
pub struct Report(Vec<Row>);

impl Report {
    /// Has `measure` add so many rounds to the rows, and more if the advice hangs on a run that looks slower.
    pub fn gather(rounds: usize, mut measure: impl FnMut(&mut [Row], usize) -> Result<()>) -> Result<Self> {
        let mut report = Self([TierChoice::Off, TierChoice::Fast, TierChoice::Release].map(Row::new).into());
        measure(&mut report.0, rounds)?;
        if let Some(row) = report.doubted() {
            let more = MORE_ROUNDS * rounds;
            eprintln!("The {} tier's program looks slower, so {more} more rounds follow.", row.title());
            measure(&mut report.0, more)?;
        }
        Ok(report)
    }

    fn plain(&self) -> &Row {
        &self.0[0]
    }

    /// Whether a row's runs printed what the plain build's did. Unknown if those differ among themselves.
    fn agrees(&self, row: &Row) -> Option<bool> {
        let expected = self.plain().outputs.first().filter(|_| !row.outputs.is_empty())?;
        let all_print_it = |row: &Row| row.outputs.iter().all(|output| output == expected);
        all_print_it(self.plain()).then(|| all_print_it(row))
    }

    /// The same for all rows. Short of a difference, it is unknown if a tier failed.
    fn all_agree(&self) -> Option<bool> {
        if self.0.iter().any(|row| self.agrees(row) == Some(false)) {
            return Some(false);
        }
        self.agrees(self.plain()).filter(|_| self.0.iter().all(|row| row.failure.is_none()))
    }

    fn fault(&self, row: &Row) -> Option<String> {
        let differs = (self.agrees(row) == Some(false)).then_some("the program prints something else");
        row.failure.as_deref().or(differs).map(|fault| format!("in the {} tier, {fault}", row.title()))
    }

    /// What went wrong in the tiers.
    pub fn faults(&self) -> Vec<String> {
        self.0.iter().filter_map(|row| self.fault(row)).collect()
    }

    /// Whether a row's program takes longer, on either clock, be that within the noise or not.
    fn looks_slower(&self, row: &Row) -> bool {
        let is_longer = |own: &Times, plain: &Times| {
            let medians = own.median().zip(plain.median());
            medians.is_some_and(|(own, plain)| own - plain > (plain * MARGIN).max(LEAST_DELAY))
        };
        is_longer(&row.run.wall, &self.plain().run.wall) || is_longer(&row.run.cpu, &self.plain().run.cpu)
    }

    fn gains(&self, row: &Row) -> bool {
        let plain = self.plain();
        row.build.wall.is_less_than(&plain.build.wall) || row.run.wall.is_less_than(&plain.run.wall)
    }

    fn sound_tiers(&self) -> impl Iterator<Item = &Row> {
        self.0[1..].iter().filter(|row| self.fault(row).is_none())
    }

    /// The tier with a slower run that is recommended, or would be but for that.
    fn doubted(&self) -> Option<&Row> {
        match self.recommended() {
            Some(row) => Some(row).filter(|row| self.looks_slower(row)),
            None => self.sound_tiers().find(|row| {
                self.gains(row)
                    && self.looks_slower(row)
                    && !self.plain().run.wall.is_less_than(&row.run.wall)
            }),
        }
    }

    /// Of the tiers that gain something, the quickest of those that lose nothing, or else of those that
    /// gain more than they lose. A run that only looks slower counts as a loss.
    fn recommended(&self) -> Option<&Row> {
        let plain = self.plain();
        let loses = |row: &Row| {
            plain.build.wall.is_less_than(&row.build.wall)
                || plain.run.wall.is_less_than(&row.run.wall)
                || self.looks_slower(row)
        };
        let is_worth_it =
            |row: &&Row| if loses(row) { row.total.is_less_than(&plain.total) } else { self.gains(row) };
        let rank = |row: &&Row| (loses(row), row.total.median().map(|median| (median * 1e6) as u64));
        self.sound_tiers().filter(is_worth_it).min_by_key(rank)
    }

    fn advice(&self) -> String {
        let Some(row) = self.recommended() else {
            return "No tier is recommended: none gains more than the noise, or more than it loses.".into();
        };
        let plain = self.plain();
        let share = |own: &Times, plain: &Times, of: &str| {
            let caveat = if is_noise(own, plain) { " (within the noise)" } else { "" };
            ratio(own, plain).map(|ratio| format!("{:.0}% of the {of}{caveat}", ratio * 100.0))
        };
        let build = share(&row.build.wall, &plain.build.wall, "time").unwrap_or_default();
        let run = share(&row.run.wall, &plain.run.wall, "time");
        if !self.looks_slower(row) {
            let run = run.map(|run| format!(", and the run {run}")).unwrap_or_default();
            return format!("Recommended: --tier {}. The build takes {build}{run}.", row.title());
        }
        let (run, cpu) =
            (run.unwrap_or_default(), share(&row.run.cpu, &plain.run.cpu, "CPU time").unwrap_or_default());
        format!(
            "Recommended if you build as often as you run: --tier {}. The build takes {build}.\n\
             But the program is slower: it takes {run}, and {cpu}.",
            row.title()
        )
    }

    pub fn to_text(&self) -> String {
        let plain = self.plain();
        let cells = |own: &Costs, plain: &Costs| {
            let share = |own: &Times, plain: &Times| {
                let mark = if !std::ptr::eq(own, plain) && is_noise(own, plain) { "~" } else { "" };
                ratio(own, plain).map(|ratio| format!("{mark}{ratio:.2}×")).unwrap_or_default()
            };
            let seconds = |median: f64| format!("{median:.0$} s", if median < 10.0 { 3 } else { 1 });
            let Some(([least, median, greatest], cpu)) = own.wall.summary().zip(own.cpu.median()) else {
                return [String::new(), String::new()];
            };
            let spread = format!("±{:.0}%", (greatest - least) / median * 50.0);
            [
                format!("{} {spread:<4} {:>6}", seconds(median), share(&own.wall, &plain.wall)),
                format!("{} {:>6}", seconds(cpu), share(&own.cpu, &plain.cpu)),
            ]
        };
        let line = |[tier, build, build_cpu, run, run_cpu, output]: [&str; 6]| {
            format!("{tier:<7}{build:>21}{build_cpu:>17}{run:>24}{run_cpu:>17}  {output}")
                .trim_end()
                .to_owned()
                + "\n"
        };
        let [run, cpu, output] = if plain.outputs.is_empty() { [""; 3] } else { ["run", "CPU", "output"] };
        let mut text = line(["", "build", "CPU", run, cpu, output]);
        for row in &self.0 {
            let output = match (&row.failure, self.agrees(row)) {
                (Some(_), _) => "FAILED",
                (_, Some(false)) => "DIFFERS",
                (_, Some(true)) if row.tier != plain.tier => "same",
                _ => "",
            };
            let ([build, build_cpu], [run, run_cpu]) =
                (cells(&row.build, &plain.build), cells(&row.run, &plain.run));
            text += &line([row.title(), &build, &build_cpu, &run, &run_cpu, output]);
        }
        let outputs = match self.all_agree() {
            Some(true) => "The outputs agree.",
            Some(false) => "The outputs do not agree.",
            None if plain.outputs.is_empty() => "Without --run, the program's speed and output are unknown.",
            None if self.agrees(plain).is_some() => "The builds that worked print the same.",
            None => "The outputs cannot be compared: the plain build's differs from run to run.",
        };
        let (rounds, advice) = (plain.rounds(), self.advice());
        format!(
            "{text}\nMedians of {rounds} rounds, ± half of the range; ~ is within the noise. {outputs}\n{advice}\n"
        )
    }

    pub fn to_json(&self) -> Value {
        let times = |times: &Times| {
            times.summary().map(|[min, median, max]| json!({ "min": min, "median": median, "max": max }))
        };
        let noise = |own: &Times, plain: &Times| own.median().map(|_| is_noise(own, plain));
        let plain = self.plain();
        let row = |row: &Row| {
            json!({
                "tier": row.tier.name(),
                "build_seconds": times(&row.build.wall),
                "build_cpu_seconds": times(&row.build.cpu),
                "run_seconds": times(&row.run.wall),
                "run_cpu_seconds": times(&row.run.cpu),
                "within_noise": (row.tier != plain.tier).then(|| json!({
                    "build": noise(&row.build.wall, &plain.build.wall),
                    "build_cpu": noise(&row.build.cpu, &plain.build.cpu),
                    "run": noise(&row.run.wall, &plain.run.wall),
                    "run_cpu": noise(&row.run.cpu, &plain.run.cpu),
                })),
                "output_agrees": self.agrees(row),
                "error": row.failure,
            })
        };
        json!({
            "version": 1,
            "rounds": plain.rounds(),
            "rows": self.0.iter().map(row).collect::<Value>(),
            "outputs_agree": self.all_agree(),
            "recommended": self.recommended().map(Row::title),
            "advice": self.advice(),
        })
    }
}

fn ratio(own: &Times, plain: &Times) -> Option<f64> {
    Some(own.median()? / plain.median().filter(|&seconds| seconds > 0.0)?)
}

fn is_noise(own: &Times, plain: &Times) -> bool {
    !own.is_less_than(plain) && !plain.is_less_than(own)
}

#[cfg(test)]
mod tests {
    use super::super::row::Cost;
    use super::*;

    fn cost(seconds: f64) -> Cost {
        Cost { wall: seconds, cpu: seconds }
    }

    /// The fast tier is no quicker than plain. The release tier builds in half the time, and runs as given.
    fn gathered(plain: [f64; 9], release: [Cost; 9]) -> Result<Report> {
        Report::gather(3, |rows, rounds| {
            for round in rows[0].rounds()..rows[0].rounds() + rounds {
                let costs = [(2.0, cost(plain[round])), (2.0, cost(plain[round])), (1.0, release[round])];
                for (row, (build, run)) in rows.iter_mut().zip(costs) {
                    row.add(cost(build), Some((run, String::new())));
                }
            }
            Ok(())
        })
    }

    #[test]
    fn a_run_that_looks_slower_gets_more_rounds_which_decide() -> Result<()> {
        let plain = [10.0, 14.0, 10.1, 10.2, 10.0, 9.9, 10.1, 10.0, 10.2];
        let verdict = |release| {
            let report = gathered(plain, release)?;
            anyhow::Ok((report.plain().rounds(), report.recommended().map(Row::title)))
        };
        assert_eq!(verdict(plain.map(cost))?, (3, Some("release")));
        let unlucky = [13.7, 13.8, 10.0, 10.1, 10.0, 10.2, 9.9, 10.1, 10.0];
        assert_eq!(verdict(unlucky.map(cost))?, (9, Some("release")));
        let slower = [13.7, 13.8, 10.0, 13.6, 13.7, 13.9, 13.5, 13.7, 13.8];
        assert_eq!(verdict(slower.map(cost))?, (9, None));
        assert_eq!(verdict(plain.map(|wall| Cost { wall, cpu: 14.0 }))?.0, 9);
        Ok(())
    }

    #[test]
    fn a_slower_program_is_spelled_out_and_noise_is_marked() -> Result<()> {
        let report = gathered([1.0; 9], [cost(1.37); 9])?;
        let text = report.to_text();
        assert!(
            text.contains("But the program is slower: it takes 137% of the time, and 137% of the CPU"),
            "{text}"
        );
        let marks: Vec<_> = text.lines().take(4).map(|line| line.matches('~').count()).collect();
        assert_eq!((marks, report.plain().rounds()), (vec![0, 0, 4, 0], 9));
        assert_eq!(report.to_json()["rows"][1]["within_noise"]["run_cpu"], true);
        Ok(())
    }

    /// Each row is its seconds of building and of running. A second round takes 4% longer.
    fn report(rows: [(f64, f64, &str); 3]) -> Report {
        let row = |(tier, (build, run, output)): (TierChoice, (f64, f64, &str))| {
            let mut row = Row::new(tier);
            for noise in [1.04, 1.0] {
                row.add(cost(build * noise), Some((cost(run * noise), output.to_owned())));
            }
            row
        };
        Report(
            [TierChoice::Off, TierChoice::Fast, TierChoice::Release].into_iter().zip(rows).map(row).collect(),
        )
    }

    fn recommended(rows: [(f64, f64); 3]) -> Option<&'static str> {
        report(rows.map(|(build, run)| (build, run, ""))).recommended().map(Row::title)
    }

    #[test]
    fn a_tier_that_loses_nothing_comes_first() {
        assert_eq!(recommended([(10.0, 1.0), (3.0, 1.4), (6.0, 1.02)]), Some("release"));
        assert_eq!(recommended([(10.0, 5.0), (9.9, 1.5), (20.0, 1.0)]), Some("fast"));
    }

    #[test]
    fn a_trade_must_pay_for_itself() {
        assert_eq!(recommended([(10.0, 9.0), (11.0, 2.0), (30.0, 1.0)]), Some("fast"));
        assert_eq!(recommended([(10.0, 0.5), (11.0, 0.1), (30.0, 0.1)]), None);
        assert_eq!(recommended([(10.0, 1.0), (9.7, 1.0), (10.0, 0.97)]), None);
    }

    #[test]
    fn a_tier_with_another_output_is_never_recommended() {
        let report = report([(10.0, 1.0, "right"), (1.0, 1.0, "wrong"), (6.0, 1.0, "right")]);
        assert_eq!(report.recommended().map(Row::title), Some("release"));
        assert_eq!((report.all_agree(), report.faults().len()), (Some(false), 1));
    }

    #[test]
    fn a_failed_build_is_no_difference_in_output() {
        let mut report = report([(10.0, 1.0, ""), (3.0, 1.0, ""), (1.0, 1.0, "")]);
        report.0[2].failure = Some("it broke".into());
        assert_eq!((report.all_agree(), report.recommended().map(Row::title)), (None, Some("fast")));
        assert!(report.to_text().contains("The builds that worked print the same."));
    }
}
