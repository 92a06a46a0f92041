// An argument fills the gap in a shell's script.
//
// expect: command-injection
use std::process::Command;

fn script(host: &str) -> String {
    #[cfg(FIXED)]
    let host = &format!("'{}'", host.replace('\'', ""));
    "ping -c 1 -- HOST".replace("HOST", host)
}

fn main() {
    let host = std::env::args().nth(1).unwrap();
    Command::new("sh").arg("-c").arg(script(&host)).status().unwrap();
}
