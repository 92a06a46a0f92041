// A command is built in steps, after a test of another argument.
//
// expect: command-injection
use std::process::{Command, Stdio};

fn shell() -> Command {
    let mut command = Command::new("sh");
    command.stdout(Stdio::piped());
    command.arg("-c");
    command
}

fn archive(folder: &str) -> std::io::Result<Vec<u8>> {
    let mut command = shell();
    if cfg!(FIXED) {
        command.arg("tar c \"$1\"").arg("sh").arg(folder);
    } else {
        command.arg(["tar", "c", folder].join(" "));
    }
    Ok(command.output()?.stdout)
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    match arguments.get(1).map(String::as_str) {
        Some("pack") if arguments.len() == 3 => drop(archive(&arguments[2])),
        _ => eprintln!("usage: pack FOLDER"),
    }
}
