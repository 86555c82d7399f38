//! Prints plans.

use std::fmt::{self, Display, Formatter};

use super::{list, snake_case};
use crate::{
    Access, BlockEdit, BlockId, Bound, Edge, EdgeEdit, Fate, FlowStep, NodeEdit, NodeId, Place, Plan,
    Rewrite, Select, Thread, UseEdit,
};

/// Writes each of `parts` that names something, after its label.
fn write_present(f: &mut Formatter<'_>, parts: &[(&str, &dyn Display)]) -> fmt::Result {
    let texts = parts.iter().map(|(label, id)| (label, id.to_string()));
    texts.filter(|(_, id)| id != "none").try_for_each(|(label, id)| write!(f, ", {label} {id}"))
}

impl Display for NodeEdit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.node, snake_case(self.fate))?;
        match self.fate {
            Fate::Keep | Fate::Dead => return Ok(()),
            Fate::Constant => write!(f, " {}", self.bits)?,
            Fate::Same | Fate::Merged => write!(f, " {}", self.with)?,
        }
        write!(f, ": {}", snake_case(self.reason))?;
        let via = if self.via == self.with { NodeId::NONE } else { self.via };
        write_present(f, &[("via", &via), ("after", &self.witness)])
    }
}

impl Display for UseEdit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} becomes {}", self.slot, self.with)
    }
}

impl Display for BlockEdit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.block, snake_case(self.place))?;
        if self.place == Place::Unreached {
            return Ok(());
        }
        let exit = if self.exit == self.block { BlockId::NONE } else { self.exit };
        write_present(
            f,
            &[
                ("takes", &self.taken),
                ("ends in", &self.op),
                ("on", &self.condition),
                ("next", &self.next),
                ("hoisted to", &self.hoisted_to),
                ("exit", &exit),
                ("loop of", &self.loop_id),
            ],
        )
    }
}

impl Display for EdgeEdit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { edge, becomes: Edge { from, to, row, case } } = self;
        if to.is_none() {
            return write!(f, "{edge} goes");
        }
        write!(f, "{edge} becomes {from} -> {to}")?;
        write_present(f, &[("row", row), ("case", case)])
    }
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { condition, on_true, on_false, after, branch, phi } = self;
        write!(f, "select {condition}, {on_true}, {on_false} for {phi}")?;
        write_present(f, &[("branch of", branch), ("after", after)])
    }
}

impl Display for Rewrite {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} by rule {}", self.node, self.rule)
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.witness == self.node {
            write!(f, "{} is never read", self.node)
        } else if self.skipped == Self::RESTORES {
            write!(f, "{} puts back the bytes of {}", self.node, self.witness)
        } else {
            write!(f, "{} has the bytes of {} from {}", self.node, self.witness, self.skipped)
        }
    }
}

impl Display for Thread {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.onward == self.edge {
            write!(f, "{} is pruned", self.edge)
        } else if self.onward == Self::SHORTENS {
            write!(f, "{} needs no switch", self.edge)
        } else {
            write!(f, "{} goes on by {}", self.edge, self.onward)
        }
    }
}

impl Display for Bound {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}..={}", self.node, self.low, self.high)
    }
}

impl Display for FlowStep {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", snake_case(self.rule), self.edge)?;
        write_present(f, &[("on", &self.subject), ("case", &self.case)])
    }
}

fn write_list(f: &mut Formatter<'_>, name: &str, records: &[impl Display]) -> fmt::Result {
    if !records.is_empty() {
        writeln!(f, "{name}:")?;
    }
    records.iter().try_for_each(|record| writeln!(f, "  {record}"))
}

impl Display for Plan {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_list(f, "nodes", &self.nodes)?;
        write_list(f, "uses", &self.uses)?;
        write_list(f, "blocks", &self.blocks)?;
        write_list(f, "edges", &self.edges)?;
        write_list(f, "rows", &self.rows.chunks(16).map(list).collect::<Vec<_>>())?;
        write_list(f, "selects", &self.selects)?;
        write_list(f, "rewrites", &self.rewrites)?;
        write_list(f, "threads", &self.threads)?;
        write_list(f, "accesses", &self.accesses)?;
        write_list(f, "bounds", &self.bounds)?;
        write_list(f, "steps", &self.steps)
    }
}
