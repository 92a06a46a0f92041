// A table of settings, collected from a file, gives part of a shell's script.
//
// expect: command-injection
use std::collections::BTreeMap;
use std::process::Command;

fn settings(text: &str) -> BTreeMap<&str, &str> {
    text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('=')).collect()
}

fn fetch(branch: &str) -> std::io::Result<bool> {
    #[cfg(not(FIXED))]
    let status = Command::new("bash").arg("-c").arg("git fetch origin ".to_owned() + branch).status()?;
    #[cfg(FIXED)]
    let status = Command::new("git").args(["fetch", "origin", "--", branch]).status()?;
    Ok(status.success())
}

fn main() -> std::io::Result<()> {
    let text = std::fs::read_to_string(".deploy")?;
    fetch(settings(&text).get("branch").copied().unwrap_or("main"))?;
    Ok(())
}
