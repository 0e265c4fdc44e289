//! Splitting a run over several machines.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::sync::Arc;

use foldhash::HashMap;

use crate::builders::Plan;
use crate::files::Input;

/// One of the parts, which together give the whole run's findings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    /// Counted from 0.
    pub index: usize,
    pub of: NonZeroUsize,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 0, of: NonZeroUsize::MIN };

    /// Keeps this shard's part of the work. Builds that share a file go to one shard with all their files, so that a
    /// shared fault is still reported once.
    pub(super) fn keep_own(self, inputs: &mut Vec<(usize, &Input)>, plans: &mut Vec<&Arc<Plan>>) {
        if self.of.get() == 1 {
            return;
        }
        let mut groups = Groups((0..plans.len()).collect());
        let mut first_user: HashMap<&OsStr, usize> = HashMap::default();
        for (index, &plan) in plans.iter().enumerate() {
            plan.paths().for_each(|path| groups.unite(index, *first_user.entry(path.as_os_str()).or_insert(index)));
        }
        let owns = |number: usize| number % self.of == self.index;
        let (mut next_input, mut next_plan) = (0.., 0..);
        inputs.retain(|(_, input)| match first_user.get(input.origin().as_os_str()) {
            Some(&plan) => owns(groups.first_of(plan)),
            None => next_input.next().is_some_and(owns),
        });
        plans.retain(|_| next_plan.next().is_some_and(|plan| owns(groups.first_of(plan))));
    }
}

/// Union-find: each entry names an earlier member of its group, or itself.
struct Groups(Vec<usize>);

impl Groups {
    fn first_of(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first_of(a), self.first_of(b));
        self.0[a.max(b)] = a.min(b);
    }
}
