//! A file that is one value. Encrypted, it is one line of base64.

use super::secret::{Entry, Plan, Secret};
use crate::document::{decode_base64, encode_base64};
use crate::sealed::Scheme;
use crate::sealed::message::is_ciphertext;
use crate::sealed::sops;

pub(super) fn read(bytes: &[u8]) -> Secret {
    let decoded = crate::yaml::decode(bytes).text;
    let is_stored_form = is_ciphertext(decoded.as_bytes()) && decode_base64(decoded.trim()).is_some();
    let text = if is_stored_form { decoded.trim().to_owned() } else { encode_base64(bytes) };
    let entry = Entry { in_data: true, ..Entry::new(Entry::WHOLE_FILE, 1, &text) };
    Secret { line: 1, entries: vec![entry], managed_by: sops::find(bytes).map(|_| "sops".into()), ..Secret::default() }
}

pub(super) fn rewrite(plan: &Plan) -> Option<Vec<u8>> {
    let text = plan.texts.get(Entry::WHOLE_FILE)?;
    match plan.section {
        Some("stringData") => Some(text.clone().into()),
        _ if Scheme::from_marker(plan.marker).is_some() => Some(format!("{text}\n").into()),
        _ => decode_base64(text),
    }
}
