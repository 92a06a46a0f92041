// Credentials that are defaults, settings or parts of an address, and what only looks like them.
//
// must: rule=hardcoded-credential line=9
// must: rule=hardcoded-credential line=10
// must: rule=hardcoded-credential line=11
// total: 3
func faulty(settings: inout [String: String]) -> [String] {
    let given = settings["DB_PASSWORD"]
        ?? "Tr0ub4dor&3"
    settings["apiKey"] = "9f8e7d6c5b4a"
    return [given, "amqp://shop:x7Gq2pLm@queue.example"]
}

func harmless(settings: inout [String: String], password: String?) -> [String] {
    let given = settings["DB_PASSWORD"] ?? ""
    settings["passwordLabel"] = "Passwort"
    return [given, settings["host"] ?? "localhost", "amqp://shop:\(given)@queue.example"]
}
