//! Reads a static library: objects in the format of `ar`, after an index of what they define.

use super::Result;
use super::object::text;

pub const MAGIC: &[u8] = b"!<arch>\n";
const HEADER: usize = 60;

pub struct Archive<'a> {
    /// In the order of their offsets.
    pub members: Vec<Member<'a>>,
    /// Each symbol, with the number of the member that defines it.
    pub index: Vec<(&'a str, usize)>,
}

pub struct Member<'a> {
    offset: usize,
    pub name: String,
    pub bytes: &'a [u8],
}

impl<'a> Archive<'a> {
    pub fn parse(name: &str, bytes: &'a [u8]) -> Result<Archive<'a>> {
        let cure = "it is damaged, or has no index, which `ranlib` adds";
        Archive::read(bytes).ok_or_else(|| format!("cannot link {name}: {cure}"))
    }

    fn read(file: &'a [u8]) -> Option<Archive<'a>> {
        let (mut members, mut index, mut long_names) = (Vec::new(), None, &[][..]);
        let mut offset = MAGIC.len();
        while offset < file.len() {
            let header = file.get(offset..offset + HEADER)?;
            let bytes = file[offset + HEADER..].get(..number(&header[48..58])?)?;
            match header[..16].trim_ascii_end() {
                b"/" => index = Some((bytes, 4)),
                b"/SYM64/" => index = Some((bytes, 8)),
                b"//" => long_names = bytes,
                name => {
                    let name = match name.strip_prefix(b"/") {
                        Some(start) => long_names.get(number(start)?..)?,
                        None => name,
                    };
                    let name = text(name.split(|byte| b"/\n".contains(byte)).next()?);
                    members.push(Member { offset, name, bytes });
                }
            }
            offset += HEADER + bytes.len().next_multiple_of(2);
        }
        let Some((index, width)) = index else {
            return members.is_empty().then_some(Archive { members, index: Vec::new() });
        };
        // A count, so many offsets of members, and then so many names. The numbers are big-endian.
        let value = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        let (count, rest) = index.split_at_checked(width)?;
        let (offsets, names) = rest.split_at_checked(value(count).checked_mul(width)?)?;
        let entry = |(offset, name): (&[u8], &'a [u8])| {
            let member = members.binary_search_by_key(&value(offset), |it| it.offset).ok()?;
            Some((str::from_utf8(name).ok()?, member))
        };
        let index = offsets.chunks(width).zip(names.split(|&byte| byte == 0)).map(entry);
        Some(Archive { index: index.collect::<Option<_>>()?, members })
    }
}

fn number(digits: &[u8]) -> Option<usize> {
    str::from_utf8(digits).ok()?.trim().parse().ok()
}
