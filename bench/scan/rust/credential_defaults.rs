// Credentials that are defaults, settings or parts of an address, and what only looks like them.
//
// must: rule=hardcoded-credential line=13
// must: rule=hardcoded-credential line=15
// must: rule=hardcoded-credential line=16
// must: rule=hardcoded-credential line=17
// total: 4
use std::collections::HashMap;
use std::env;

pub fn faulty(settings: &mut HashMap<&str, &str>, given: Option<&str>) -> usize {
    let one = env::var("DB_PASSWORD")
        .unwrap_or_else(|_| String::from("Tr0ub4dor&3"))
        .len();
    let secret = given.unwrap_or("c0rrect-h0rse");
    settings.insert("api_key", "9f8e7d6c5b4a");
    one + secret.len() + "postgres://shop:x7Gq2pLm@db.example/shop".len()
}

pub fn harmless(settings: &mut HashMap<&str, &str>, given: Option<&str>) -> usize {
    let password = env::var("DB_PASSWORD").unwrap_or_default();
    let host = given.unwrap_or("localhost");
    let secret = given.unwrap_or("");
    settings.insert("password_file", "shadow.txt");
    let addresses = [
        "postgres://user:password@db.example/shop",
        "postgres://shop:${PASSWORD}@db.example/shop",
        "https://db.example:8443/@shop",
    ];
    password.len() + host.len() + secret.len() + addresses.len()
}
