// A line is taken to have three fields.
//
// expect: unchecked-index
use std::io::{self, BufRead};

struct Account {
    name: String,
    shell: String,
}

fn account(line: &str) -> Option<Account> {
    let fields: Vec<&str> = line.trim().split(':').collect();
    #[cfg(FIXED)]
    if fields.len() < 3 {
        return None;
    }
    Some(Account { name: fields[0].to_owned(), shell: fields[2].to_owned() })
}

fn main() -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        if let Some(account) = account(&line?) {
            println!("{} uses {}", account.name, account.shell);
        }
    }
    Ok(())
}
