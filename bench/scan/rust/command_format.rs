// A line of input is formatted into a shell command.
//
// expect: command-injection
use std::process::Command;

fn ping(host: &str) {
    #[cfg(not(FIXED))]
    let status = Command::new("sh").arg("-c").arg(format!("ping -c 1 {}", host)).status();
    #[cfg(FIXED)]
    let status = Command::new("ping").arg("-c").arg("1").arg(host).status();
    println!("{:?}", status);
}

fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    ping(line.trim());
}
