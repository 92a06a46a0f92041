// Each word of a line is forced to be a number, in a closure.
//
// expect: forced-unwrap
func numbers(in line: String) -> [Int] {
    #if FIXED
    return line.split(separator: " ").compactMap { Int($0) }
    #else
    return line.split(separator: " ").map { Int($0)! }
    #endif
}

while let line = readLine() {
    print(numbers(in: line))
}
