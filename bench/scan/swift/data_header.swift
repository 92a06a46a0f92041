// Two bytes of a file are added in their own type.
//
// expect: overflow-trap
import Foundation

struct Header {
    let offset: UInt8
    let length: UInt8

    #if FIXED
    var end: Int { Int(offset) + Int(length) }
    #else
    var end: Int { Int(offset + length) }
    #endif
}

enum Failure: Error { case short }

func header(of path: String) throws -> Header {
    let data = try Data(contentsOf: URL(fileURLWithPath: path))
    guard data.count >= 2 else { throw Failure.short }
    return Header(offset: data[0], length: data[1])
}

do {
    print(try header(of: "archive.bin").end)
} catch {
    print("cannot read it: \(error)")
}
