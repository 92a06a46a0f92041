// A filter's closure forces each word to be a number.
//
// expect: forced-unwrap
func positive(in line: String) -> [Substring] {
    #if FIXED
    return line.split(separator: " ").filter { Int($0) ?? 0 > 0 }
    #else
    return line.split(separator: " ").filter { Int($0)! > 0 }
    #endif
}

print(positive(in: readLine() ?? ""))
