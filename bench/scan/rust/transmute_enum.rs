// Any byte is read as an enumeration.
//
// expect: transmute
#[derive(Debug)]
#[repr(u8)]
pub enum Kind {
    File,
    Folder,
}

#[cfg(not(FIXED))]
pub fn kind(byte: u8) -> Kind {
    unsafe { std::mem::transmute(byte) }
}

#[cfg(FIXED)]
pub fn kind(byte: u8) -> Kind {
    // It was mem::transmute(byte), which "unsafe { transmute(byte) }" allowed.
    if byte == 0 { Kind::File } else { Kind::Folder }
}
