// A vector is told that it is as long as a header says.
//
// expect: unsafe-api
use std::io::Read;

fn read_length(input: &mut impl Read) -> usize {
    let mut header = [0u8; 4];
    input.read_exact(&mut header).unwrap();
    u32::from_le_bytes(header) as usize
}

fn main() {
    let length = read_length(&mut std::io::stdin());
    let mut body: Vec<u8> = Vec::with_capacity(if cfg!(FIXED) { length } else { 1024 });
    unsafe { body.set_len(length) };
    println!("{}", body.len());
}
