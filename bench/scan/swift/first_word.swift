// The first word of a line is forced to be there.
//
// expect: forced-unwrap
func verb(of line: String) -> Substring {
    let words = line.split(separator: " ")
    #if FIXED
    if words.isEmpty { return "" }
    #endif
    return words.first!
}

@main
struct Shell {
    static func main() {
        guard let line = readLine() else { return }
        print(verb(of: line))
    }
}
