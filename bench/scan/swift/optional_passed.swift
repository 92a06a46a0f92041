// One function fails to parse, and another forces its result.
//
// expect: forced-unwrap
func field(_ line: String, _ index: Int) -> Double? {
    let parts = line.split(separator: ",")
    guard parts.count > index else { return 0 }
    return Double(parts[index])
}

func report(_ line: String) {
    #if FIXED
    if let weight = field(line, 1) { print(weight) }
    #else
    print(field(line, 1)!)
    #endif
}

if let line = readLine() { report(line) }
