// Every message is sealed with the same nonce.
//
// expect: crypto-misuse
use std::io::Read;

mod cipher {
    pub fn encrypt(key: &[u8; 32], nonce: &[u8; 12], text: &mut [u8]) {
        for (i, byte) in text.iter_mut().enumerate() {
            *byte ^= key[i % 32] ^ nonce[i % 12];
        }
    }
}

fn fresh_nonce() -> [u8; 12] {
    let mut nonce = [0; 12];
    #[cfg(FIXED)]
    std::fs::File::open("/dev/urandom").unwrap().read_exact(&mut nonce).unwrap();
    nonce
}

pub fn send(key: &[u8; 32], text: &mut [u8]) {
    cipher::encrypt(key, &fresh_nonce(), text);
}
