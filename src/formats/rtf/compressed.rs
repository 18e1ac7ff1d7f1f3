//! Outlook's compressed RTF (MS-OXRTFCP).

use crate::formats::binary::{checksum, u32_at};
use crate::model::{Problem, ProblemCode};

const HEADER: usize = 16;
const WINDOW: usize = 4096;
/// What the window holds before the first byte is written.
const PRESET: &[u8; 207] = b"{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \\fswiss \\fmodern \
\\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\\colortbl\\red0\\green0\\blue0\r\n\\par \
\\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";

/// Unpacks Outlook's compressed RTF. Damage gives what could be read, and a problem.
pub fn decompress(compressed: &[u8]) -> (Vec<u8>, Option<Problem>) {
    let damage = |what: &str| Some(Problem::new(ProblemCode::Corrupt, format!("its compressed RTF body {what}")));
    if compressed.starts_with(b"{\\rtf") {
        return (compressed.to_vec(), None);
    }
    let Some((header, rest)) = compressed.split_first_chunk::<HEADER>() else {
        return (Vec::new(), damage("is cut short").filter(|_| !compressed.is_empty()));
    };
    let number = |at: usize| u32_at(header, at).unwrap_or(0);
    // The packed size counts the three fields that follow it.
    let (packed_size, size, stated) = ((number(0) as usize).saturating_sub(12), number(4) as usize, number(12));
    let packed = rest.get(..packed_size).unwrap_or(rest);
    match &header[8..12] {
        // Writers disagree on whether the sizes of a stored body count the header.
        b"MELA" => (rest.to_vec(), damage("is cut short").filter(|_| rest.len() + HEADER < size)),
        b"LZFu" => {
            let (rtf, has_ended) = expand(packed);
            let problem = if !has_ended && rtf.len() < size {
                damage("is cut short")
            } else {
                damage("fails its checksum").filter(|_| stated != checksum(packed))
            };
            (rtf, problem)
        }
        _ => (Vec::new(), damage("has an unknown kind of compression")),
    }
}

/// The text, and whether the end marker was reached.
fn expand(mut packed: &[u8]) -> (Vec<u8>, bool) {
    // A window of zeros in front turns every position in the ring into a distance back.
    let mut out = Vec::with_capacity(2 * WINDOW + 3 * packed.len());
    out.resize(WINDOW, 0);
    out.extend_from_slice(PRESET);
    let has_ended = 'runs: loop {
        let Some(&flags) = packed.split_off_first() else { break false };
        for bit in 0..8 {
            let Some(&first) = packed.split_off_first() else { break 'runs false };
            if flags >> bit & 1 == 0 {
                out.push(first);
                continue;
            }
            let Some(&second) = packed.split_off_first() else { break 'runs false };
            let reference = usize::from(u16::from_be_bytes([first, second]));
            let (distance, length) = ((out.len() - (reference >> 4)) % WINDOW, (reference & 15) + 2);
            if distance == 0 {
                break 'runs true;
            }
            let start = out.len() - distance;
            if length <= distance {
                out.extend_from_within(start..start + length);
            } else {
                (start..start + length).for_each(|at| out.push(out[at]));
            }
        }
    };
    out.drain(..WINDOW + PRESET.len());
    (out, has_ended)
}
