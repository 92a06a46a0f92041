// A line is forced to be a number, in a helper.
//
// expect: forced-unwrap
func port(from text: String) -> Int {
    #if FIXED
    return Int(text) ?? 80
    #else
    return Int(text)!
    #endif
}

if let line = readLine() {
    print(port(from: line))
}
