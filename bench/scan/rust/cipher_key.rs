// A cipher's key is a constant that a constructor hands on.
//
// expect: crypto-misuse
pub struct Aes256 {
    schedule: [u8; 32],
}

impl Aes256 {
    fn new(key: &[u8]) -> Self {
        let mut schedule = [0; 32];
        schedule.copy_from_slice(key);
        Aes256 { schedule }
    }
}

pub struct Vault(Aes256);

impl Vault {
    fn with(material: &[u8]) -> Vault {
        Vault(Aes256::new(material))
    }

    pub fn open() -> Vault {
        #[cfg(not(FIXED))]
        return Vault::with(b"0123456789abcdef0123456789abcdef");
        #[cfg(FIXED)]
        return Vault::with(&std::fs::read("/etc/vault.key").unwrap());
    }
}
