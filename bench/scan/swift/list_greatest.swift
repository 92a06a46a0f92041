// A list that may be empty is taken to have a greatest element.
//
// expect: forced-unwrap
func best(of line: String) -> Int {
    let scores = line.split(separator: " ").compactMap { Int($0) }
    #if FIXED
    if scores.isEmpty { return 0 }
    #endif
    return scores.max()!
}

print(best(of: readLine() ?? ""))
