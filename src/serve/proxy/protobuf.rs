//! Just enough protobuf to get at a Secret's annotations and values. Every other field is copied as it came.

use serde_json::{Map, Value as Json, json};

use crate::document::{decode_base64, encode_base64};

pub(super) const MAGIC: &[u8] = b"k8s\0";
/// The object, in the envelope.
const RAW: u64 = 2;
const METADATA: u64 = 1;
const DATA: u64 = 2;
const STRING_DATA: u64 = 4;
const ANNOTATIONS: u64 = 12;
/// A map is a repeated message of these two.
const KEY: u64 = 1;
const VALUE: u64 = 2;

/// The lowest bits of a field's tag, which say how its content is laid out. The rest is the field's number.
mod wire_type {
    pub const BITS: u32 = 3;
    pub const VARINT: u64 = 0;
    pub const FIXED_64: u64 = 1;
    pub const WITH_LENGTH: u64 = 2;
    pub const FIXED_32: u64 = 5;
}

struct Field<'a> {
    number: u64,
    content: &'a [u8],
    /// With its tag and its length.
    whole: &'a [u8],
}

/// The annotations, `data` and `stringData` of a Secret, as they would be in JSON.
pub(super) fn read(body: &[u8]) -> Option<Json> {
    let secret = last(body.strip_prefix(MAGIC)?, RAW)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(json!({
        "metadata": {"annotations": map(last(secret, METADATA)?, ANNOTATIONS, text)?},
        "data": map(secret, DATA, encode_base64)?,
        "stringData": map(secret, STRING_DATA, text)?,
    }))
}

/// `body` with the annotations and the `data` of `secret`, and no `stringData`.
pub(super) fn write(body: &[u8], secret: &Json) -> Option<Vec<u8>> {
    let envelope = body.strip_prefix(MAGIC)?;
    let old = last(envelope, RAW)?;
    let mut metadata = without(last(old, METADATA)?, &[ANNOTATIONS])?;
    for (key, value) in secret["metadata"]["annotations"].as_object()? {
        metadata.extend(entry(ANNOTATIONS, key, value.as_str()?.as_bytes()));
    }
    let mut new = [field(METADATA, &metadata), without(old, &[METADATA, DATA, STRING_DATA])?].concat();
    for (key, value) in secret["data"].as_object()? {
        new.extend(entry(DATA, key, &decode_base64(value.as_str()?)?));
    }
    Some([MAGIC, &without(envelope, &[RAW])?, &field(RAW, &new)].concat())
}

fn fields(mut rest: &[u8]) -> Option<Vec<Field<'_>>> {
    let mut fields = Vec::new();
    while !rest.is_empty() {
        let start = rest;
        let tag = varint(&mut rest)?;
        let length = match tag % (1 << wire_type::BITS) {
            wire_type::VARINT => varint(&mut rest).map(|_| 0)?,
            wire_type::FIXED_64 => size_of::<u64>(),
            wire_type::WITH_LENGTH => usize::try_from(varint(&mut rest)?).ok()?,
            wire_type::FIXED_32 => size_of::<u32>(),
            _ => return None,
        };
        let content = rest.split_off(..length)?;
        fields.push(Field { number: tag >> wire_type::BITS, content, whole: &start[..start.len() - rest.len()] });
    }
    Some(fields)
}

/// Seven bits to a byte, the lowest first. The top bit says that more follow.
fn varint(rest: &mut &[u8]) -> Option<u64> {
    const LONGEST: usize = 10;
    let length = rest.iter().take(LONGEST).position(|byte| byte & 0x80 == 0)? + 1;
    Some(rest.split_off(..length)?.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}

/// A field's content, which is empty if the field is absent.
fn last(message: &[u8], number: u64) -> Option<&[u8]> {
    Some(fields(message)?.iter().rfind(|field| field.number == number).map_or(&[], |field| field.content))
}

fn map(message: &[u8], number: u64, value: impl Fn(&[u8]) -> String) -> Option<Map<String, Json>> {
    let entry = |field: Field| {
        Some((String::from_utf8(last(field.content, KEY)?.to_vec()).ok()?, value(last(field.content, VALUE)?).into()))
    };
    fields(message)?.into_iter().filter(|field| field.number == number).map(entry).collect()
}

fn without(message: &[u8], numbers: &[u64]) -> Option<Vec<u8>> {
    let kept = fields(message)?.into_iter().filter(|field| !numbers.contains(&field.number));
    Some(kept.flat_map(|field| field.whole).copied().collect())
}

fn entry(number: u64, key: &str, value: &[u8]) -> Vec<u8> {
    field(number, &[field(KEY, key.as_bytes()), field(VALUE, value)].concat())
}

fn field(number: u64, content: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut value in [number << wire_type::BITS | wire_type::WITH_LENGTH, content.len() as u64] {
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
    }
    bytes.extend_from_slice(content);
    bytes
}
