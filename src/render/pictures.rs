//! A body's own pictures, as `data:` addresses. No other picture is shown.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64_simd::STANDARD;
use percent_encoding::percent_decode_str;

use crate::formats::Picture;

/// How much a page may grow by showing pictures more than once.
const REPEATED_BYTES: usize = 32 << 20;

pub struct Pictures {
    by_id: HashMap<String, String>,
    bytes_left: AtomicUsize,
}

impl Pictures {
    pub fn new(pictures: &[Picture]) -> Pictures {
        // Reversed, so that the first of two with one id wins.
        let addresses = pictures.iter().rev().filter_map(|own| Some((key(&own.content_id), data_address(&own.bytes)?)));
        let by_id: HashMap<_, _> = addresses.collect();
        let bytes_left = by_id.values().map(String::len).sum::<usize>() + REPEATED_BYTES;
        Pictures { by_id, bytes_left: bytes_left.into() }
    }

    /// What to write in place of a picture's address; `None` if the message does not carry it.
    pub fn resolve(&self, address: &str) -> Option<String> {
        let address = address.trim();
        let (scheme, rest) = address.split_once(':').unwrap_or_default();
        if scheme.eq_ignore_ascii_case("data") {
            return data_address(&base64_simd::forgiving_decode_to_vec(rest.split_once(',')?.1.as_bytes()).ok()?);
        }
        let id = key(if scheme.eq_ignore_ascii_case("cid") { rest } else { address });
        // Outlook refers to `image001.png@01D2...`, and converters keep only the file's name.
        let found = self.by_id.get(&id).or_else(|| self.by_id.get(id.split_once('@')?.0))?;
        self.bytes_left
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(found.len()))
            .ok()?;
        Some(found.clone())
    }
}

/// An id without its brackets and the percent escapes of RFC 2392.
fn key(id: &str) -> String {
    percent_decode_str(id.trim().trim_matches(['<', '>'])).decode_utf8_lossy().to_lowercase()
}

fn data_address(bytes: &[u8]) -> Option<String> {
    Some(format!("data:{};base64,{}", Picture::media_type(bytes)?, STANDARD.encode_to_string(bytes)))
}
