//! Texts as Go's libraries read them. Verdicts follow their parsers, not the standards behind them.

pub(crate) mod amount;
pub(crate) mod cron;
pub(crate) mod names;
mod net;
mod quantity;
mod re2;
pub(crate) mod regexp;
mod text;
mod time;
pub(crate) mod url;
pub(crate) mod zone;

pub(crate) use net::{sloppy_cidr, sloppy_ip};
pub(crate) use quantity::Quantity;
pub(crate) use text::{control_character, split_digits};
pub(crate) use time::{SECOND, date, duration, timestamp};
