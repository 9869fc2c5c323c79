//! Checksums of files, and the last line with which a manifest or a plot vouches for itself.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// XXH3 in 16 hexadecimal digits. It guards against accidents, not against forgery. Carriage returns are left
/// out, because git adds them on Windows.
pub type Checksum = String;

#[derive(Default)]
pub(super) struct Hasher(Xxh3Default);

impl Hasher {
    pub fn add(&mut self, bytes: &[u8]) {
        match bytes.contains(&b'\r') {
            true => bytes.split(|&byte| byte == b'\r').for_each(|part| self.0.update(part)),
            false => self.0.update(bytes),
        }
    }

    pub fn checksum(&self) -> Checksum {
        format!("{:016x}", self.0.digest())
    }
}

pub(super) fn of_file(path: &Path) -> io::Result<Checksum> {
    // Small enough to stay in the processor's cache between the read and the hash.
    let (mut file, mut hasher, mut bytes) = (File::open(path)?, Hasher::default(), vec![0; 1 << 17]);
    loop {
        match file.read(&mut bytes)? {
            0 => return Ok(hasher.checksum()),
            count => hasher.add(&bytes[..count]),
        }
    }
}

const SIGNED: &str = "gridlab checksum";

/// A comment that covers the text and the file's name, so that a renamed copy is the user's own.
pub(super) fn signature(name: &str, text: &[u8]) -> String {
    let mut hasher = Hasher::default();
    [name.as_bytes(), text].into_iter().for_each(|part| hasher.add(part));
    match hasher.checksum() {
        checksum if name.ends_with(".svg") => format!("<!-- {SIGNED} {checksum} -->\n"),
        checksum => format!("# {SIGNED} {checksum}\n"),
    }
}

/// Whether a file's signature holds; `None` if it has none.
pub(super) fn is_signed(name: &str, bytes: &[u8]) -> Option<bool> {
    let bytes: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != b'\r').collect();
    let (text, last) = bytes.split_at(bytes.len().saturating_sub(signature(name, &[]).len()));
    if last == signature(name, text).as_bytes() {
        return Some(true);
    }
    bytes.windows(SIGNED.len()).any(|part| part == SIGNED.as_bytes()).then_some(false)
}

/// How a plot ended in format 1. That covers only its name.
pub(super) fn format_1_signature(name: &str) -> String {
    format!("<!-- gridlab plot {:x} -->\n", xxh3_64(name.as_bytes()))
}
