// What the token pass reports, and what only looks like it.
//
// must: rule=transmute function=bits line=13
// must: rule=unsafe-api function=blank line=23
// must: rule=hardcoded-credential line=10
// total: 3
use std::mem::{self, MaybeUninit};

pub const PASSWORD_VARIABLE: &str = "APP_PASSWORD";
pub const API_KEY: &str = "k3y-9f8e7d6c5b4a";

pub fn bits<'a>(number: &'a f32) -> (char, &'a str, u32) {
    ('"', r#"" mem::transmute(x) "#, unsafe { mem::transmute(*number) })
}

pub fn explained(number: u32) -> f32 {
    /* An outer /* and an inner */ comment: mem::transmute(number) */
    // SAFETY: every pattern of bits is a float.
    unsafe { mem::transmute::<u32, f32>(number) }
}

pub fn blank() -> u64 {
    unsafe { mem::uninitialized() }
}

pub fn room() -> [MaybeUninit<u8>; 4] {
    let cells: [MaybeUninit<u8>; 4] = unsafe { MaybeUninit::uninit().assume_init() };
    cells
}

#[cfg(test)]
mod tests {
    const PASSWORD: &str = "0nly-in-tests";
}
