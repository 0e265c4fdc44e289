//! Holding the facts of all objects against each other, in a time that stays near their number.

use std::cell::LazyCell;
use std::path::Path;

use rayon::prelude::*;

use super::facts::{Facts, Provider, Want};
use super::fault::Fault;
use crate::cluster::Namesakes;

/// Objects by a hash. Those that share one stay in the order given.
struct Index<'a>(Vec<(u64, &'a Facts)>);

impl<'a> Index<'a> {
    fn new(mut entries: Vec<(u64, &'a Facts)>) -> Index<'a> {
        entries.sort_by_key(|&(hash, _)| hash);
        Index(entries)
    }

    fn get(&self, hash: u64) -> impl ExactSizeIterator<Item = &'a Facts> {
        let range = self.0.partition_point(|entry| entry.0 < hash)..self.0.partition_point(|entry| entry.0 <= hash);
        self.0[range].iter().map(|&(_, facts)| facts)
    }

    /// In an index by label, the objects that have all of `labels`.
    fn selected_by(&self, labels: &[u64]) -> Vec<&'a Facts> {
        let with_rarest = labels.iter().map(|&label| self.get(label)).min_by_key(ExactSizeIterator::len);
        let has_all = |facts: &&Facts| labels.iter().all(|label| facts.labels.contains(label));
        with_rarest.into_iter().flatten().filter(has_all).collect()
    }
}

/// `origin` gives the absolute path of an object's file or build.
pub(super) fn faults<'a>(
    all: impl Iterator<Item = &'a Facts> + Clone + Sync,
    origin: impl Fn(&Facts) -> &'a Path + Sync,
) -> Vec<Fault<'a>> {
    let index_identities = || Index::new(all.clone().filter_map(|facts| Some((facts.identity?, facts))).collect());
    let (by_identity, (wants, by_label)) = rayon::join(index_identities, || {
        let mut wants: Vec<_> =
            all.clone().flat_map(|facts| facts.wants.iter().map(move |want| (facts, want))).collect();
        let wanted: foldhash::HashSet<&u64> = wants.iter().flat_map(|(_, want)| want.of.labels()).collect();
        let labels = all.clone().flat_map(|facts| facts.labels.iter().map(move |&label| (label, facts)));
        let by_label = Index::new(labels.filter(|(label, _)| wanted.contains(label)).collect());
        wants.par_sort_by(|(_, a), (_, b)| (&a.of, a.item).cmp(&(&b.of, b.item)));
        (wants, by_label)
    });

    let namesakes = by_identity.0.par_chunk_by(|a, b| a.0 == b.0).filter(|namesakes| namesakes.len() > 1);
    let repeated = namesakes.flat_map_iter(|namesakes| duplicates(namesakes, &origin));
    let lacking = wants.par_chunk_by(|(_, a), (_, b)| a.of == b.of).flat_map_iter(|wants| {
        let providers = match &wants[0].1.of {
            Provider::Keys(identity) | Provider::Service(identity) => by_identity.get(*identity).collect(),
            Provider::Pods(selector) => by_label.selected_by(selector),
        };
        unmet(wants, &providers, &origin)
    });
    repeated.chain(lacking).collect()
}

/// Of objects with one identity, each that is not the first of its origin.
fn duplicates<'a>(namesakes: &[(u64, &'a Facts)], origin: impl Fn(&Facts) -> &'a Path) -> Vec<Fault<'a>> {
    let mut first_in = foldhash::HashMap::default();
    let repeats = namesakes.iter().filter_map(|&(_, subject)| {
        let other = *first_in.entry(origin(subject).as_os_str()).or_insert(subject);
        (!std::ptr::eq(other, subject)).then_some(Fault { subject, other, want: None })
    });
    repeats.collect()
}

/// Of `wants`, which all go to `providers` and are sorted by their item, those that are not met.
fn unmet<'a>(
    wants: &[(&'a Facts, &'a Want)],
    providers: &[&'a Facts],
    origin: impl Fn(&Facts) -> &'a Path,
) -> Vec<Fault<'a>> {
    let placed = LazyCell::new(|| {
        // Sorted, since the order in which they were read depends on what was selected.
        let mut placed: Vec<_> = providers.iter().map(|&each| (origin(each).to_owned(), each)).collect();
        placed.sort_by(|(a, _), (b, _)| a.cmp(b));
        Namesakes::from_iter(placed)
    });
    let mut faults = Vec::new();
    for alike in wants.chunk_by(|(_, a), (_, b)| a.item == b.item) {
        let Want { item, of, .. } = alike[0].1;
        let has_it = |provider: &&Facts| provider.has(*item);
        // Of the workloads that a Service selects, one is enough. Namesakes are alternatives, and the nearest counts.
        let is_met_for_all = match of {
            Provider::Pods(_) => providers.iter().any(has_it),
            Provider::Keys(_) | Provider::Service(_) => providers.iter().all(has_it),
        };
        for &(subject, want) in alike.iter().filter(|_| !is_met_for_all) {
            let nearest = || placed.equally_near(origin(subject));
            if !nearest().any(has_it) {
                faults.extend(nearest().next().map(|&other| Fault { subject, other, want: Some(want) }));
            }
        }
    }
    faults
}
