// A public parser trusts an offset in its input.
//
// expect: unchecked-index
struct Cursor<'a> {
    data: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    fn byte(&mut self) -> Option<u8> {
        let byte = *self.data.get(self.position)?;
        self.position += 1;
        Some(byte)
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        #[cfg(FIXED)]
        if self.data.len() - self.position < count {
            return None;
        }
        let part = &self.data[self.position..self.position + count];
        self.position += count;
        Some(part)
    }
}

pub fn name(record: &[u8]) -> Option<&[u8]> {
    let mut cursor = Cursor { data: record, position: 0 };
    let length = cursor.byte()?;
    cursor.take(length.into())
}
