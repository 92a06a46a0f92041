// Numbers of any size are added up.
//
// expect: overflow-trap
func total(of line: String) -> Int {
    #if FIXED
    let amounts = line.split(separator: " ").compactMap { Int16($0) }.map { Int($0) }
    #else
    let amounts = line.split(separator: " ").compactMap { Int($0) }
    #endif
    return amounts.reduce(0) { $0 + $1 }
}

print(total(of: readLine() ?? ""))
