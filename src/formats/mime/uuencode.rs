//! Uuencoded files, which mail carried in its text before MIME.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::bytes::{lines, split_line, strip_line_break};

static BEGIN: LazyLock<Finder> = LazyLock::new(|| Finder::new("begin "));
const FULL_LINE_BYTES: usize = 45;

pub struct File<'a> {
    pub name: &'a [u8],
    pub bytes: Vec<u8>,
    /// From `begin` to `end`.
    pub range: Range<usize>,
    pub is_whole: bool,
}

pub fn first_in(text: &[u8]) -> Option<File<'_>> {
    BEGIN.find_iter(text).filter(|&at| at == 0 || text[at - 1] == b'\n').find_map(|at| file_at(text, at))
}

fn file_at(text: &[u8], start: usize) -> Option<File<'_>> {
    let (begin, rest) = split_line(&text[start..]);
    let mut words = begin.splitn(3, |&byte| byte == b' ').skip(1);
    words.next().filter(|mode| (3..=6).contains(&mode.len()) && mode.iter().all(u8::is_ascii_digit))?;
    let name = words.next()?.trim_ascii();
    let mut file = File { name, bytes: Vec::new(), range: start..start + begin.len(), is_whole: false };
    for line in lines(rest) {
        file.is_whole = line.trim_ascii_end() == b"end";
        if !file.is_whole && !append_line(strip_line_break(line), &mut file.bytes) {
            break;
        }
        file.range.end += line.len();
        if file.is_whole {
            break;
        }
    }
    (file.is_whole || file.bytes.len() >= FULL_LINE_BYTES).then_some(file)
}

fn append_line(line: &[u8], out: &mut Vec<u8>) -> bool {
    let sextet = |byte: u8| byte.wrapping_sub(b' ') & 63;
    let Some((&count, letters)) = line.split_first() else { return true };
    let count = usize::from(sextet(count));
    let groups = count.div_ceil(3);
    // Relays strip trailing spaces, which stand for zeros, and some encoders add a check character.
    let is_plausible = letters.len() <= groups * 4 + 2 && (count == FULL_LINE_BYTES || letters.len() * 2 >= count);
    if !is_plausible || !line.iter().all(|byte| (b' '..=b'`').contains(byte)) {
        return false;
    }
    let end = out.len() + count;
    for group in 0..groups {
        let [a, b, c, d] = std::array::from_fn(|at| letters.get(group * 4 + at).map_or(0, |&byte| sextet(byte)));
        out.extend([a << 2 | b >> 4, b << 4 | c >> 2, c << 6 | d]);
    }
    out.truncate(end);
    true
}
