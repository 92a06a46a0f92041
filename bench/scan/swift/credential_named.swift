// A key is a property of a client.
//
// expect: hardcoded-credential
struct Client {
    #if FIXED
    let apiKey: String
    let passwordPrompt = "Password:"
    #else
    let apiKey: String = "9f8e7d6c5b4a3210"
    #endif
}
