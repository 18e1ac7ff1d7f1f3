//! Seeded damage.

/// A copy with a few bytes changed, inserted, repeated or cut.
pub fn damaged(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..5) {
        let at = random.usize(..bytes.len());
        let end = (at + random.usize(1..24)).min(bytes.len());
        match random.u8(..6) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] ^= 1 << random.u8(..8),
            2 => bytes[at..end.min(at + 4)].fill(0xFF),
            3 => bytes.truncate(at + 1),
            4 => drop(bytes.drain(at + 1..end)),
            _ => drop(bytes.splice(at..at, original.iter().copied().skip(random.usize(..original.len())).take(12))),
        }
    }
    bytes
}
