// A frame's own length says how much of a buffer is taken.
//
// expect: unchecked-index
fn take_frame(buffer: &mut Vec<u8>) -> Option<Vec<u8>> {
    let length = *buffer.first()? as usize;
    #[cfg(FIXED)]
    if length > buffer.len() {
        return None;
    }
    Some(buffer.drain(..length).collect())
}

fn main() {
    println!("{:?}", take_frame(&mut std::fs::read("frames.bin").unwrap()));
}
