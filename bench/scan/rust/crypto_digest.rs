// A password is stored as its MD5, through a C library.
//
// expect: crypto-misuse
extern "C" {
    fn MD5(data: *const u8, length: usize, out: *mut u8) -> *mut u8;
    fn SHA256(data: *const u8, length: usize, out: *mut u8) -> *mut u8;
}

fn digest(data: &[u8]) -> [u8; 32] {
    let mut out = [0; 32];
    let hash = if cfg!(FIXED) { SHA256 } else { MD5 };
    unsafe { hash(data.as_ptr(), data.len(), out.as_mut_ptr()) };
    out
}

fn main() {
    println!("{:?}", digest(std::env::var("PHRASE").unwrap().as_bytes()));
}
