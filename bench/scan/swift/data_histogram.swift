// Each byte of a file indexes a table that is made for ASCII.
//
// expect: unchecked-index
import Foundation

func histogram(of data: Data) -> [Bool] {
    #if FIXED
    var seen = [Bool](repeating: false, count: 256)
    #else
    var seen = [Bool](repeating: false, count: 128)
    #endif
    for byte in data { seen[Int(byte)] = true }
    return seen
}

if let file = FileHandle(forReadingAtPath: "text.txt") {
    print(histogram(of: file.readDataToEndOfFile()))
}
