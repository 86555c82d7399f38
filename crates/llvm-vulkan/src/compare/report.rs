//! The table, and the tier that it speaks for.

use serde_json::{Value, json};

use super::row::{Row, Times};

/// A difference under this share is not worth a change.
const MARGIN: f64 = 0.05;

/// The rows, of which the first is the plain compiler's.
pub struct Report(Vec<Row>);

impl Report {
    pub fn new(rows: Vec<Row>) -> Self {
        Self(rows)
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

    /// Of the tiers that gain something, the quickest of those that lose nothing, or else of those that
    /// gain more than they lose.
    fn recommended(&self) -> Option<&Row> {
        let plain = self.plain();
        let loses = |row: &Row| is_less(&plain.build, &row.build) || is_less(&plain.run, &row.run);
        let gains = |row: &Row| is_less(&row.build, &plain.build) || is_less(&row.run, &plain.run);
        let is_worth_it =
            |row: &&Row| if loses(row) { is_less(&row.total, &plain.total) } else { gains(row) };
        let rank = |row: &&Row| (loses(row), row.total.summary().map(|[_, median, _]| (median * 1e6) as u64));
        self.0[1..].iter().filter(|row| self.fault(row).is_none()).filter(is_worth_it).min_by_key(rank)
    }

    fn advice(&self) -> String {
        let Some(row) = self.recommended() else {
            return "No tier is recommended: none gains more than the spread, or more than it loses.".into();
        };
        let share = |own, plain| ratio(own, plain).map(|ratio| format!("{:.0}% of the time", ratio * 100.0));
        let build = share(&row.build, &self.plain().build).unwrap_or_default();
        let run = share(&row.run, &self.plain().run).map(|run| format!(", and the run {run}"));
        format!("Recommended: --tier {}. The build takes {build}{}.", row.title(), run.unwrap_or_default())
    }

    pub fn to_text(&self) -> String {
        let plain = self.plain();
        let cell = |own: &Times, plain: &Times| match own.summary().zip(ratio(own, plain)) {
            Some(([least, median, greatest], ratio)) => {
                let digits = if median < 10.0 { 3 } else { 1 };
                let spread = format!("±{:.0}%", (greatest - least) / median * 50.0);
                format!("{median:>8.digits$} s {spread:<5} {ratio:>5.2}×")
            }
            None => String::new(),
        };
        let line = |[tier, build, run, output]: [&str; 4]| {
            format!("{tier:<8}{build:>24}{run:>26}  {output}").trim_end().to_owned() + "\n"
        };
        let [run, output] = if plain.outputs.is_empty() { ["", ""] } else { ["run", "output"] };
        let mut text = line(["", "build", run, output]);
        for row in &self.0 {
            let output = match (&row.failure, self.agrees(row)) {
                (Some(_), _) => "FAILED",
                (_, Some(false)) => "DIFFERS",
                (_, Some(true)) if row.tier != plain.tier => "same",
                _ => "",
            };
            text +=
                &line([row.title(), &cell(&row.build, &plain.build), &cell(&row.run, &plain.run), output]);
        }
        let outputs = match self.all_agree() {
            Some(true) => "The outputs agree.",
            Some(false) => "The outputs do not agree.",
            None if plain.outputs.is_empty() => "Without --run, the program's speed and output are unknown.",
            None if self.agrees(plain).is_some() => "The builds that worked print the same.",
            None => "The outputs cannot be compared: the plain build's differs from run to run.",
        };
        format!("{text}\nMedians, ± half of the range. {outputs}\n{}\n", self.advice())
    }

    pub fn to_json(&self) -> Value {
        let times = |times: &Times| {
            times.summary().map(|[min, median, max]| json!({ "min": min, "median": median, "max": max }))
        };
        let row = |row: &Row| {
            json!({
                "tier": row.tier.name(),
                "build_seconds": times(&row.build),
                "run_seconds": times(&row.run),
                "output_agrees": self.agrees(row),
                "error": row.failure,
            })
        };
        json!({
            "version": 1,
            "rows": self.0.iter().map(row).collect::<Value>(),
            "outputs_agree": self.all_agree(),
            "recommended": self.recommended().map(Row::title),
            "advice": self.advice(),
        })
    }
}

fn ratio(own: &Times, plain: &Times) -> Option<f64> {
    Some(own.summary()?[1] / plain.summary()?[1])
}

/// Whether `left` is less by the margin, and by more than the spread: the two ranges do not meet.
fn is_less(left: &Times, right: &Times) -> bool {
    let both = left.summary().zip(right.summary());
    both.is_some_and(|([_, left, top], [bottom, right, _])| top < bottom && left < right * (1.0 - MARGIN))
}

#[cfg(test)]
mod tests {
    use lv_tier::TierChoice;

    use super::*;

    /// Each row is its seconds of building and of running. A second round takes 4% longer.
    fn report(rows: [(f64, f64, &str); 3]) -> Report {
        let row = |(tier, (build, run, output)): (TierChoice, (f64, f64, &str))| {
            let mut row = Row::new(tier);
            for noise in [1.04, 1.0] {
                row.add(build * noise, Some((run * noise, output.to_owned())));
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
