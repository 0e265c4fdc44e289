//! The server takes mutating policies and LimitRanges in no fixed order. What one order admits is not refused.

use crate::finding::{Finding, Stage};
use crate::request::Order;
use crate::rules::kit::order::Unordered;
use crate::rules::policy;

/// What has come of one order.
#[derive(Default)]
pub(super) struct Attempt {
    pub findings: Vec<Finding>,
    pub unordered: Unordered,
}

/// The findings of the first order that admits, or else of the order by name.
pub(super) fn in_any_order(judge: impl Fn(Order) -> Attempt) -> Vec<Finding> {
    let Attempt { mut findings, unordered } = judge(Order::BY_NAME);
    let Some(refusal) = findings.iter().find(|finding| may_be_mended(finding)) else { return findings };
    let mut order_matters = false;
    for order in unordered.other_orders() {
        let mut other = judge(order);
        if !other.findings.iter().any(Finding::is_error) {
            other.findings.push(policy::refused_in_one_order(refusal));
            return other.findings;
        }
        order_matters |= other.unordered.outcome != unordered.outcome;
    }
    if order_matters && unordered.has_untried_orders() {
        findings.iter_mut().filter(|finding| may_be_mended(finding)).for_each(policy::allow_for_untried_orders);
    }
    findings
}

fn may_be_mended(finding: &Finding) -> bool {
    finding.is_error() && finding.rule.stage >= Stage::Mutate
}
