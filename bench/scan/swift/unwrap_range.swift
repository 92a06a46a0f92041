// A line is taken to hold a separator.
//
// expect: forced-unwrap
import Foundation

func name(in line: String) -> Substring {
    #if FIXED
    guard line.contains(": ") else { return "" }
    #endif
    return line[..<line.range(of: ": ")!.lowerBound]
}

print(name(in: readLine() ?? ""))
