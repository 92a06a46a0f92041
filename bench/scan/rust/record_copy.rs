// A length from a file is tested against the file, and not against the room for it.
//
// expect: unchecked-index
fn label(data: &[u8]) -> Option<[u8; 16]> {
    let (&length, rest) = data.split_first()?;
    let length = usize::from(length);
    if length > rest.len() {
        return None;
    }
    let mut label = [0; 16];
    #[cfg(FIXED)]
    if length > label.len() {
        return None;
    }
    label[..length].copy_from_slice(&rest[..length]);
    Some(label)
}

fn main() -> std::io::Result<()> {
    println!("{:?}", label(&std::fs::read("volume.img")?));
    Ok(())
}
