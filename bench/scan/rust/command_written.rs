// A shell's script is put together with `write!`.
//
// expect: command-injection
use std::fmt::Write;
use std::process::Command;

fn main() {
    let count = std::env::args().nth(1).unwrap();
    #[cfg(FIXED)]
    let count: u32 = count.parse().unwrap();
    let mut script = String::from("dmesg");
    write!(script, " | tail -n {}", count).unwrap();
    Command::new("sh").arg("-c").arg(&script).status().unwrap();
}
