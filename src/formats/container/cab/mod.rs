//! Microsoft cabinets (MS-CAB). Their members lie in folders, each of which is one stream.

mod folder;

use std::io::{self, BufRead, Read};

use super::input::{number, read_array, read_field};
use super::member::{Stream, dos_time, in_other_volume, problem_of};
use super::names::Names;
use super::{Input, Member, Visit};
use crate::formats::Context;
use crate::model::{Problem, ProblemCode};
use folder::{Folder, Unfolder};

const HAS_PREVIOUS: u64 = 1;
const HAS_NEXT: u64 = 2;
const HAS_RESERVE: u64 = 4;
/// Folder numbers from here on mark a file that starts or ends in another cabinet.
const CONTINUED: usize = 0xFFFD;
const LONGEST_NAME: u64 = 1024;

struct File {
    folder: usize,
    offset: u64,
    size: u64,
    stamp: u32,
    name: Vec<u8>,
}

pub fn unpack(input: &Input, context: &Context, visit: &mut Visit) -> Result<(), Problem> {
    let mut files = Vec::new();
    let folders = tables(input, &mut files).map_err(problem_of);
    files.sort_by_key(|file| (file.folder, file.offset, file.size));
    let names = Names::new(files.iter().map(|file| &file.name[..]), context.codepage);
    for group in files.chunk_by(|one, other| one.folder == other.folder) {
        let folder = match (&folders, group[0].folder) {
            (Err(problem), _) => Err(problem.clone()),
            (_, CONTINUED..) => Err(in_other_volume()),
            (Ok(folders), at) => folders.get(at).ok_or(Problem::new(ProblemCode::Corrupt, "its folder is missing")),
        };
        let mut stream = folder.map(|folder| Unfolder::new(input, folder));
        for file in group {
            let (name, modified) = (Some(names.decode_dos(&file.name)), dos_time(file.stamp));
            let member = Member { name, size: Some(file.size), modified, ..Member::default() };
            let flow = match &mut stream {
                Ok(stream) => visit(member, &mut Stream(stream.at(file.offset).take(file.size))),
                Err(problem) => visit(member, problem),
            };
            if flow.is_break() {
                return Ok(());
            }
        }
    }
    folders.map(drop)
}

/// Reads the folders, and as many of the files as there are.
fn tables(input: &Input, files: &mut Vec<File>) -> io::Result<Vec<Folder>> {
    let mut reader = input.clone().buffered();
    let header: [u8; 36] = read_array(&mut reader)?;
    let flags = number(&header[30..32]);
    let reserve: [u8; 4] = if flags & HAS_RESERVE == 0 { [0; 4] } else { read_array(&mut reader)? };
    read_field(&mut reader, number(&reserve[..2]))?;
    for _ in 0..2 * (flags & (HAS_PREVIOUS | HAS_NEXT)).count_ones() {
        terminated(&mut reader)?;
    }
    let mut folders = Vec::new();
    for _ in 0..number(&header[26..28]) {
        let entry: [u8; 8] = read_array(&mut reader)?;
        read_field(&mut reader, reserve[2].into())?;
        let (start, blocks, method) = (number(&entry[..4]), number(&entry[4..6]), number(&entry[6..]));
        folders.push(Folder { start, blocks, method, block_reserve: reserve[3].into() });
    }
    let mut reader = input.from(number(&header[16..20])).buffered();
    for _ in 0..number(&header[28..30]) {
        let entry: [u8; 16] = read_array(&mut reader)?;
        files.push(File {
            size: number(&entry[..4]),
            offset: number(&entry[4..8]),
            folder: number(&entry[8..10]) as usize,
            stamp: (number(&entry[10..12]) << 16 | number(&entry[12..14])) as u32,
            name: terminated(&mut reader)?,
        });
    }
    Ok(folders)
}

fn terminated(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(LONGEST_NAME).read_until(0, &mut bytes)?;
    bytes.pop_if(|last| *last == 0).ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(bytes)
}
