// An argument chooses the program to run.
//
// expect: command-injection
use std::process::Command;

fn launch(tool: &str) {
    #[cfg(FIXED)]
    if tool != "date" && tool != "uptime" {
        return;
    }
    Command::new(tool).spawn().expect("cannot start");
}

fn main() {
    if let Some(tool) = std::env::args().nth(1) {
        launch(&tool);
    }
}
