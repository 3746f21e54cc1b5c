//! String constants. A concatenation is flattened only when its bytes are asked for, so that a
//! chain of `n` additions takes linear time and room.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// The bytes of a constant string, which need not be UTF-8.
#[derive(Debug)]
pub struct Text {
    len: usize,
    halves: Option<[Rc<Text>; 2]>,
    flat: OnceCell<Box<[u8]>>,
}

impl Text {
    pub fn new(bytes: &[u8]) -> Text {
        Text { len: bytes.len(), halves: None, flat: OnceCell::from(Box::from(bytes)) }
    }

    pub fn concatenate(left: &Rc<Text>, right: &Rc<Text>) -> Rc<Text> {
        if left.is_empty() || right.is_empty() {
            return Rc::clone(if left.is_empty() { right } else { left });
        }
        let halves = Some([Rc::clone(left), Rc::clone(right)]);
        Rc::new(Text { len: left.len + right.len, halves, flat: OnceCell::new() })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn bytes(&self) -> &[u8] {
        self.flat.get_or_init(|| {
            let mut bytes = Vec::with_capacity(self.len);
            let mut pending = vec![self];
            while let Some(text) = pending.pop() {
                match text.flat.get() {
                    Some(flat) => bytes.extend_from_slice(flat),
                    None => pending.extend(text.halves.iter().flatten().rev().map(Rc::as_ref)),
                }
            }
            bytes.into()
        })
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        self.len == other.len && self.bytes() == other.bytes()
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes().hash(state);
    }
}
