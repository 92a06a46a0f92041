// A constant with a harmless name is passed as a password.
//
// expect: hardcoded-credential
fn connect(user: &str, password: &str) -> usize {
    user.len() + password.len()
}

fn main() {
    #[cfg(not(FIXED))]
    let fallback = "Tr0ub4dor&3";
    #[cfg(FIXED)]
    let fallback = &std::env::var("DB_PASSWORD").unwrap();
    println!("{}", connect("admin", fallback));
}
