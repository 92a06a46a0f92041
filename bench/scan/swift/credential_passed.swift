// A constant from one function is the password of another.
//
// expect: hardcoded-credential
func fallback() -> String {
    #if FIXED
    return readLine() ?? ""
    #else
    return "c0rrect-h0rse"
    #endif
}

func signIn(_ user: String, _ password: String) {
    print(user, password.count)
}

signIn("admin", fallback())
