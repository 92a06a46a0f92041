// Input is copied by a raw pointer into a vector that is too small.
//
// expect: heap-overflow
use std::io::Read;

fn keep(bytes: &[u8]) -> Vec<u8> {
    let mut kept = vec![0u8; if cfg!(FIXED) { 256 } else { 16 }];
    unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), kept.as_mut_ptr(), bytes.len()) };
    kept
}

fn main() {
    let mut buffer = [0u8; 256];
    let count = std::io::stdin().read(&mut buffer).unwrap();
    println!("{}", keep(&buffer[..count]).len());
}
