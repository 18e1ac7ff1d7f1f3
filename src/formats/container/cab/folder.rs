//! The stream of one cabinet folder: blocks that are stored, or compressed with MSZIP or LZX.

use std::io::{self, BufRead, Read};

use flate2::{Decompress, FlushDecompress};
use lzxd::{Lzxd, WindowSize};

use crate::formats::container::Input;
use crate::formats::container::input::{number, read_array, read_field};
use crate::formats::container::member::{failure, problem_of};
use crate::model::{Problem, ProblemCode};

const LARGEST_BLOCK: usize = 32 << 10;
const LZX_WINDOWS: [WindowSize; 7] = {
    use WindowSize::*;
    [KB32, KB64, KB128, KB256, KB512, MB1, MB2]
};

pub struct Folder {
    pub start: u64,
    pub blocks: u64,
    pub method: u64,
    pub block_reserve: u64,
}

enum Method {
    Stored,
    /// With the last 32 KiB of output, to which the next block may refer.
    MsZip(Box<Decompress>, Vec<u8>),
    Lzx(Box<Lzxd>),
}

pub struct Unfolder<'a> {
    input: &'a Input<'a>,
    folder: &'a Folder,
    packed: Box<dyn BufRead + 'a>,
    blocks_left: u64,
    /// After an error, the error.
    method: Result<Method, Problem>,
    block: Vec<u8>,
    block_start: u64,
    position: u64,
}

impl<'a> Unfolder<'a> {
    pub fn new(input: &'a Input<'a>, folder: &'a Folder) -> Unfolder<'a> {
        let (packed, method) = (input.from(folder.start).buffered(), Method::new(folder.method));
        let blocks_left = folder.blocks;
        Unfolder { input, folder, packed, blocks_left, method, block: Vec::new(), block_start: 0, position: 0 }
    }

    /// Moves to this offset. Going back, as two names for the same bytes do, starts the folder again.
    pub fn at(&mut self, offset: u64) -> &mut Self {
        if offset < self.block_start {
            *self = Unfolder::new(self.input, self.folder);
        }
        self.position = offset;
        self
    }

    fn next_block(&mut self) -> io::Result<Vec<u8>> {
        let method = self.method.as_mut().map_err(|problem| failure(problem.code, problem.message.clone()))?;
        self.blocks_left = self.blocks_left.checked_sub(1).ok_or(io::ErrorKind::UnexpectedEof)?;
        let header: [u8; 8] = read_array(&mut self.packed)?;
        let reserve = read_field(&mut self.packed, self.folder.block_reserve)?;
        let packed = read_field(&mut self.packed, number(&header[4..6]))?;
        let stated = number(&header[..4]);
        let is_sum_of = |bytes: &[u8]| stated == checksum(bytes) ^ checksum(&header[4..]);
        // Writers differ on whether the reserved bytes count.
        if stated != 0 && !is_sum_of(&packed) && !is_sum_of(&[&reserve[..], &packed].concat()) {
            return Err(io::Error::other("a block fails its checksum"));
        }
        method.unpack(packed, (number(&header[6..]) as usize).min(LARGEST_BLOCK))
    }
}

impl Read for Unfolder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.position >= self.block_start + self.block.len() as u64 {
            let block = self.next_block().map_err(problem_of).map_err(|problem| {
                self.method = Err(problem.clone());
                failure(problem.code, problem.message)
            })?;
            self.block_start += std::mem::replace(&mut self.block, block).len() as u64;
        }
        let count = (&self.block[(self.position - self.block_start) as usize..]).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Method {
    fn new(code: u64) -> Result<Method, Problem> {
        match code & 15 {
            0 => Ok(Method::Stored),
            1 => Ok(Method::MsZip(Box::new(Decompress::new(false)), Vec::new())),
            2 => Err(Problem::new(ProblemCode::Unsupported, "mailkeep cannot unpack the method Quantum")),
            3 if let Some(window) = LZX_WINDOWS.into_iter().find(|&window| window as u64 == 1 << (code >> 8 & 31)) => {
                Ok(Method::Lzx(Box::new(Lzxd::new(window))))
            }
            _ => Err(Problem::new(ProblemCode::Corrupt, "its folder names no known method of compression")),
        }
    }

    fn unpack(&mut self, packed: Vec<u8>, size: usize) -> io::Result<Vec<u8>> {
        match self {
            Method::Stored => Ok(packed),
            Method::Lzx(decoder) => decoder.decompress_next(&packed, size).map(Vec::from).map_err(io::Error::other),
            Method::MsZip(inflater, history) => {
                let deflated = packed.strip_prefix(b"CK").ok_or_else(|| io::Error::other("a block is not MSZIP"))?;
                inflater.reset(false);
                inflater.set_dictionary(history)?;
                let mut block = Vec::with_capacity(size);
                inflater.decompress_vec(deflated, &mut block, FlushDecompress::Finish)?;
                if block.len() != size {
                    return Err(io::Error::other("a block is not of the size that it declares"));
                }
                history.extend_from_slice(&block);
                history.drain(..history.len().saturating_sub(LARGEST_BLOCK));
                Ok(block)
            }
        }
    }
}

/// The exclusive or of little-endian words; the last few bytes are taken big-endian.
fn checksum(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let tail = rest.iter().fold(0, |sum, &byte| sum << 8 | u32::from(byte));
    words.iter().fold(tail, |sum, word| sum ^ u32::from_le_bytes(*word)).into()
}
