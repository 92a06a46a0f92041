// The environment's text is the script in a list of arguments.
//
// expect: command-injection
use std::process::Command;

fn script(user: &str) -> String {
    let mut text = String::from("id ");
    text.push_str(user);
    text
}

fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric())
}

fn main() {
    let user = match std::env::var("REMOTE_USER") {
        Ok(name) => name,
        Err(_) => return,
    };
    if cfg!(FIXED) && !is_plain(&user) {
        return;
    }
    let text = script(&user);
    let _ = Command::new("/bin/bash").args(["-c", &text]).output();
}
