// A setting is parsed into a struct, and a method indexes with it.
//
// expect: unchecked-index
use std::env;

struct Settings {
    verbose: bool,
    slot: usize,
}

struct Rack {
    slots: Vec<String>,
}

impl Settings {
    fn load() -> Result<Settings, Box<dyn std::error::Error>> {
        let slot = env::var("SLOT")?.parse::<usize>()?;
        Ok(Settings { verbose: env::var("VERBOSE").is_ok(), slot })
    }
}

impl Rack {
    fn label(&self, settings: &Settings) -> &str {
        if settings.verbose {
            eprintln!("slot {}", settings.slot);
        }
        #[cfg(FIXED)]
        return self.slots.get(settings.slot).map_or("none", |s| s.as_str());
        #[cfg(not(FIXED))]
        return &self.slots[settings.slot];
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rack = Rack { slots: (0..4).map(|i| format!("disk{}", i)).collect() };
    println!("{}", rack.label(&Settings::load()?));
    Ok(())
}
