//! Comparing, joining and converting strings.

use core::ptr::NonNull;

use abi::Str;

use crate::call::Pair;
use crate::{heap, memory};

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

/// Copies bytes into the collected heap.
#[inline]
pub fn from_bytes(bytes: &[u8]) -> Str {
    to_string(bytes, None)
}

/// Room in the caller's frame, if what is made does not escape.
type Buffer = Option<NonNull<u8>>;

/// Memory for `capacity` bytes, of which the caller will write the first `filled`.
#[inline(always)]
fn room(buffer: Buffer, capacity: usize, filled: usize) -> *mut u8 {
    let Some(buffer) = buffer.filter(|_| capacity <= abi::TEXT_BUFFER_SIZE) else {
        return heap::new_bytes(capacity, filled);
    };
    if filled < capacity {
        // SAFETY: the buffer is large enough.
        unsafe { buffer.add(filled).write_bytes(0, capacity - filled) };
    }
    buffer.as_ptr()
}

#[inline(always)]
fn to_string(bytes: &[u8], buffer: Buffer) -> Str {
    let data = match *bytes {
        [] => return Str::EMPTY,
        [byte] => (&raw const heap::SMALL_INTEGERS[usize::from(byte)]).cast(),
        _ => copy(bytes, bytes.len(), buffer).cast_const(),
    };
    Str { data, len: bytes.len() }
}

#[inline]
fn copy(bytes: &[u8], capacity: usize, buffer: Buffer) -> *mut u8 {
    let data = room(buffer, capacity, bytes.len());
    // SAFETY: callers ask for at least the length.
    unsafe { data.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    data
}

#[inline(always)]
pub unsafe fn equal(a: Str, b: Str) -> bool {
    a.len == b.len && memory::equal(a.data, b.data, a.len)
}

pub unsafe extern "C" fn rt_string_compare(a: Str, b: Str) -> isize {
    let len = a.len.min(b.len);
    // One masked comparison, since branches on the length would be hard to predict.
    let (Some(first), Some(second)) = (memory::peek(a.data, len), memory::peek(b.data, len)) else {
        return compare_slowly(a, b);
    };
    let index = (memory::matching_bytes(first, second) ^ 0x1_ffff).trailing_zeros() as usize;
    if index < len.min(16) {
        isize::from(*a.data.add(index)) - isize::from(*b.data.add(index))
    } else if len <= 16 {
        a.len as isize - b.len as isize
    } else {
        return compare_slowly(a, b);
    }
    .signum()
}

#[inline(never)]
unsafe extern "C" fn compare_slowly(a: Str, b: Str) -> isize {
    memory::compare(a.data, b.data, a.len.min(b.len)).then(a.len.cmp(&b.len)) as isize
}

/// Always copies unless the result is empty or one of the parts.
#[inline(always)]
unsafe fn concat(parts: &[Str], buffer: Buffer) -> Str {
    let len = parts.iter().map(|part| part.len).sum();
    if let Some(only) = parts.iter().find(|part| part.len == len) {
        return *only;
    }
    let data = room(buffer, len, len);
    parts.iter().fold(data, |to, part| {
        to.copy_from_nonoverlapping(part.data, part.len);
        to.add(part.len)
    });
    Str { data, len }
}

pub unsafe extern "C" fn rt_concat2(a: Str, b: Str, buffer: Buffer) -> Str {
    concat(&[a, b], buffer)
}

pub unsafe extern "C" fn rt_concat3(a: Str, b: Str, c: Str, buffer: Buffer) -> Str {
    concat(&[a, b, c], buffer)
}

pub unsafe extern "C" fn rt_concat(parts: abi::List<Str>, buffer: Buffer) -> Str {
    concat(parts.as_slice(), buffer)
}

pub unsafe extern "C" fn rt_bytes_to_string(bytes: Str, buffer: Buffer) -> Str {
    to_string(bytes.as_slice(), buffer)
}

pub unsafe extern "C" fn rt_string_to_bytes(text: Str, buffer: Buffer) -> Pair<*mut u8, usize> {
    let capacity = if text.len == 0 { 0 } else { heap::go_rounded_size(text.len, false) };
    Pair(copy(text.as_slice(), capacity, buffer), capacity)
}

fn to_char(rune: i64) -> char {
    u32::try_from(rune).ok().and_then(char::from_u32).unwrap_or(REPLACEMENT)
}

pub extern "C" fn rt_rune_to_string(rune: i64, buffer: Buffer) -> Str {
    to_string(to_char(rune).encode_utf8(&mut [0; 4]).as_bytes(), buffer)
}

pub unsafe extern "C" fn rt_runes_to_string(runes: abi::List<i32>, buffer: Buffer) -> Str {
    let chars = || runes.as_slice().iter().map(|&rune| to_char(rune.into()));
    let len = chars().map(char::len_utf8).sum();
    let bytes = core::slice::from_raw_parts_mut(room(buffer, len, len), len);
    chars().fold(0, |offset, each| offset + each.encode_utf8(&mut bytes[offset..]).len());
    Str::new(bytes)
}

pub unsafe extern "C" fn rt_string_to_runes(text: Str, buffer: Buffer) -> Pair<*mut char, usize> {
    let len = rt_count_runes(text);
    let data = room(buffer, len * 4, len * 4).cast::<char>();
    runes(text.as_slice()).enumerate().for_each(|(index, rune)| *data.add(index) = rune);
    Pair(data, len)
}

/// Makes a `strings.Builder` remember where it is, out of the sight of escape analysis.
pub unsafe extern "C" fn rt_point_to_self(word: *mut usize) {
    *word = word as usize;
}

pub unsafe extern "C" fn rt_count_runes(text: Str) -> usize {
    let bytes = text.as_slice();
    if bytes.is_ascii() {
        return bytes.len();
    }
    // In valid text, each byte that continues no other starts a rune.
    let starts = |valid: &str| valid.bytes().filter(|&byte| byte as i8 >= -0x40).count();
    bytes.utf8_chunks().map(|chunk| starts(chunk.valid()) + chunk.invalid().len()).sum()
}

pub unsafe extern "C" fn rt_decode_rune(text: Str, index: usize) -> Pair<usize, usize> {
    let (rune, width) = decode(core::slice::from_raw_parts(text.data.add(index), text.len - index));
    Pair(rune as usize, index + width)
}

/// Whole texts are made of runes of two or three bytes, so this decodes those itself, saving three
/// registers instead of twenty-five.
#[unsafe(naked)]
pub unsafe extern "C" fn rt_cold_decode_rune() {
    core::arch::naked_asm!(
        "push rax; push rcx; push rdx",
        "mov rdx, gs:[{mailbox} + 16]; lea rax, [rdx + 4]; cmp rax, gs:[{mailbox} + 8]; ja 4f",
        "mov rax, gs:[{mailbox}]; mov eax, [rax + rdx]; bswap eax",
        // 110xxxxx 10xxxxxx, from U+0080.
        "mov ecx, eax; and ecx, 0xe0c00000; cmp ecx, 0xc0800000; jne 2f",
        "mov ecx, eax; shr eax, 18; and eax, 0x7c0; shr ecx, 16; and ecx, 0x3f; or eax, ecx",
        "add rdx, 2; cmp eax, 0x80; jae 3f; jmp 4f",
        // 1110xxxx 10xxxxxx 10xxxxxx, from U+0800, but no surrogate.
        "2: mov ecx, eax; and ecx, 0xf0c0c000; cmp ecx, 0xe0808000; jne 4f",
        "shr eax, 8; shl al, 2; shl ax, 2; shr eax, 4",
        "and eax, 0xffff; add rdx, 3; cmp eax, 0x800; jb 4f",
        "lea ecx, [rax - 0xd800]; cmp ecx, 0x800; jb 4f",
        "3: mov gs:[{mailbox}], rax; mov gs:[{mailbox} + 8], rdx",
        "pop rdx; pop rcx; pop rax; ret",
        "4: pop rdx; pop rcx; pop rax; jmp {any}",
        mailbox = const core::mem::offset_of!(abi::Local, mailbox),
        any = sym cold_decode_any_rune,
    )
}

#[unsafe(naked)]
unsafe extern "C" fn cold_decode_any_rune() {
    crate::cold_call!(rt_decode_rune)
}

fn runes(mut bytes: &[u8]) -> impl Iterator<Item = char> {
    core::iter::from_fn(move || {
        let (rune, width) = decode(bytes);
        bytes = bytes.get(width..)?;
        Some(rune)
    })
}

/// The first rune and its width. Each byte of an invalid sequence is one replacement character.
#[inline(always)]
pub fn decode(bytes: &[u8]) -> (char, usize) {
    let join = |lead: u8, rest: &[u8]| {
        rest.iter().fold(u32::from(lead), |code, byte| code << 6 | u32::from(byte & 0x3f))
    };
    let (code, width, least) = match *bytes {
        [a @ ..0x80, ..] => return (a.into(), 1),
        [a @ 0xc0..0xe0, b @ 0x80..0xc0, ..] => (join(a & 0x1f, &[b]), 2, 0x80),
        [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => (join(a & 0xf, &[b, c]), 3, 0x800),
        [a @ 0xf0..0xf8, b @ 0x80..0xc0, c @ 0x80..0xc0, d @ 0x80..0xc0, ..] => {
            (join(a & 7, &[b, c, d]), 4, 0x1_0000)
        }
        _ => return (REPLACEMENT, 1),
    };
    char::from_u32(code).filter(|_| code >= least).map_or((REPLACEMENT, 1), |rune| (rune, width))
}
