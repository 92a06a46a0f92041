// A check of who may enter compares with a constant.
//
// expect: hardcoded-credential
func admits(user: String, password: String, stored: [String: String]) -> Bool {
    #if FIXED
    return stored[user] == password
    #else
    return user == "root" && password == "t0ps3cr3t!"
    #endif
}
