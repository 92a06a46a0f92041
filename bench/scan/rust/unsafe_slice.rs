// A count from a header is the length of a raw slice.
//
// expect: unsafe-api
use std::io::Read;

fn payload(frame: &[u8; 32]) -> &[u8] {
    let count = u16::from_be_bytes([frame[0], frame[1]]) as usize;
    #[cfg(FIXED)]
    if count > 30 {
        return &[];
    }
    unsafe { std::slice::from_raw_parts(frame.as_ptr().add(2), count) }
}

fn main() {
    let mut frame = [0; 32];
    std::io::stdin().read_exact(&mut frame).unwrap();
    println!("{:?}", payload(&frame));
}
