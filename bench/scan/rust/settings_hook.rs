// A value from a file of settings is run, and the mended twin takes only a number from it.
//
// expect: command-injection
use std::process::Command;

fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    for line in text.lines() {
        let mut halves = line.splitn(2, '=');
        if halves.next()? == key {
            return halves.next();
        }
    }
    None
}

fn main() {
    let text = std::fs::read_to_string("/etc/app.conf").expect("no settings");
    let process = value_of(&text, "process").unwrap_or("1");
    #[cfg(FIXED)]
    let process: u32 = process.parse().unwrap_or(1);
    let script = format!("kill -HUP {process}");
    Command::new("sh").args(&["-c", script.as_str()]).status().unwrap();
}
