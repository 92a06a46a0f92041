// An option, parsed in a loop, ends up in a shell's script.
//
// expect: command-injection
use std::process::{Command, ExitStatus};

#[derive(Default)]
struct Options {
    verbose: bool,
    folder: Option<String>,
}

fn parse() -> Result<Options, String> {
    let mut options = Options::default();
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        match word.as_str() {
            "-v" => options.verbose = true,
            "--folder" => options.folder = words.next(),
            other => return Err(format!("unknown option {other}")),
        }
    }
    Ok(options)
}

fn archive(options: &Options) -> std::io::Result<ExitStatus> {
    let folder = options.folder.as_deref().unwrap_or(".");
    let mut shell = Command::new("/bin/sh");
    #[cfg(not(FIXED))]
    shell.arg("-c").arg(format!("tar c {folder} | gzip >backup.tgz"));
    #[cfg(FIXED)]
    shell.args(["-c", "tar c -- \"$1\" | gzip >backup.tgz", "sh", folder]);
    shell.status()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = parse()?;
    let status = archive(&options)?;
    if options.verbose {
        println!("{status}");
    }
    Ok(())
}
