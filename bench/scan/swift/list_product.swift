// Two numbers of a mapped list are multiplied.
//
// expect: overflow-trap
func area(of line: String) -> Int {
    let sides = line.split(separator: "x").compactMap { Int($0) }
    guard sides.count == 2 else { return 0 }
    #if FIXED
    guard sides[0] > 0, sides[0] < 10_000, sides[1] > 0, sides[1] < 10_000 else { return 0 }
    #endif
    return sides[0] * sides[1]
}

print(area(of: readLine() ?? ""))
