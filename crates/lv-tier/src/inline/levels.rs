//! The order in which the inliner finishes functions.

/// The call graph in layers.
pub struct Levels {
    /// Each function comes after its callees, except along one edge of each cycle. The functions of one
    /// level never call each other.
    pub levels: Vec<Vec<usize>>,
    /// By function: it can reach itself through direct calls.
    pub is_recursive: Vec<bool>,
}

impl Levels {
    /// `callers[f]` lists the functions that call `f`.
    pub fn new(callers: &[Vec<usize>]) -> Self {
        let mut callees = vec![Vec::new(); callers.len()];
        for (callee, own) in callers.iter().enumerate() {
            own.iter().for_each(|&caller| callees[caller].push(callee));
        }
        let order = postorder(&callees, (0..callers.len()).filter(|&f| callers[f].is_empty()));
        let (mut levels, mut level_of) = (Vec::new(), vec![None; callers.len()]);
        for &f in &order {
            let level =
                callees[f].iter().filter_map(|&callee| level_of[callee]).max().map_or(0, |below| below + 1);
            level_of[f] = Some(level);
            levels.resize(levels.len().max(level + 1), Vec::new());
            levels[level].push(f);
        }
        Self { levels, is_recursive: find_cycles(callers, &order) }
    }
}

/// Starts from `roots`, so that a cycle is cut at the call of the function through which it is entered.
fn postorder(callees: &[Vec<usize>], roots: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; callees.len()]);
    let mut stack = Vec::new();
    for root in roots.chain(0..callees.len()) {
        if !std::mem::replace(&mut is_seen[root], true) {
            stack.push((root, callees[root].iter()));
        }
        while let Some((f, rest)) = stack.last_mut() {
            if let Some(&callee) = rest.find(|&&callee| !is_seen[callee]) {
                is_seen[callee] = true;
                stack.push((callee, callees[callee].iter()));
            } else {
                order.push(*f);
                stack.pop();
            }
        }
    }
    order
}

/// Kosaraju's second pass.
fn find_cycles(callers: &[Vec<usize>], postorder: &[usize]) -> Vec<bool> {
    let mut component = vec![None; callers.len()];
    for &root in postorder.iter().rev() {
        let mut pending = vec![root];
        while let Some(f) = pending.pop() {
            if component[f].is_none() {
                component[f] = Some(root);
                pending.extend(&callers[f]);
            }
        }
    }
    (0..callers.len()).map(|f| callers[f].iter().any(|&caller| component[caller] == component[f])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn callees_come_first_and_cycles_are_found() {
        // 4 calls 0 and 3; 0 and 1 call each other; 1 calls 2; 3 calls itself.
        let found = Levels::new(&[vec![1, 4], vec![0], vec![1], vec![3, 4], vec![]]);
        assert_eq!(found.levels, [vec![2, 3], vec![1], vec![0], vec![4]]);
        assert_eq!(found.is_recursive, [true, true, false, true, false]);
    }
}
